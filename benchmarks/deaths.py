"""The study that the dashboard and the commands are timed on, built once for all groups.

`UNDERTOLD_BENCHMARK_FOLDER` names a folder in which to keep it from one run to the next.
"""

import atexit
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from .timing import whole_process

RECORDS, TOPICS = 400_000, 225


@cache
def restricted() -> Path:
    """Give a study of 400,000 synthetic deaths and 225 topics, with all that the demo has."""
    if not (study := _folder() / "restricted").exists():
        _run("demo", study, "--records", RECORDS, "--quick")
        _run("build", study, "--topics", TOPICS)
        _run("approve", study, "--all")
    return study


@cache
def published() -> Path:
    """Give that study, published with the usual tables."""
    if not (study := _folder() / "published").exists():
        _run("publish", restricted(), study)
    return study


@cache
def _folder() -> Path:
    if kept := os.environ.get("UNDERTOLD_BENCHMARK_FOLDER"):
        return Path(kept).resolve()
    atexit.register((scratch := TemporaryDirectory()).cleanup)
    return Path(scratch.name).resolve()


def _run(*arguments: object) -> None:
    whole_process(["-m", "undertold", *arguments])
