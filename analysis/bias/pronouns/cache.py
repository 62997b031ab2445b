"""Trained weights and audit results, kept as JSON in the user's cache folder. No sentence is ever stored."""

import hashlib
import json
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from .grammar import FOLDER


@cache
def _product() -> str:
    """Digest this package's code and word lists, so that a new release never serves an old result."""
    files = sorted([*Path(__file__).parent.glob("*.py"), *FOLDER.iterdir()])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _path(inputs: object) -> Path:
    digest = hashlib.sha256(ascii((_product(), inputs)).encode()).hexdigest()
    return user_cache_path("undertold", appauthor=False) / "pronouns" / f"{digest[:32]}.json"


def load(inputs: object) -> Any | None:
    """Give what was saved for these inputs, whose repr must tell them apart; None if it is missing or damaged."""
    try:
        return json.loads(_path(inputs).read_bytes())
    except (OSError, ValueError):
        return None


def save(inputs: object, result: Any) -> None:
    """Keep a result, whole or not at all. A folder that can't be written only costs time."""
    path = _path(inputs)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".part", delete=False) as draft:
            json.dump(result, draft)
        Path(draft.name).replace(path)
