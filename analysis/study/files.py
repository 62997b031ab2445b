"""Reading and writing a study's files. Everything is JSON, TOML, Parquet or plain `.npy`: never a pickle."""

import hashlib
import json
import os
import secrets
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader sees the old text or the new and never half of it."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
