"""Who read or exported a study's records: a line of JSON each time, only ever appended, with no text or id."""

import getpass
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from pathlib import Path

from ..errors import StudyError
from .files import digest_of
from .home import home
from .study import Study

LOG = "access.jsonl"


@dataclass(frozen=True)
class Access:
    """One reading or export."""

    time: str
    """In UTC and ISO 8601."""
    who: str
    through: str
    action: str
    detail: str
    build: str


def account() -> str:
    """Name the operating system's user that this process runs as."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


def note(study: Study, action: str, detail: str = "", *, who: str = "", through: str = "command or Python") -> None:
    """Log an access before it happens. If that can't be done, the error stops the access."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    line = json.dumps(asdict(Access(now, who or account(), through, action, detail, study.build.id))).encode() + b"\n"
    for path in _places(study):
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            return _append(path, line)
    raise StudyError(f"Records stay closed, since the study's {LOG} can't be written. Check its permissions and disk.")


def read_log(study: Study) -> tuple[list[Access], int]:
    """Give every access, oldest first, and the number of lines that are damaged."""
    found, damaged = [], 0
    for line in _lines(study):
        try:
            entry = json.loads(line)
            found.append(Access(*(str(entry[field.name]) for field in fields(Access))))
        except (ValueError, LookupError, TypeError):
            damaged += 1
    return sorted(found, key=lambda access: access.time), damaged


def _places(study: Study) -> tuple[Path, Path]:
    """Give the study's log, and the user's own for a study that they can only read."""
    return study.folder / LOG, home() / "access" / f"{digest_of(str(study.folder))[:16]}.jsonl"


def _append(path: Path, line: bytes) -> None:
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if file.tell():
            # A line that a full disk cut short must not take this one with it.
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line
        file.write(line)


def _lines(study: Study) -> Iterator[bytes]:
    for path in filter(Path.exists, _places(study)):
        try:
            yield from filter(None, path.read_bytes().splitlines())
        except OSError as error:
            raise StudyError(f"The study's {LOG} can't be read: {error.strerror}.") from None
