"""Read and write word vectors in the forms that other tools use. Nothing here can run a file's code."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import BAD_NPY, InputError

MAX_NUMBERS = 1_000_000_000
"""Words times dimensions: 4 GB in memory, which admits the 3 million Google News vectors."""

_LONGEST_LINE = 1 << 20
_BLOCK_BYTES = 1 << 24
_BLOCK_ROWS = 10_000
_WORD_LISTS = (".words.txt", ".vocab", ".txt")
_FORMS = "word2vec (text or binary), GloVe or fastText text, a .npy table with a word list, or a spaCy model's folder"
_REFUSED = {
    b"\x80": "is a pickle, as gensim's own .model and .kv files are, and loading one can run any code. If you trust "
    "it, load it in gensim and save it again with save_word2vec_format().",
    b"\xba\x16\x4f\x2f": "is a whole fastText model. Use the .vec file that is published beside it.",
    b"PK\x03\x04": "is a zip archive. Unzip it and choose the vector file inside.",
    b"\xff\xfe": "is saved as UTF-16. Save it as UTF-8.",
    b"\xfe\xff": "is saved as UTF-16. Save it as UTF-8.",
}


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Distinct words, by convention the commonest first, and a float32 row for each."""

    words: tuple[str, ...]
    vectors: np.ndarray


class _UnusableError(Exception):
    """The rest of a sentence that begins with the file's name."""


def read_vectors(path: Path | str) -> WordVectors:
    """Read word2vec text or binary, GloVe or fastText text (gzipped or not), `.npy` or a spaCy model's folder.

    `name.npy` needs its words, one a line, in `name.words.txt`. A word that comes twice keeps its first vector.
    """
    path = Path(path)
    try:
        if not path.exists():
            raise _UnusableError("does not exist. Check its name and folder.")
        read = _read_spacy if path.is_dir() else _read_numpy if path.suffix.lower() == ".npy" else _read_word2vec
        return _checked(*read(path))
    except _UnusableError as reason:
        raise InputError(f"{path.name} {reason}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
        raise InputError(f"{path.name} is cut short or damaged. Download or save it again.") from error
    except OSError as error:
        raise InputError(f"{path.name} could not be read: {error.strerror}.") from error


def write_vectors(vectors: WordVectors, path: Path | str) -> None:
    """Write `.npy` (and `.words.txt`), word2vec binary for `.bin`, or else word2vec text; `.gz` compresses."""
    path = Path(path)
    table = np.ascontiguousarray(vectors.vectors, dtype="<f4")
    if any(word.encode().split() != [word.encode()] for word in vectors.words):
        raise InputError("A word in a vector file can't be empty or hold a space. Join a phrase's words with _.")
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, table)
        path.with_suffix(_WORD_LISTS[0]).write_bytes("".join(f"{word}\n" for word in vectors.words).encode())
        return
    rows = (row.tobytes() for row in table) if _is_named_binary(path) else _spelled(table)
    with gzip.open(path, "wb", compresslevel=1) if path.suffix.lower() == ".gz" else path.open("wb") as stream:
        stream.write(b"%d %d\n" % table.shape)
        for word, row in zip(vectors.words, rows, strict=True):
            stream.write(b"%s %s\n" % (word.encode(), row))


def _is_named_binary(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".bin")


def _spelled(table: np.ndarray) -> Iterator[bytes]:
    """Each row in the fewest digits that read back exactly."""
    for start in range(0, len(table), _BLOCK_ROWS):
        digits = pa.array(table[start : start + _BLOCK_ROWS].ravel()).cast(pa.string())
        rows = pa.ListArray.from_arrays(np.arange(0, len(digits) + 1, table.shape[1]), digits)
        yield from pc.binary_join(rows, " ").cast(pa.binary()).to_pylist()


def _checked(words: list[str], table: np.ndarray) -> WordVectors:
    if not table.size:
        raise _UnusableError("holds no vectors.")
    # A row's sum is finite only if all of it is, and this makes no second table.
    with np.errstate(all="ignore"):
        broken = np.flatnonzero(~np.isfinite(table.sum(axis=1)))
    if broken.size:
        raise _UnusableError(f"has a missing or infinite number in vector {broken[0] + 1:,}. Save the vectors again.")
    if len(set(words)) < len(words):
        rows = sorted(dict(zip(reversed(words), reversed(range(len(words))), strict=True)).values())
        words, table = [words[row] for row in rows], table[rows]
    return WordVectors(tuple(words), table)


