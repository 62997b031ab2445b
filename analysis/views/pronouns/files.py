"""Users' files for the pronoun tools: sentences to audit on, and any text or table to augment."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from ...bias.pronouns.augment import ORIGINAL, check_versions, rewrite
from ...bias.pronouns.grammar import PRONOUN_OF
from ...bias.pronouns.sentences import SentenceSet, read_winobias, read_winogender
from ...disclosure import gate
from ...errors import InputError
from ...intake.columns import propose_text
from ...intake.delimited import open_text
from ...intake.formats import SUFFIXES
from ...intake.tables import read_table
from ...progress import Progress, silent
from ...released import Released, Source
from ...study.files import replacing
from ...text.cells import find_column, to_numbers
from ..export import csv_text

VERSION = "counterfactual"
"""The column that says which copy a row is."""

_MAX_AUDIT_BYTES = 50 * 10**6
_MAX_LINES = 20_000_000
_ROWS_AT_ONCE = 5000
_MARKED_PRONOUN = re.compile(rf"\[\s*({'|'.join(PRONOUN_OF)})\s*\]", re.IGNORECASE)


def _is_table(path: Path) -> bool:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix in SUFFIXES and suffix != ".txt"


def _read_lines(path: Path) -> list[str]:
    try:
        with open_text(path) as text:
            lines = [line.rstrip("\n") for line in islice(text, _MAX_LINES + 1)]
    except OSError as error:
        raise InputError(
            f"Can't read {path}: {error.strerror or 'it is damaged'}. Check its name and folder."
        ) from None
    except (InputError, UnicodeError, EOFError):
        raise InputError(f"Can't read {path.name}: it is not plain text. Save it as text, in UTF-8.") from None
    if len(lines) > _MAX_LINES:
        raise InputError(f"{path.name} is over the limit of {_MAX_LINES:,} lines. Split it.")
    if any("\0" in line for line in lines[:100]):
        raise InputError(
            f"Can't read {path.name}: it has NUL bytes, so it is not plain text. Save it as text, in UTF-8."
        )
    if not any(map(str.strip, lines)):
        raise InputError(f"{path.name} holds no text.")
    return lines


def read_sentences(paths: Iterable[Path]) -> list[SentenceSet]:
    """Read files in WinoBias or Winogender format, with Winogender's table of occupations if it is among them."""
    marked: dict[str, list[str]] = {}
    tables: dict[str, pd.DataFrame] = {}
    percent_women: dict[str, float] = {}
    for path in dict.fromkeys(paths):
        if path.is_file() and path.stat().st_size > _MAX_AUDIT_BYTES:
            raise InputError(f"{path.name} is over the limit of {_MAX_AUDIT_BYTES / 1e6:.0f} MB for an audit.")
        if path.name in marked | tables:
            raise InputError(f"Two files are called {path.name}. Rename one, so that their results can be told apart.")
        if not _is_table(path) and any(map(_MARKED_PRONOUN.search, lines := _read_lines(path))):
            marked[path.name] = lines
        elif (table := _known_columns(path)).columns[-1] == "sentence":
            tables[path.name] = table
        else:
            shares = to_numbers(table["bls_pct_female"]).set_axis(table["occupation"].str.lower())
            percent_women |= shares.dropna().to_dict()
    if percent_women and not tables:
        raise InputError("A table of occupations goes with Winogender's sentences or templates. Add one of those.")
    winogender = (
        read_winogender(table, name, percent_women=percent_women, title="Winogender" if len(tables) == 1 else name)
        for name, table in tables.items()
    )
    return [*read_winobias(marked), *winogender]


def _known_columns(path: Path) -> pd.DataFrame:
    table = read_table(path)
    for layout in (
        ("sentid", "sentence"),
        ("occupation(0)", "other-participant(1)", "answer", "sentence"),
        ("occupation", "participant", "answer", "sentence"),
        ("occupation", "bls_pct_female"),
    ):
        try:
            return table[[find_column(list(table), name) for name in layout]].set_axis(list(layout), axis=1)
        except InputError:
            continue
    raise InputError(
        f"{path.name} is in neither format. WinoBias is a text file with lines such as: [The cook] thanked the clerk "
        "because [she] was glad. Winogender is a table with the columns sentid and sentence, or occupation, "
        "participant, answer and sentence."
    )


