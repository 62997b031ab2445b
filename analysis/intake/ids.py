"""Record ids: checking them, and matching two files by them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .formats import as_text


def make_ids(table: pa.Table, columns: Sequence[str], *, file: str) -> pa.Array:
    """Join the key columns with ":" into one unique string a row; with no columns, number the rows from 1."""
    if not columns:
        return pa.array(np.arange(1, table.num_rows + 1)).cast(pa.string())
    parts = [_part(table[name]) for name in columns]
    for name, part in zip(columns, parts, strict=True):
        if part.null_count:
            rows = np.flatnonzero(part.is_null().to_numpy(zero_copy_only=False))
            raise InputError(
                f"In {file}, the id column {name!r} is blank in {_rows(rows)}. Fill it in, or choose another (--id)."
            )
    return _unique(parts, columns, file)


def match_rows(records: pa.Table, other: pa.Table, key: dict[str, str], *, files: tuple[str, str]) -> pa.Array:
    """Find each record's row in `other`, or null. `key` maps the records' id columns to the other file's."""

    def keys(table: pa.Table, columns: Sequence[str], file: str) -> pa.Array:
        # One of the two files may have been through a spreadsheet, which drops leading zeros.
        parts = [pc.replace_substring_regex(pc.utf8_lower(_part(table[c])), r"^0+(\d+)$", r"\1") for c in columns]
        return _unique([pc.fill_null(part, "") for part in parts], columns, file)

    return pc.index_in(keys(records, list(key), files[0]), keys(other, list(key.values()), files[1]))


def _part(cells: pa.ChunkedArray) -> pa.Array:
    text = as_text(cells).cast(pa.string()).combine_chunks()
    if pc.any(pc.match_substring(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    return pc.if_else(pc.equal(text, ""), None, text)


def _unique(parts: Sequence[pa.Array], columns: Sequence[str], file: str) -> pa.Array:
    ids = pc.binary_join_element_wise(*parts, ":")
    coded = pc.dictionary_encode(ids)
    if repeats := len(ids) - len(coded.dictionary):
        codes = coded.indices.to_numpy()
        first = np.argmax(np.bincount(codes) > 1)
        raise InputError(
            f"{file} has duplicate ids in {' + '.join(map(repr, columns))}: {repeats:,} in all, the first in "
            f"{_rows(np.flatnonzero(codes == first))}. Remove the repeats, or choose other id columns (--id)."
        )
    return ids


def _rows(positions: np.ndarray) -> str:
    listed = ", ".join(str(position + 1) for position in positions[:5])
    more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
    return f"{'rows' if len(positions) > 1 else 'row'} {listed}{more} of the data"
