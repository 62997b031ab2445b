"""Commands that only read a study, as whole processes, beside importing pandas."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from . import deaths
from .timing import Comparison, peak_note, whole_process

_EITHER = (
    "topics",
    "prevalence --by manner",
    "regress --concept sedatives --on sex --on manner --on age --on race",
    "differences --on sex --on manner --on age --on race",
    "trend --concept sedatives",
    "movers",
    "data-statement",
    "talk",
    "ask heatmap by=sex",
)
_WITH_RECORDS = ("paperwork --concept firearms --on race", "concepts", "quality", "runs", "access-log", "approve")
_RUNS = 3


def cases() -> Iterator[Comparison]:
    """Time each command on a study of 400,000 records, and on the study that is published from it."""
    for command in (*_EITHER, *_WITH_RECORDS):
        yield _timed(command, deaths.restricted(), f"{deaths.RECORDS:,} records")
    for command in _EITHER:
        yield _timed(command, deaths.published(), "published")


def _timed(command: str, study: Path, kind: str) -> Comparison:
    name, *options = shlex.split(command)
    runs = [
        (whole_process(["-m", "undertold", name, study, *options]), whole_process(["-c", "import pandas"]))
        for _ in range(_RUNS)
    ]
    (ours, peak), (theirs, _) = map(min, zip(*runs, strict=True))
    return Comparison(f"`undertold {name}`, {kind}", "`import pandas`", ours, theirs, 3, True, peak_note(peak))
