"""What a study's owner decides about a file of records."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

ROLES = ("manner", "sex", "age", "race", "year", "site", "county", "orientation", "transgender")


class RecordChoices(BaseModel):
    """The `[records]` table of `study.toml`. Whatever is left empty is proposed from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: Path
    text: tuple[str, ...] = ()
    """The narrative columns."""
    id: tuple[str, ...] = ()
    """The columns that together identify a record."""
    number_rows: bool = False
    """Identify records by their row number, even if a column looks like an id."""
    roles: dict[str, str] = {}
    """Role to column. Roles not named here are proposed; an empty name leaves a role unfilled."""
    narratives_file: Path | None = None
    """A second file that holds the narratives, joined by id."""
    preset: Literal["auto", "nvdrs", "none"] = "auto"
    levels: dict[str, dict[str, str]] = {}
    """For a role or column, the level that each of the file's values belongs to."""
    age_bands: tuple[int, ...] = (15, 25, 35, 45, 55, 65, 75)
    """The age at which each band after the first starts."""
    keep: tuple[str, ...] = ()
    """Columns to group by although they would be left out."""
    leave_out: tuple[str, ...] = ()
