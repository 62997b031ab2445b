"""Parsing the rows of a delimited file through Arrow, a block at a time.

Arrow's own streaming reader calls back into Python from its threads, and can abort the interpreter at exit when
a file is not read to its end. So blocks are cut here, and Arrow sees only memory of its own.
"""

import csv
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from . import limits
from .layout import NOTE

T = TypeVar("T")
_END = "\x1e"
"""Fills a row added to each block. If that row doesn't come back, an open quotation mark swallowed it."""
_LONGEST_ROW = 32 << 20


def read_ahead(parts: Iterator[T]) -> Generator[T, None, None]:
    """Make the next part in a thread while this one is used; Arrow lets go of the interpreter as it works."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = thread.submit(next, parts, None)
            yield part


def parse_blocks(texts: Iterable[bytes], separator: str, width: int, set_aside: Counter[str]) -> Iterator[pa.Table]:
    """Parse consecutive pieces of UTF-8 into tables of text. A row of another width must be blank or a note."""
    rows = size = 0
    notes_from = None
    pending = b""
    for piece in chain(texts, [b""]):
        size += len(piece)
        limits.refuse_past(limits.MAX_BYTES, size, "bytes once unpacked")
        pending += piece
        for cut in _likely_row_ends(pending) if piece else [len(pending)]:
            table, odd_rows = _parse(memoryview(pending)[:cut], separator, width)
            if table is not None:
                break
        else:
            if piece and len(pending) < _LONGEST_ROW:
                continue
            raise InputError(
                f"after row {rows:,}, a quotation mark is never closed, or a cell is over the limit of "
                f"{limits.MAX_CELL_CHARACTERS:,} characters. The file may be cut short: export it again."
            )
        pending = pending[cut:]
        for skipped, row in enumerate(odd_rows):
            before = rows + row.number - 1 - skipped
            kind = _judge(row, separator, among_notes=notes_from is not None)
            if kind == "broken":
                raise _ragged(before + 1, row.actual_columns, width)
            if kind == "note" and notes_from is None:
                notes_from = before
            set_aside["blank" if kind == "blank" else "notes and totals"] += 1
        if separator in "\t|" and width > 3:
            _refuse_swallowed_rows(table, separator, rows)
        rows += table.num_rows
        if notes_from is not None and notes_from < rows:  # Data follows, so that was no note but a broken line.
            raise _ragged(notes_from + 1, 1, width)
        yield table


def _likely_row_ends(block: bytes) -> Iterator[int]:
    """Yield the last line end; if that is inside a cell, the last with an odd number of quotation marks between."""
    end = block.rfind(b"\n")
    if end >= 0:
        yield end + 1
    quotes = 0
    while end > 0 and (previous := block.rfind(b"\n", 0, end)) >= 0:
        quotes += block.count(b'"', previous, end)
        end = previous
        if quotes % 2:
            yield end + 1
            return


def _parse(block: memoryview, separator: str, width: int) -> tuple[pa.Table | None, list[pa.csv.InvalidRow]]:
    """Return the rows of the right width and the others; no table if the block ends inside quotation marks."""
    names = [str(i) for i in range(width)]
    last_row = f"\n{separator.join([_END] * width)}\n".encode()
    buffer = pa.allocate_buffer(len(block) + len(last_row))
    with pa.FixedSizeBufferWriter(buffer) as writer:
        writer.write(block)
        writer.write(last_row)
    odd_rows: list[pa.csv.InvalidRow] = []

    def skip(row: pa.csv.InvalidRow) -> str:
        odd_rows.append(row)
        return "skip"

    table = pa.csv.read_csv(
        pa.BufferReader(buffer),
        pa.csv.ReadOptions(column_names=names, block_size=buffer.size + 1, use_threads=False),
        pa.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=skip),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    closed = table.num_rows and table[0][-1].as_py() == _END
    return (table.slice(0, table.num_rows - 1) if closed else None), odd_rows


def _judge(row: pa.csv.InvalidRow, separator: str, *, among_notes: bool) -> str:
    """Tell what a row of the wrong width is. A lone word may be an id, from a file that was cut short."""
    cells = [cell for cell in next(csv.reader([row.text], delimiter=separator), []) if cell.strip()]
    if not cells:
        return "blank"
    if re.fullmatch(r"# .*|[-=_]{3,}\s*", row.text):
        return "comment"
    lone = row.actual_columns == 1 and (among_notes or not re.fullmatch(r"\w\S*", cells[0]))
    return "note" if lone or NOTE.match(cells[0]) else "broken"


def _refuse_swallowed_rows(table: pa.Table, separator: str, before: int) -> None:
    """Databases write tabs and bars unquoted, so a cell that starts with a quotation mark can run into later rows."""
    for cells in table.columns:
        if any(separator.encode() in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks):
            marks, breaks = (pc.count_substring(cells, mark).to_numpy() for mark in (separator, "\n"))
            if (whole_rows := (breaks > 0) & (marks == breaks * (table.num_columns - 1))).any():
                raise InputError(
                    f"row {before + whole_rows.argmax() + 1:,} below the header opens a quotation mark that runs on "
                    "into the next row. Export the file again, with its text in quotation marks."
                )


def _ragged(row: int, cells: int, width: int) -> InputError:
    return InputError(
        f"row {row:,} below the header has {cells} cell{'s' * (cells > 1)} where the others have {width}. The file "
        "may be cut short, or a cell may hold a separator or a line break without quotation marks. Export it again."
    )
