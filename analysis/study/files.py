"""Reading and writing a study's files. Everything is JSON, TOML, Parquet or plain `.npy`: never a pickle."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np

from ..errors import InputError, StudyError, system_reason
from ..released import RecordLevel


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Explain a full or read-only disk that stops the block from writing this file."""
    try:
        yield
    except OSError as error:
        raise StudyError(
            f"{path.name} could not be saved ({system_reason(error)}). Check the folder's free space and permissions, "
            "and try again."
        ) from None


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Replace a file in one step, so that a reader sees the old one or the new and never half of it."""
    _check_folder(path)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    with saving(path):
        try:
            draft.touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def private_files(path: Path) -> Iterator[Path]:
    """Let a writer that takes a path fill it, and any files beside it, out of sight; then place them, owner-only."""
    _check_folder(path)
    with saving(path), TemporaryDirectory(dir=path.parent) as hidden:
        yield Path(hidden, path.name)
        for written in Path(hidden).iterdir():
            written.chmod(0o600)
            written.replace(path.with_name(written.name))


def make_folder(folder: Path) -> None:
    """Make a folder that only its owner can open, unless it is there."""
    with saving(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")


def write_whole(path: Path, text: str) -> None:
    """Replace a text file in one step."""
    with replacing(path) as file:
        file.write(text.encode())


def write_record_level(result: RecordLevel, path: Path) -> None:
    """Write Parquet that only its owner can read, with the source in its metadata."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if path.suffix.lower() != ".parquet":
        raise InputError("Name the file with .parquet at the end.")
    if path.is_file() and path.stat().st_size and not _is_our_export(path):
        raise InputError(
            f"{path} exists and was not written by this command. Choose another name, so that it isn't lost."
        )
    table = pa.Table.from_pandas(result.table, preserve_index=False)
    with replacing(path, private=True) as file:
        pq.write_table(table.replace_schema_metadata({"undertold": json.dumps(asdict(result.source))}), file)


def _is_our_export(path: Path) -> bool:
    import pyarrow.parquet as pq

    try:
        return b"undertold" in (pq.read_schema(path).metadata or {})
    except ValueError:
        return False


def save_json(path: Path, value: Any) -> None:
    """Write JSON inside a stage that is not yet part of a build."""
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    """Write each array as `<name>.npy`."""
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def file_digest(path: Path) -> str:
    """Give an input file's SHA-256."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        raise InputError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def digest_of(value: Any) -> str:
    """Give the SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
