"""Workbooks, Parquet, Stata, SAS, SPSS and JSON, each through its own library."""

import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..text.cells import plain_name
from . import limits
from .delimited import open_delimited, open_text
from .layout import HEAD_ROWS, Opened, data_rows, find_header

_STATISTICAL = {".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport", ".sav": "sav", ".zsav": "sav", ".por": "por"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".gz", ".parquet", *_WORKBOOKS, *_STATISTICAL, *_JSON)
_PART_ROWS = 20_000


def open_table(path: Path) -> Opened:
    """Open a file by what it holds, or else by its suffix: CDC WONDER's ".xls" is text."""
    with path.open("rb") as stream:
        start = stream.read(4)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if start == b"PAR1" or suffix == ".parquet":
        return _open_parquet(path)
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _open_workbook(path)
    if suffix in _STATISTICAL:
        return _open_statistical(path, _STATISTICAL[suffix])
    if suffix in (".pkl", ".pickle", ".rds", ".rdata"):
        raise InputError("files of this kind can run code when opened, and are never read. Save it as CSV.")
    return _open_json(path) if suffix in _JSON else open_delimited(path)


def as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Write typed cells as a text file would hold them, with whole numbers whole."""
    if pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**62))
        digits = pc.if_else(whole, cells, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(digits, pc.if_else(pc.is_nan(cells), None, cells).cast(pa.string()))
    if pa.types.is_nested(cells.type):
        return pa.array([_cell(value) for value in cells.to_pylist()], pa.string())
    return cells if pa.types.is_large_string(cells.type) else cells.cast(pa.string())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else str(value)


def _text_parts(rows: Iterable[Sequence[Any]]) -> Iterator[pa.Table]:
    rows = iter(rows)
    while part := list(islice(rows, _PART_ROWS)):
        columns = zip(*part, strict=True)
        yield pa.table({str(i): pa.array(map(_cell, cells), pa.string()) for i, cells in enumerate(columns)})


def _open_parquet(path: Path) -> Opened:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        limits.refuse_past(limits.MAX_ROWS, file.metadata.num_rows, "rows")
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]

    def read(columns: Sequence[int], _: Counter[str]) -> Iterator[pa.Table]:
        # Arrow would otherwise keep all that it has read of the file.
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            for batch in file.iter_batches(_PART_ROWS, columns=[names[i] for i in columns]):
                yield pa.Table.from_batches([batch])

    return Opened(names, read)


def _open_workbook(path: Path) -> Opened:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.refuse_past(limits.MAX_WORKBOOK_BYTES, size, "bytes for an unpacked workbook")
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        shown = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
    sheets.sort(key=lambda sheet: -sheet.height * sheet.width)
    # A cover page or a code book is far smaller than the data. Two sheets of data are for the user to choose between.
    first = sheets[0]
    rivals = [
        sheet.name
        for sheet in sheets
        if sheet.height > 1
        and (sheet.width == first.width > 3 or 2 * sheet.height * sheet.width > first.height * first.width)
    ]
    if len(rivals) > 1:
        raise InputError(f"it has several sheets of data ({', '.join(rivals)}). Save the one you want on its own.")
    rows = first.to_python()
    header = find_header([list(map(_cell, row)) for row in rows[:HEAD_ROWS]], first.width)

    def read(columns: Sequence[int], set_aside: Counter[str]) -> Iterator[pa.Table]:
        return (part.select(columns) for part in data_rows(_text_parts(rows[header.end :]), header, set_aside))

    return Opened(header.names, read, header.labels, ".")


def _open_statistical(path: Path, kind: str) -> Opened:
    import pyreadstat

    read_file = getattr(pyreadstat, f"read_{kind}")
    _, about = read_file(path, metadataonly=True)
    limits.refuse_past(limits.MAX_ROWS, about.number_rows or 0, "rows")

    def read(columns: Sequence[int], _: Counter[str]) -> Iterator[pa.Table]:
        names = [about.column_names[i] for i in columns]
        start = 0
        while True:
            frame, _meta = read_file(path, usecols=names, row_offset=start, row_limit=_PART_ROWS, output_format="dict")
            rows = len(frame[names[0]])
            if rows:
                labels = about.variable_value_labels
                yield pa.table({name: _labelled(frame[name], name, labels.get(name)) for name in names})
            start += rows
            if rows < _PART_ROWS or start == about.number_rows:
                break
        if start < (about.number_rows or 0):
            raise InputError(f"it is cut short: it has {start:,} of its {about.number_rows:,} rows. Export it again.")

    return Opened(about.column_names, read, [label or "" for label in about.column_labels or []], ".")


def _labelled(values: Sequence[Any], name: str, labels: Mapping[Any, str] | None) -> pa.Array:
    """Give values their labels, except FIPS codes, which say more than a county's name does."""
    if labels and "fips" not in plain_name(name):
        return pa.array([_cell(labels.get(value, None if pd.isna(value) else value)) for value in values], pa.string())
    return pa.array(values, from_pandas=True)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON ({error.msg}). Each line must be one object.") from None


def _open_json(path: Path) -> Opened:
    def objects() -> Iterator[dict[str, Any]]:
        with open_text(path) as text:
            lines = filter(str.strip, text)
            first = next(lines, "[]")
            whole = first.lstrip().startswith("[")
            items = _json(first + text.read()) if whole else map(_json, chain([first], lines))
            for item in items:
                if not isinstance(item, dict):
                    raise InputError("each line must be one JSON object, with a key for each column.")
                yield item

    names = list(dict.fromkeys(key for item in objects() for key in item))

    def read(columns: Sequence[int], _: Counter[str]) -> Iterator[pa.Table]:
        return _text_parts([item.get(names[i]) for i in columns] for item in objects())

    return Opened(names, read, decimal=".")
