"""CSV and its relatives: the encoding, the separator and the header."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO

import charset_normalizer
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..text.cells import decimal_marks
from . import limits
from .blocks import parse_blocks, read_ahead
from .layout import HEAD_ROWS, Opened, data_rows, find_header

_ENCODINGS = ["utf_8", "cp1252", "latin_1"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
"""In these every line end holds a NUL, so a file with none is in none of them."""
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_BLOCK = 16 << 20
"""Characters handed to Arrow at a time."""
_PIECE = 1 << 15


def open_text(path: Path) -> io.TextIOWrapper:
    """Open a text file, gzipped or not, in the encoding that it was saved in."""
    with _open_bytes(path) as stream:
        # A terminal's colour codes would count against the right encoding.
        telling = _telling_bytes(stream).replace(b"\x1b", b" ")
    possible = _ENCODINGS + _WIDE_ENCODINGS * (b"\0" in telling)
    found = charset_normalizer.from_bytes(telling, cp_isolation=possible, threshold=1).best()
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
    # Arrow takes a quotation mark that follows a space for part of the cell.
    spaced = (
        any(f'{separator} "' in line for line in lines[: ends[-1]])
        and rows[header.end - 1][-1] != (next(csv.reader(lines[ends[header.end - 1] - 1 :], delimiter=separator))[-1])
    )

    def read(columns: Sequence[int], set_aside: Counter[str]) -> Iterator[pa.Table]:
        with io.TextIOWrapper(_open_bytes(path), encoding=encoding) as text:
            for _ in range(ends[header.end - 1]):
                text.readline()
            blocks = _without_spaces(text, separator) if spaced else _blocks(text)
            # Closed before the file is, since its thread may be reading.
            with closing(read_ahead(blocks)) as coming:
                for part in data_rows(parse_blocks(coming, separator, width, set_aside), header, set_aside):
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
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MAX_CELL_CHARACTERS))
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


def _blocks(text: IO[str]) -> Iterator[bytes]:
    """Give the text as UTF-8. Small pieces are converted within the cache, and let other threads run between them."""
    size = min(_PIECE, _BLOCK)
    pieces = iter(lambda: text.read(size).encode(), b"")
    # The first block is smaller, since it is often all that is wanted, and nothing else can start before it.
    count = max(_BLOCK // size // 4, 1)
    while block := b"".join(islice(pieces, count)):
        yield block
        count = _BLOCK // size


def _without_spaces(text: IO[str], separator: str) -> Iterator[bytes]:
    rows = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    while some := list(islice(rows, 500)):
        block = io.StringIO()
        csv.writer(block, delimiter=separator, lineterminator="\n").writerows(some)
        yield block.getvalue().encode()
