"""The demo study: synthetic input, put through the same stages as any other."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..demo.deaths import generate_deaths
from ..errors import InputError, StudyError
from ..intake.choices import RecordChoices
from ..progress import Progress, portion
from ..study.draft import Draft
from ..study.places import place_choices
from ..study.runs import RUNS
from ..topics.settings import MIN_RECORDS, ModelSettings
from .narratives import build_narratives
from .places import add_demo_places, change_places
from .records import SYNTHETIC_MARK
from .validation import add_demo_runs

MAX_RECORDS = 5_000_000
_TITLE = "Demo study"


def leave_demo(draft: Draft, study: Path) -> None:
    """Once real records have replaced the demo's, drop what else was made up, so that the two never mix."""
    if simulated := [table.title for table in place_choices(draft.settings).tables if table.simulated]:
        change_places(draft, study, remove=simulated)
    draft.drop(RUNS)
    if draft.settings.title == _TITLE:
        draft.changes["title"] = ""


def build_demo(draft: Draft, study: Path, *, records: int, seed: int, quick: bool, progress: Progress) -> pd.DataFrame:
    """Fill the draft with synthetic deaths, and give the themes that each truly has.

    Their file stays in the study, as an example of the NVDRS layout.
    """
    if not 2 * MIN_RECORDS <= records <= MAX_RECORDS or not 0 <= seed < 2**32:
        raise InputError(f"A demo has {2 * MIN_RECORDS} to {MAX_RECORDS:,} records, and a seed of 0 or more.")
    damaged = not draft.stages and draft.settings.model_extra and draft.settings.title != _TITLE
    if damaged or not all(stage.facts["synthetic"] for stage in draft.stages.values() if "synthetic" in stage.facts):
        raise StudyError("That folder holds a study of real data, which the demo would replace. Name another folder.")
    progress("Writing synthetic narratives", 0.0)
    file = study / f"synthetic-deaths-{records}-{seed}.parquet"
    deaths = generate_deaths(records=records, seed=seed)
    table, truth = pa.Table.from_pandas(deaths.table, preserve_index=False), deaths.mentions
    pq.write_table(table.replace_schema_metadata({SYNTHETIC_MARK: b"no real deaths"}), file)
    del table, deaths
    build_narratives(
        draft, RecordChoices(file=file), ModelSettings(seed=seed), quick=quick, progress=portion(progress, 0.1, 1.0)
    )
    add_demo_places(draft, seed=seed)
    add_demo_runs(draft, study, seed=seed)
    draft.changes["title"] = draft.settings.title or _TITLE
    return truth