def _check_size(count: int, dimensions: int) -> None:
    if count * dimensions > MAX_NUMBERS:
        raise _UnusableError(
            f"holds more than {MAX_NUMBERS:,} numbers, which is the limit. Keep only its commonest words."
        )


def _read_word2vec(path: Path) -> tuple[list[str], np.ndarray]:
    with path.open("rb") as file:
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file)
        first = stream.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
        for mark, reason in _REFUSED.items():
            if first.startswith(mark):
                raise _UnusableError(reason)
        if not first:
            raise _UnusableError("is empty.")
        fields = first.split()
        if len(fields) != 2 or not all(map(bytes.isdigit, fields)):
            if not _is_text_row(first):
                raise _UnusableError(f"does not begin like a file of word vectors. Choose {_FORMS}.")
            return _read_text(chain([[first]], _blocks(stream)), len(fields) - 1, line=1)
        count, dimensions = map(int, fields)
        _check_size(count, dimensions)
        second = stream.readline(_LONGEST_LINE)
        if _is_text_row(second) or (second.isascii() and not _is_named_binary(path)):
            words, table = _read_text(chain([[second]], _blocks(stream)), dimensions, line=2)
        else:
            words, table = _read_binary(chain([second], iter(lambda: stream.read(1 << 19), b"")), count, dimensions)
    if len(words) != count:
        fault = "is cut short" if len(words) < count else "has a wrong first line"
        raise _UnusableError(
            f"{fault}: it promises {count:,} words and holds {len(words):,}. Download or save it again."
        )
    return words, table


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_text_row(line: bytes) -> bool:
    numbers = line.split()[1:]
    return len(numbers) > 1 and all(map(_is_number, numbers))


def _blocks(stream: IO[bytes]) -> Iterator[list[bytes]]:
    return iter(lambda: stream.readlines(_BLOCK_BYTES), [])


def _read_text(blocks: Iterator[list[bytes]], dimensions: int, *, line: int) -> tuple[list[str], np.ndarray]:
    words: list[str] = []
    table = bytearray()
    for block in blocks:
        numbers = []
        for number, text in enumerate(block, line):
            word, _, row = text.rstrip().partition(b" ")
            if row.count(b" ") != dimensions - 1 or b"  " in row:
                if not text.strip():
                    continue
                word, row = _split_odd_line(text, dimensions, number)
            words.append(word.decode(errors="replace"))
            numbers.append(row)
        _check_size(len(words), dimensions)
        try:
            table += _parse(numbers).data if numbers else b""
        except pa.ArrowInvalid:
            bad = next((at for at, text in enumerate(block) if not all(map(_is_number, text.split()[-dimensions:]))), 0)
            raise _UnusableError(
                f"has something other than a number near line {line + bad:,}. Numbers need a decimal point, like -0.25."
            ) from None
        if _ends_inside_a_number(block[-1]):
            raise _UnusableError(
                "seems to be cut short inside its last number. Download it again or, if it is whole, end it with a "
                "line break."
            )
        line += len(block)
    return words, np.frombuffer(table, np.float32).reshape(len(words), dimensions)


def _ends_inside_a_number(text: bytes) -> bool:
    """Tell a cut from a mere lack of a final line break: the last of many numbers is shorter than all the rest."""
    lengths = [len(number.lstrip(b"-")) for number in text.split()[1:]]
    return not text[-1:].isspace() and len(lengths) >= 10 and lengths[-1] < min(lengths[:-1])


def _split_odd_line(text: bytes, dimensions: int, number: int) -> tuple[bytes, bytes]:
    """Split a line with tabs or runs of spaces, or whose word holds a space, as a few of GloVe's do."""
    fields = text.split()
    word, row = fields[:-dimensions], fields[-dimensions:]
    if not word or (len(word) > 1 and _is_number(word[-1])):
        raise _UnusableError(
            f"is cut short or damaged: line {number:,} has {len(fields) - 1:,} numbers, not {dimensions:,}. "
            "Download or save it again."
        )
    return b"_".join(word), b" ".join(row)


def _parse(rows: list[bytes]) -> np.ndarray:
    """Read the numbers as one long column, which Arrow parses on every core."""
    column = pyarrow.csv.read_csv(
        io.BytesIO(b"\n".join(rows).replace(b" ", b"\n")),
        read_options=pyarrow.csv.ReadOptions(column_names=["number"]),
        parse_options=pyarrow.csv.ParseOptions(quote_char=False, ignore_empty_lines=False),
        convert_options=pyarrow.csv.ConvertOptions(column_types={"number": pa.float32()}),
    )
    return column["number"].to_numpy()