def augment_file(
    path: Path,
    out: Path,
    *,
    text: Sequence[str] = (),
    versions: Sequence[str] = (),
    originals: bool = True,
    progress: Progress = silent,
) -> Released:
    """Write each line or row of a file, followed by its distinct counterfactual copies, and count them."""
    wanted = (ORIGINAL,) * originals + check_versions(versions)
    is_table, suffix = bool(text) or _is_table(path), out.suffix.lower()
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError("The copies would overwrite the file that they come from. Name another file to write.")
    if suffix not in (".csv", ".parquet") and (is_table or _is_table(out) or suffix == ".gz"):
        raise InputError("Name the file to write with .csv or .parquet at the end, or .txt if a text file goes in.")
    table = read_table(path) if is_table else pd.DataFrame({"text": _read_lines(path)}, dtype="str")
    if VERSION in table:
        raise InputError(f"{path.name} already has a column called {VERSION}. Augment the file that it was made from.")
    columns = [find_column(list(table), name) for name in text] or list(propose_text(pa.table(table.head(1000))))
    if numeric := [name for name in columns if not pd.api.types.is_string_dtype(table[name].dropna())]:
        raise InputError(f"The column {numeric[0]} holds no text. Choose another with --text.")

    written = Counter[str]()

    def parts() -> Iterator[pd.DataFrame]:
        for start in range(0, len(table), _ROWS_AT_ONCE):
            progress("Writing copies", start / len(table))
            part = _with_copies(table[start : start + _ROWS_AT_ONCE], columns, wanted)
            written.update(part[VERSION].value_counts().to_dict())
            yield part

    with replacing(out, private=True) as file:
        _write(file, parts(), suffix, like=table.assign(**{VERSION: ""}))
    counts = pd.DataFrame({"version": wanted, "rows": [written[version] for version in wanted]})
    unit = "rows" if is_table else "lines"
    return gate.release_public(counts, Source(path.name)).described(
        title="Counterfactual copies",
        finding=f"Wrote {written.total():,} {unit} to {out.name}, from {len(table):,}.",
        notes=("The copies are for training, not counting. Keep the file as you keep the one that it came from.",),
    )


def _with_copies(table: pd.DataFrame, columns: list[str], wanted: tuple[str, ...]) -> pd.DataFrame:
    """Repeat each row once for every version whose text differs from those before it."""
    changed = [version for version in wanted if version != ORIGINAL]
    rows = []
    for row, cells in enumerate(zip(*(table[name].tolist() for name in columns), strict=True)):
        copies = [rewrite(cell, changed) if isinstance(cell, str) else {} for cell in cells]
        distinct: dict[tuple[str, ...], str] = {}
        for version in wanted:
            distinct.setdefault(
                tuple(copy.get(version, cell) for copy, cell in zip(copies, cells, strict=True)), version
            )
        rows += [(row, version, *texts) for texts, version in distinct.items()]
    numbers, *new = zip(*rows, strict=True)
    values = {name: pd.array(cells, dtype="str") for name, cells in zip((VERSION, *columns), new, strict=True)}
    return table.iloc[list(numbers)].assign(**values)


def _write(file: BinaryIO, parts: Iterable[pd.DataFrame], suffix: str, *, like: pd.DataFrame) -> None:
    if suffix == ".parquet":
        import pyarrow.parquet as pq

        schema = pa.Schema.from_pandas(like, preserve_index=False)
        with pq.ParquetWriter(file, schema) as writer:
            for part in parts:
                writer.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))
        return
    for number, part in enumerate(parts):
        if suffix == ".csv":
            file.write(csv_text(part, header=not number).encode("utf-8" if number else "utf-8-sig"))
        else:
            file.write("".join(f"{line}\n" for line in part["text"]).encode())
