"""The one reader, for every table that the product takes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, UndertoldError
from ..text.cells import find_column
from . import limits
from .blocks import read_ahead
from .formats import as_text, open_table


@dataclass(frozen=True)
class Cells:
    """Some columns of a file, stripped and with blanks null."""

    table: pa.Table
    set_aside: dict[str, int]
    """The rows below the header that are not data, counted by reason."""
    whole: bool
    """Whether the file was read to its end."""


class TableFile:
    """A table on disk, opened once and read as often as needed."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser()
        with _explained(self.path):
            limits.refuse_past(limits.MAX_BYTES, self.path.stat().st_size, "bytes")
            self._opened = open_table(self.path)
            limits.refuse_past(limits.MAX_COLUMNS, len(self._opened.names), "columns")
            if not self._opened.names:
                raise InputError("it is empty.")
        self.names = _distinct(self._opened.names)
        self.labels = {name: label for name, label in zip(self.names, self._opened.labels, strict=False) if label}
        self.decimal = self._opened.decimal

    def read(
        self,
        columns: Sequence[str],
        *,
        coded: Collection[str] = (),
        rows: int | None = None,
        keep: Callable[[pa.Table], pa.Table] = lambda part: part,
    ) -> Cells:
        """Read these columns, from the first `rows` rows or all. The `coded` ones come as dictionaries of text.

        `keep` is shown each run of rows as it is read, and gives back what is to stay in memory.
        """
        set_aside = Counter[str]()
        parts = [keep(part) for part in self._parts(columns, coded, rows, set_aside)]
        with _explained(self.path):
            if not parts:
                raise InputError("it has no rows below its column names.")
            table = pa.concat_tables(parts, promote_options="permissive")
        return Cells(table.slice(0, rows), dict(+set_aside), whole=rows is None or table.num_rows <= rows)

    def _parts(
        self, columns: Sequence[str], coded: Collection[str], rows: int | None, set_aside: Counter[str]
    ) -> Iterator[pa.Table]:
        source, count = self._opened.read([self.names.index(name) for name in columns], set_aside), 0
        with _explained(self.path):
            for part in filter(len, read_ahead(source) if rows is None else source):
                count += part.num_rows
                limits.refuse_past(limits.MAX_ROWS, count, "rows")
                cells = zip(columns, part.columns, strict=True)
                yield pa.table({name: (_coded if name in coded else _clean)(column) for name, column in cells})
                if rows is not None and count > rows:
                    break


def column_names(path: Path | str) -> list[str]:
    """List a table's columns without reading its rows."""
    return TableFile(path).names


def read_table(path: Path | str, *, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read a table as it was saved: header found, notes and blank rows dropped, cells stripped, blanks null.

    `columns` are matched whatever their case and punctuation, and come back under the names given. Text formats
    and workbooks give text, so that leading zeros and "Suppressed" survive; typed formats keep their numbers.
    `attrs["labels"]` maps columns to their descriptions, where the file has any.
    """
    file = TableFile(path)
    found = {name: find_column(file.names, name) for name in (file.names if columns is None else columns)}
    table = file.read(list(dict.fromkeys(found.values()))).table
    frame = pa.table({name: table[source] for name, source in found.items()}).to_pandas()
    frame.attrs = {
        "labels": {name: file.labels[source] for name, source in found.items() if source in file.labels},
        "decimal": file.decimal,
    }
    return frame


def _distinct(names: Sequence[str]) -> list[str]:
    """Name the unnamed, and number every copy of a repeated name so that none is picked by accident."""
    names = [" ".join(name.replace("\ufeff", "").split()) or f"column {i}" for i, name in enumerate(names, 1)]
    copies = Counter(names)
    return [name if copies[name] == 1 else f"{name} (column {i})" for i, name in enumerate(names, 1)]


def _clean(cells: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_binary(cells.type) or pa.types.is_string_view(cells.type):
        cells = cells.cast(pa.string())
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    cells = pc.utf8_trim_whitespace(pc.ascii_trim(cells, "\0 "))  # Some databases fill a field with NUL.
    lengths = pc.min_max(pc.binary_length(cells)).as_py()
    if (lengths["max"] or 0) > limits.MAX_CELL_CHARACTERS:
        limits.refuse_past(limits.MAX_CELL_CHARACTERS, pc.max(pc.utf8_length(cells)).as_py(), "characters in a cell")
    return pc.if_else(pc.equal(cells, ""), None, cells) if lengths["min"] == 0 else cells


def _coded(cells: pa.ChunkedArray) -> pa.DictionaryArray:
    """Keep each distinct value once, as text with "" for a blank: a byte or two a cell, for hundreds of columns."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        cells = as_text(cells)
    coded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
    values = coded.dictionary
    if values.type != pa.string() or values.null_count:
        values = pc.fill_null(as_text(values), "").cast(pa.string())
    return pa.DictionaryArray.from_arrays(coded.indices.cast(pa.int16() if len(values) < 2**15 else pa.int32()), values)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Say which file is at fault, and replace the parsers' own messages, which may quote a record."""
    try:
        yield
    except UndertoldError as error:
        raise InputError(f"Can't read {path.name}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file inside it.") from None
    except PermissionError:
        raise InputError(f"Can't open {path.name}: it is in use, or you are not allowed to read it.") from None
    except UnicodeError:
        raise InputError(f"Can't read {path.name}: it mixes text encodings. Save it again as UTF-8.") from None
    except MemoryError:
        raise InputError(f"Can't read {path.name}: there is not enough memory. Export fewer rows.") from None
    except Exception as error:  # Each parser has exceptions of its own for a damaged file.
        raise InputError(
            f"Can't read {path.name}: it is damaged, cut short, locked with a password, or not the kind of file "
            f"that its name says ({type(error).__name__}). Export it again, as CSV if you can."
        ) from None