def _read_binary(blocks: Iterator[bytes], count: int, dimensions: int) -> tuple[list[str], np.ndarray]:
    """Give every word, and the first `count` vectors. A block at a time, the file takes no memory beside them."""
    words: list[str] = []
    width, data = 4 * dimensions, b""
    table = np.empty((count, width), np.uint8)
    for block in blocks:
        data, at, starts = data + block, 0, []
        rows, last = table[len(words) :], len(data) - width
        while 0 <= (space := data.find(b" ", at)) < last:
            words.append(data[at:space].lstrip(b"\n").decode(errors="replace"))
            starts.append(space + 1)
            at = space + 1 + width
        if starts := starts[: len(rows)]:
            rows[: len(starts)] = np.lib.stride_tricks.sliding_window_view(np.frombuffer(data, np.uint8), width)[starts]
        if len(data := data[at:]) > _LONGEST_LINE + width:
            break
    return words, table.view("<f4")


def _load_table(path: Path) -> np.ndarray:
    try:
        table = np.lib.format.open_memmap(path, mode="r")
    except BAD_NPY:
        raise _UnusableError(
            "is cut short, or is not a plain table of numbers. Pickled arrays are never loaded."
        ) from None
    if table.ndim != 2 or table.dtype.kind not in "fiu":
        raise _UnusableError("must be a table of numbers with one row for each word.")
    _check_size(*table.shape)
    return np.asarray(table)


def _read_numpy(path: Path) -> tuple[list[str], np.ndarray]:
    table = _load_table(path)
    listed = next((beside for suffix in _WORD_LISTS if (beside := path.with_suffix(suffix)).is_file()), None)
    if listed is None:
        raise _UnusableError(f"needs its words beside it, one a line, in {path.with_suffix(_WORD_LISTS[0]).name}.")
    lines = listed.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    words = [line.strip().decode(errors="replace") for line in lines if line.strip()]
    if len(words) != len(table):
        raise _UnusableError(f"has {len(table):,} rows, but {listed.name} lists {len(words):,} words.")
    return words, np.array(table, dtype=np.float32, order="C")


def _read_spacy(folder: Path) -> tuple[list[str], np.ndarray]:
    """Give each of the model's rows one word, in lower case: a word's spellings in other cases share its row."""
    import msgpack

    index = next((found for depth in ("", "vocab/", "*/vocab/") for found in folder.glob(f"{depth}key2row")), None)
    if index is None:
        raise _UnusableError(f"is a folder, but not a spaCy model with word vectors. Choose {_FORMS}.")
    table = _load_table(index.with_name("vectors"))
    row_of = msgpack.unpackb(index.read_bytes(), strict_map_key=False)
    if not row_of:
        raise _UnusableError("is a spaCy model without a table of word vectors. Use a large one, like en_core_web_lg.")
    if len(row_of) > 5 * len(table):
        raise _UnusableError("gives many words the same vector, so they can't be told apart. Use a large spaCy model.")
    strings = json.loads(index.with_name("strings.json").read_bytes())
    spelling = dict(zip(_spacy_keys(strings).tolist(), strings, strict=True))
    words: dict[int, str] = {}
    for key, row in row_of.items():
        if row not in words and key in spelling and 0 <= row < len(table):
            words[row] = spelling[key].lower()
    return list(words.values()), table[list(words)].astype(np.float32, copy=False)


def _spacy_keys(strings: list[str]) -> np.ndarray:
    """Hash strings as spaCy does (MurmurHash64A with seed 1), all those of one length at a time."""
    encoded = np.array([string.encode(errors="replace") for string in strings], dtype=object)
    lengths = np.fromiter(map(len, encoded), int, len(encoded))
    keys, multiplier = np.empty(len(encoded), np.uint64), 0xC6A4A7935BD1E995
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        *blocks, tail = encoded[rows].astype(f"S{length // 8 * 8 + 8}").view("<u8").reshape(len(rows), -1).T
        state = np.full(len(rows), 1 ^ (length * multiplier % 2**64), np.uint64)
        for block in blocks:
            mixed = block * multiplier
            state = (state ^ (mixed ^ mixed >> 47) * multiplier) * multiplier
        if length % 8:
            state = (state ^ tail) * multiplier
        state = (state ^ state >> 47) * multiplier
        keys[rows] = state ^ state >> 47
    return keys
