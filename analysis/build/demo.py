"""The demo study: synthetic input, put through the same stages as any other."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..demo.deaths import generate_deaths
from ..errors import InputError, StudyError
from ..intake.choices import RecordChoices
from ..progress import Progress, portion
from ..study.draft import Draft
from ..topics.settings import MIN_RECORDS, ModelSettings
from .narratives import build_narratives
from .places import add_demo_places
from .records import SYNTHETIC_MARK

MAX_RECORDS = 5_000_000


def build_demo(draft: Draft, study: Path, *, records: int, seed: int, quick: bool, progress: Progress) -> None:
    """Fill the draft with synthetic deaths. Their file stays in the study, as an example of the NVDRS layout."""
    if not 2 * MIN_RECORDS <= records <= MAX_RECORDS or not 0 <= seed < 2**32:
        raise InputError(f"A demo has {2 * MIN_RECORDS} to {MAX_RECORDS:,} records, and a seed of 0 or more.")
    if not all(stage.facts["synthetic"] for stage in draft.stages.values() if "synthetic" in stage.facts):
        raise StudyError("That folder holds a study of real data, which the demo would replace. Name another folder.")
    progress("Writing synthetic narratives", 0.0)
    file = study / f"synthetic-deaths-{records}-{seed}.parquet"
    table = pa.Table.from_pandas(generate_deaths(records=records, seed=seed).table, preserve_index=False)
    pq.write_table(table.replace_schema_metadata({SYNTHETIC_MARK: b"no real deaths"}), file)
    del table
    build_narratives(
        draft, RecordChoices(file=file), ModelSettings(seed=seed), quick=quick, progress=portion(progress, 0.1, 1.0)
    )
    add_demo_places(draft, seed=seed)
    draft.changes["title"] = draft.settings.title or "Demo study"
