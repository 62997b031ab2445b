"""What people type into a study, kept as appended revisions in SQLite.

Nothing is ever updated or deleted, so two people editing at once lose nothing and any edit can be undone. Rebuilding
a study never touches it.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .errors import StudyError

_SCHEMA = """
CREATE TABLE IF NOT EXISTS revisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    author TEXT NOT NULL,
    made TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS revisions_by_kind ON revisions (kind, number);
"""


@dataclass(frozen=True)
class Revision:
    """One saved value. A `value` of None removes the entry."""

    number: int
    key: str
    value: Any
    author: str
    made: str
    """When, in UTC and ISO 8601."""


@dataclass(frozen=True)
class Workspace:
    """A study's `workspace.sqlite`: JSON values under a kind, such as "topic label", and a key."""

    path: Path

    def save(self, kind: str, key: str, value: Any, *, author: str = "") -> None:
        """Append a revision; it is on disk when this returns."""
        self.save_all(kind, [(key, value, author)])

    def save_all(self, kind: str, entries: Iterable[tuple[str, Any, str]]) -> None:
        """Append a revision for each (key, value, author), all or none."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [(kind, key, json.dumps(value), author, now) for key, value, author in entries]
        with self._connection(writing=True) as connection:
            connection.executemany(
                "INSERT INTO revisions (kind, key, value, author, made) VALUES (?, ?, ?, ?, ?)", rows
            )

    def current(self, kind: str) -> dict[str, Any]:
        """Give the newest value of each key that has not been removed."""
        rows = self._read("SELECT key, value, max(number) FROM revisions WHERE kind = ? GROUP BY key", kind)
        return {key: json.loads(value) for key, value, _ in rows if value != "null"}

    def history(self, kind: str, *, after: int = 0) -> list[Revision]:
        """List a kind's revisions, oldest first, from the one `after` that number."""
        query = "SELECT number, key, value, author, made FROM revisions WHERE kind = ? AND number > ? ORDER BY number"
        rows = self._read(query, kind, after)
        return [Revision(number, key, json.loads(value), author, made) for number, key, value, author, made in rows]

    def revision(self, prefix: str = "", *, excluding: str | None = None) -> int:
        """Give a number for caches to key on. It rises with each save of a kind that starts with `prefix`."""
        rows = self._read("SELECT kind, max(number) FROM revisions GROUP BY kind")
        watched = (row for row in rows if not (excluding and row[0].startswith(excluding)))
        return max((number for kind, number in watched if kind.startswith(prefix)), default=0)

    def _read(self, query: str, *values: str | int) -> list[Any]:
        if not self.path.exists():
            return []
        with self._connection(writing=False) as connection:
            # The first writer may have made the file and not yet its table.
            ready = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'revisions'").fetchone()
            return connection.execute(query, values).fetchall() if ready else []

    @contextmanager
    def _connection(self, *, writing: bool) -> Iterator[sqlite3.Connection]:
        try:
            if writing and not self.path.exists():
                self.path.touch(mode=0o600)
            # The default rollback journal, unlike WAL, also works on the network drives where studies often live.
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                if writing:
                    connection.executescript(_SCHEMA)
                yield connection
        except (sqlite3.Error, OSError) as error:
            action = "saved to" if writing else "read from"
            reason = error.strerror if isinstance(error, OSError) else error
            raise StudyError(f"Nothing could be {action} the study's {self.path.name}: {reason}.") from None
