"""A number for every record, such as a sample's strata or an outside score.

Each is a file in the study's `coding/` folder that never changes. It is matched to records by id, so it outlives a
rebuild that adds, removes or reorders them.
"""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, StudyError
from ...text.cells import to_numbers
from ..files import make_folder, replacing
from .log import Log

_FOLDER = "coding"


def save_column(log: Log, values: np.ndarray) -> str:
    """Store a value for each of this build's records, and give the name to read it by."""
    import pyarrow.parquet as pq

    buffer = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": log.ids, "value": values}), buffer, use_dictionary=["value"])
    content = buffer.getvalue()
    name = hashlib.sha256(content).hexdigest()[:20]
    make_folder(log.study.folder / _FOLDER)
    with replacing(log.study.folder / _FOLDER / f"{name}.parquet", private=True) as file:
        file.write(content)
    return name


def read_column(log: Log, name: str) -> np.ndarray:
    """Give a saved column for this build's records, with NaN for any that it doesn't know."""
    import pyarrow.parquet as pq

    if name not in log.columns:
        try:
            with pq.ParquetFile(log.study.folder / _FOLDER / f"{name}.parquet") as file:
                table = file.read()
        except (OSError, ValueError):
            raise StudyError(
                f"The study's {_FOLDER}/{name}.parquet is missing or damaged. Restore it from a backup of the study."
            ) from None
        ids, values = table["id"].combine_chunks().cast(log.ids.type), table["value"].cast(pa.float64())
        log.columns[name] = (values if ids.equals(log.ids) else values.take(pc.index_in(log.ids, ids))).to_numpy()
    return log.columns[name]


def add_scores(log: Log, file: Path, *, column: str, author: str) -> int:
    """Keep another model's scores, matched on the study's id columns. Gives how many records got one."""
    from ...intake.ids import match_rows
    from ...intake.tables import read_table

    keys = list(log.narratives.stages["records"].facts["choices"].get("id", ()))
    frame = read_table(file, columns=[*keys, column])
    scores = to_numbers(frame[column]).to_numpy()
    if keys:
        theirs = pa.Table.from_pandas(frame[keys])
        parts = pc.split_pattern(log.ids, ":", max_splits=len(keys) - 1)
        ours = pa.table({key: pc.list_element(parts, place) for place, key in enumerate(keys)})
        rows = match_rows(ours, theirs, {key: key for key in keys}, files=("the study", file.name))
        if rows.null_count == len(rows):
            raise InputError(f"No id in {file.name} is one of this study's. Check that they are from the same export.")
        scores = np.append(scores, np.nan)[rows.fill_null(-1).to_numpy()]
    elif len(scores) != len(log.ids):
        raise InputError(
            f"This study has no id column, so the file needs a row for each of its {len(log.ids):,} records, in order."
        )
    if len(np.unique(scores[~np.isnan(scores)])) < 2:
        raise InputError(f"The column {column!r} must hold numbers that differ, higher for a likelier case.")
    log.save([(f"scores/{column}", {"column": save_column(log, scores)}, author)])
    return int(np.count_nonzero(~np.isnan(scores)))
