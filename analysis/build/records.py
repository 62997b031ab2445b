"""The `records` stage: the study's own copy of ids, narratives and groupable columns."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..intake.choices import RecordChoices
from ..intake.records import Records, read_records
from ..study.builds import Stage
from ..study.draft import Draft
from ..study.factors import Factor
from ..study.files import file_digest, save_arrays, save_json
from .choices import portable

SYNTHETIC_MARK = b"undertold.synthetic"
_NARRATIVES = "narratives.parquet"
_ROW_GROUP = 500
"""Small, so that reading one narrative doesn't unpack a hundred thousand."""


def records_stage(draft: Draft, choices: RecordChoices) -> Stage:
    """Read the user's file, unless this same file was last read in this same way."""
    files, asked = input_digests(choices), _saved(choices, draft)
    # study.toml holds the choices as they were resolved, which ask for the same thing as the ones first given.
    if (before := draft.stages.get("records")) and before.facts["choices"] == asked:
        asked = before.facts["asked"]

    def make(out: Path) -> dict[str, Any]:
        with storing_narratives(out) as store:
            records = read_records(choices, store=store)
        return write_records(out, records.ids, factors_of(records)) | {
            "inputs": files,
            "asked": asked,
            "choices": _saved(records.choices, draft),
            "report": records.report,
            "synthetic": is_synthetic(choices.file),
            "added": [],
        }

    return draft.stage("records", [files, asked], make)


def _saved(choices: RecordChoices, draft: Draft) -> dict[str, Any]:
    return portable(choices.model_dump(mode="json", exclude_none=True), draft.study)


def input_digests(choices: RecordChoices) -> list[dict[str, str]]:
    """Name and fingerprint the files that the choices read."""
    paths = [path for path in (choices.file, choices.narratives_file) if path]
    return [{"file": path.name, "sha256": file_digest(path)} for path in paths]


def is_synthetic(path: Path) -> bool:
    """Recognise a file that the demo wrote, so that any study built from it says so."""
    return path.suffix == ".parquet" and SYNTHETIC_MARK in (pq.read_schema(path).metadata or {})


def factors_of(records: Records) -> list[Factor]:
    """Put freshly read records' groupable columns in the study's form."""
    return [
        Factor(str(name), records.sources[str(name)], tuple(column.cat.categories), column.cat.codes.to_numpy())
        for name, column in records.factors.items()
    ]


@contextmanager
def storing_narratives(out: Path) -> Iterator[Callable[[pa.Table], None]]:
    """Give a function that writes narratives a run of records at a time, in row groups of one size."""
    with ExitStack() as stack:
        writer: Any = None
        waiting: Any = None

        def store(narratives: pa.Table) -> None:
            nonlocal writer, waiting
            if writer is None:
                # Statistics would copy whole narratives into the file's footer, for no use.
                options = {"use_dictionary": False, "write_statistics": False}
                writer = stack.enter_context(pq.ParquetWriter(out / _NARRATIVES, narratives.schema, **options))
            else:
                narratives = pa.concat_tables([waiting, narratives])
            if ready := len(narratives) // _ROW_GROUP * _ROW_GROUP:
                writer.write_table(narratives[:ready], _ROW_GROUP)
            waiting = narratives[ready:]

        yield store
        if len(waiting):
            writer.write_table(waiting)


def write_records(out: Path, ids: pa.Array, factors: list[Factor]) -> dict[str, Any]:
    """Store the rest of the records beside their narratives, and give the facts that later stages depend on."""
    pq.write_table(pa.table({"id": ids}), out / "ids.parquet", 100 * _ROW_GROUP)
    save_json(out / "factors.json", [{"name": f.name, "column": f.column, "levels": f.levels} for f in factors])
    save_arrays(out, codes=np.array([factor.codes for factor in factors], np.int16).reshape(len(factors), len(ids)))
    return {
        "records": len(ids),
        "columns": pq.read_schema(out / _NARRATIVES).names,
        "text": file_digest(out / _NARRATIVES),
    }
