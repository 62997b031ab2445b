"""The places stage: tract and county files, joined."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..demo.counties import TRUE_EFFECTS, simulate_counties
from ..errors import InputError
from ..intake.tables import column_names, read_table
from ..places import covid_study
from ..places.choices import CountyFile, PlaceChoices
from ..places.joined import CENSUS, assemble
from ..places.segregation import measure_segregation
from ..places.tracts import census_2010, read_tracts
from ..study.draft import Draft
from ..study.files import file_digest, make_folder, replacing
from ..study.places import STAGE, place_choices, save_places
from ..study.study import Study

INPUTS = "county-data"
"""The study's folder for uploads and downloads."""
_COPY = "copy-"


def places_stage(draft: Draft, study: Path, choices: PlaceChoices) -> None:
    """Make or reuse the stage, and save its choices. Relative paths start at the study's folder."""

    def make(out: Path) -> dict[str, object]:
        tracts = (
            read_tracts(read_table(study / choices.tracts), groups=choices.groups) if choices.tracts else census_2010()
        )
        tables = [(table, read_table(study / table.file)) for table in choices.tables]
        places = assemble(tracts, tables, source=choices.tracts.name if choices.tracts else CENSUS)
        save_places(places, out)
        return {"inputs": digests, "synthetic": bool(tables) and all(table.simulated for table in choices.tables)}

    digests = {file.as_posix(): file_digest(study / file) for file in choices.files}
    choices = choices.model_copy(update={"tables": tuple(_rightly_named(study, table) for table in choices.tables)})
    titles = [table.title for table in choices.tables]
    if len(set(titles)) < len(titles):
        raise InputError("Two county tables have the same name. Give each its own.")
    saved = choices.model_dump(mode="json", exclude_defaults=True)
    draft.stage(STAGE, [saved, digests], make)
    draft.changes[STAGE] = saved or None


def change_places(
    draft: Draft,
    study: Path,
    *,
    tables: Sequence[CountyFile] = (),
    tracts: Path | None = None,
    groups: Mapping[str, str] | None = None,
    remove: Sequence[str] = (),
) -> None:
    """Add tables, each replacing any of its name or file; set the tract counts; or `remove` either by name."""
    before = place_choices(draft.settings)
    names = [*(table.title for table in before.tables), *([before.tracts.name] if before.tracts else [])]
    if unknown := [name for name in remove if name not in names]:
        raise InputError(f"This study has no table named '{unknown[0]}'. It has: {', '.join(names) or 'none'}.")
    added = [_rightly_named(study, table.model_copy(update={"file": _within(study, table.file)})) for table in tables]
    gone = {*remove, *(table.title for table in added)}
    kept = [
        table for table in before.tables if table.title not in gone and all(table.file != new.file for new in added)
    ]
    if tracts:
        before = PlaceChoices(tracts=_within(study, tracts), groups=dict(groups or {}))
    elif before.tracts and before.tracts.name in remove:
        before = PlaceChoices()
    places_stage(draft, study, before.model_copy(update={"tables": (*kept, *added)}))


def rebuild_places(draft: Draft, folder: Path) -> None:
    """Bring the stage up to date with study.toml and its files, if the study has one."""
    if draft.settings.section(STAGE) or STAGE in draft.stages:
        places_stage(draft, folder, place_choices(draft.settings))


def add_demo_places(draft: Draft, *, seed: int) -> None:
    """Pair the real 2010 Census with simulated outcomes. Their file stays in the study, as an example."""
    study, indices = draft.study, measure_segregation(census_2010())
    table = simulate_counties(indices["relative_diversity"], indices["population"], seed=seed)
    with stored(study, "simulated-counties.csv", table.to_csv(index=False).encode()) as file:
        simulated = CountyFile(file=file, name="Simulated", simulated=True, true_effects=TRUE_EFFECTS)
        change_places(draft, study, tables=[simulated])


@contextmanager
def stored(study: Path, name: str, content: bytes) -> Iterator[Path]:
    """Keep a file inside the study, where only its owner can read it, unless the block fails."""
    folder = study / INPUTS / f"{_COPY}{hashlib.sha256(content).hexdigest()[:8]}"
    is_new = not folder.exists()
    make_folder(folder)
    try:
        with replacing(folder / name, private=True) as file:
            file.write(content)
        yield folder / name
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()
        raise


def drop_unused_copies(study: Study) -> None:
    """Delete what `stored` kept for tables that have since been removed or replaced."""
    used = {(study.folder / file).parent for file in place_choices(study.settings).files}
    for folder in set((study.folder / INPUTS).glob(f"{_COPY}*")) - used:
        shutil.rmtree(folder, ignore_errors=True)


def _rightly_named(study: Path, table: CountyFile) -> CountyFile:
    """Keep the COVID-19 study's title from a file that shares only its name."""
    if table.name or table.title != covid_study.TITLE or covid_study.is_covid_study(column_names(study / table.file)):
        return table
    return table.model_copy(update={"name": table.plain_title})


def _within(study: Path, file: Path) -> Path:
    """Name a file inside the study by its relative path, so that the folder can be moved."""
    file = file.expanduser().resolve()
    return file.relative_to(study) if file.is_relative_to(study) else file
