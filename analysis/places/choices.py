"""The `[places]` table of study.toml."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from . import covid_study


class CountyFile(BaseModel):
    """One `[[places.tables]]` entry. Only `file` is needed; the rest overrides what its columns suggest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: Path
    name: str = ""
    """What the pages call it, such as "Homicide"; by default the file's name."""
    county: str = ""
    """The column of county codes or names."""
    counts: dict[str, str] = {}
    """Columns of counts, each with the column of its population."""
    not_counts: tuple[str, ...] = ()
    """Columns of whole numbers that count no people, so that their values of 1 to 9 may be shown."""
    simulated: bool = False
    true_effects: dict[str, float] = {}
    """For a simulated table: each count's effect in log points for one standard deviation of relative diversity."""

    @property
    def title(self) -> str:
        """The table's name on pages and exports."""
        published = self.file.name == covid_study.FILE_NAME
        return self.name or (covid_study.TITLE if published else self.plain_title)

    @property
    def plain_title(self) -> str:
        """The file's name as a title, whatever the file is."""
        return self.file.name.split(".")[0].replace("_", " ")


class PlaceChoices(BaseModel):
    """A study's tract and county files. With none, it has the 2010 Census."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tracts: Path | None = None
    groups: dict[str, str] = {}
    """The tract file's column for each group, where its names don't say."""
    tables: tuple[CountyFile, ...] = ()

    @property
    def files(self) -> list[Path]:
        """Every file that the stage reads."""
        return [file for file in (self.tracts, *(table.file for table in self.tables)) if file]
