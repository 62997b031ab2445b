"""Trained weights and audit results, kept as JSON. No sentence is ever stored."""

import hashlib
import json
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .grammar import FOLDER


@cache
def _product() -> str:
    """Digest this package's code and word lists, so that a new release never serves an old result."""
    files = sorted([*Path(__file__).parent.glob("*.py"), *FOLDER.glob("*.toml")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _path(store: Path, inputs: object) -> Path:
    return store / f"{hashlib.sha256(ascii((_product(), inputs)).encode()).hexdigest()[:32]}.json"


def load(store: Path, inputs: object) -> Any | None:
    """Give what was saved for these inputs, whose repr must tell them apart; None if it is missing or damaged."""
    try:
        return json.loads(_path(store, inputs).read_bytes())
    except (OSError, ValueError):
        return None


def save(store: Path, inputs: object, result: Any) -> None:
    """Keep a result, whole or not at all. A folder that can't be written only costs time."""
    with suppress(OSError):
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=store, suffix=".part", delete=False) as draft:
            json.dump(result, draft)
        Path(draft.name).replace(_path(store, inputs))
