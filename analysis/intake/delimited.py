"""CSV and its relatives, streamed through Arrow."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..errors import InputError
from ..text.cells import decimal_marks
from . import limits
from .layout import HEAD_ROWS, Header, Opened, data_rows, find_header

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_BLOCK = 8 << 20
_END = "\x1e"
"""Fills a row added after the last one. If that row doesn't come back, an open quotation mark swallowed it."""


def open_text(path: Path) -> IO[str]:
    """Open a text file, gzipped or not, in the encoding that it was saved in."""
    with _open_bytes(path) as stream:
        found = charset_normalizer.from_bytes(_telling_bytes(stream), cp_isolation=_ENCODINGS, threshold=1).best()
    if found is None:
        raise InputError("it is not a table in a format that can be read. Save it as CSV.")
    encoding = "utf_8_sig" if found.encoding in ("utf_8", "ascii") else found.encoding
    return io.TextIOWrapper(_open_bytes(path), encoding=encoding)


def open_delimited(path: Path) -> Opened:
    """Find the separator and the header from the top of a file."""
    with open_text(path) as text:
        lines = text.read(1 << 20).splitlines(keepends=True)
        encoding = text.encoding
    if re.search(r"^(%PDF|\s*<[!?a-z]|\{\\rtf)|[\0-\x08].*[\0-\x08]", "".join(lines[:1])):
        raise InputError("it is not a table in a format that can be read. Save it as CSV.")
    lines = io.StringIO("".join(lines)).readlines()
    separator, width = _find_separator(lines)
    rows, ends = _parse(lines, separator)
    if rows and re.fullmatch(r"(?i)sep=.?", separator.join(rows[0]).strip()):
        rows[0] = []
    header = find_header(rows, width)
    cells = pd.Series(list(chain.from_iterable(row[:400] for row in rows[header.end :])), dtype="str")
    marks = decimal_marks(cells)

    def read(columns: Sequence[int], set_aside: Counter[str]) -> Iterator[pa.Table]:
        with io.TextIOWrapper(_open_bytes(path), encoding=encoding) as text:
            for _ in range(ends[header.end - 1]):
                text.readline()
            for part in data_rows(_parts(text, separator, header, set_aside), header, set_aside):
                yield part.select(columns)

    return Opened(header.names, read, header.labels, marks.pop() if len(marks) == 1 else "?" * (separator == ";"))


def _open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        packed = stream.read(2) == b"\x1f\x8b"
    return gzip.open(path) if packed else path.open("rb")  # type: ignore[return-value]


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """Return the first stretch that isn't plain ASCII, which may lie a gigabyte in."""
    first = b""
    while stretch := stream.read(1 << 16):
        limits.refuse_past(limits.MAX_BYTES, stream.tell(), "bytes once unpacked")
        while stretch[-1] > 127 and len(stretch) < 1 << 17 and (more := stream.read(2)):
            stretch += more
        if not stretch.isascii() or b"\0" in stretch[:2]:
            return stretch
        first = first or stretch[:256]
    return first


def _parse(lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Split the first rows into cells, and give the line on which each row ends."""
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    parsed = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    return [row for row, _ in parsed], [end for _, end in parsed]


def _find_separator(lines: Sequence[str]) -> tuple[str, int]:
    """Choose the separator that splits the most lines into the same number of cells, and give that number."""
    lines = lines[: next((i for i, line in enumerate(lines) if line.strip() == '"---"'), None)]
    scores = []
    for separator in _SEPARATORS:
        rows, ends = _parse(lines, separator)
        spans = Counter[int]()
        for row, start, end in zip(rows, [0, *ends], ends, strict=False):
            if any(map(str.strip, row)):
                spans[len(row)] += end - start
        widths = [(span, width) for width, span in spans.items() if width > 1]
        if widths:
            span, width = max(widths)
            if span > 0.5 * spans[1] or width > 4:
                scores.append((span / spans.total(), width, separator))
    _, width, separator = max(scores, default=(0, 1, _NO_SEPARATOR))
    return separator, width


class _Utf8(io.RawIOBase):
    """Hands text to Arrow as UTF-8, with one more row at the end."""

    def __init__(self, text: IO[str], last_row: str) -> None:
        self.blocks = chain(iter(lambda: text.read(_BLOCK // 4), ""), [f"\n{last_row}\n"])
        self.size = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        block = b""
        while len(block) < _BLOCK // 4 and (more := next(self.blocks, "")):
            block += more.encode()
        self.size += len(block)
        limits.refuse_past(limits.MAX_BYTES, self.size, "bytes once unpacked")
        return block


def _parts(text: IO[str], separator: str, header: Header, set_aside: Counter[str]) -> Iterator[pa.Table]:
    """Parse the rows below the header, refusing any that has the wrong number of cells and is not a note."""
    names = [str(i) for i in range(len(header.names))]
    skipped, notes, faults = [], [], []

    def judge(row: pa.csv.InvalidRow) -> str:
        cells = [cell for cell in next(csv.reader([row.text], delimiter=separator), []) if cell.strip()]
        skipped.append(row.number)
        if not cells:
            set_aside["blank"] += 1
        elif row.text.startswith("#") or re.fullmatch(r"[-=_]{3,}", row.text.strip()):
            set_aside["notes and totals"] += 1
        elif len(cells) == 1 and row.actual_columns < row.expected_columns and not cells[0].strip().isdecimal():
            set_aside["notes and totals"] += 1
            notes.append(row.number - len(skipped))
        else:
            faults.append(row)
            return "error"
        return "skip"

    rows, closed = 0, False
    try:
        for batch in pa.csv.open_csv(
            _Utf8(text, separator.join([_END] * len(names))),
            pa.csv.ReadOptions(column_names=names, block_size=2 * _BLOCK, use_threads=False),
            pa.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=judge),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ):
            closed = batch.num_rows > 0 and batch[0][-1].as_py() == _END
            rows += batch.num_rows - closed
            if notes and notes[0] < rows:
                raise InputError(_ragged(notes[0] + 1, 1, len(names)))
            yield pa.Table.from_batches([batch.slice(0, batch.num_rows - closed)])
    except pa.ArrowInvalid:  # Its message quotes the row.
        if faults and _END not in faults[0].text:
            raise InputError(_ragged(faults[0].number, faults[0].actual_columns, len(names))) from None
    if not closed:
        raise InputError(
            f"after row {max(rows - 1, 0):,}, a quotation mark is never closed, or a cell is over the limit of "
            f"{limits.MAX_CELL_CHARACTERS:,} characters. The file may be cut short: export it again."
        )


def _ragged(row: int, cells: int, width: int) -> str:
    return (
        f"row {row:,} below the header has {cells} cells where the others have {width}. The file may be cut short, "
        "or a cell may hold a separator or a line break without quotation marks around it. Export it again."
    )
