"""The two forms in which data leaves the library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

SHOWN = "shown"
UNRELIABLE = "unreliable"
WITHHELD = "withheld"


@dataclass(frozen=True)
class Source:
    """Where a result came from. Printed inside its figure and on its exports."""

    name: str
    """The study or file, as its owner calls it; never a path."""
    synthetic: str = ""
    """What is made up, such as "Synthetic data: no real deaths"; empty when all of it is real."""
    policy: str = ""
    """The disclosure rule that applied, as a sentence; empty for public data."""
    selection: str = ""
    """The filters that applied, in words."""


@dataclass(frozen=True, eq=False)
class Released:
    """A table that is safe to show, with the words that go beside it.

    Only `disclosure` makes one, and it holds no withheld value: those cells are null. So whatever is
    worked out from it (a sort order, a colour range, a sentence) is safe as well.
    """

    table: pd.DataFrame
    source: Source
    title: str = ""
    finding: str = ""
    """One plain sentence that says only what the table does."""
    notes: tuple[str, ...] = ()
    """What a reader must know about this result: exclusions, withheld levels, fallbacks."""
    method: str = ""
    """How this was computed, in a paragraph or two of plain text."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What a figure needs beside the table, such as an axis title or a dendrogram of released cells."""

    def derive(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Self:
        """Reshape or extend the table, using nothing but what was released."""
        return replace(self, table=change(self.table))

    def described(
        self,
        *,
        title: str = "",
        finding: str = "",
        notes: tuple[str, ...] = (),
        method: str = "",
        **details: Any,
    ) -> Self:
        """Set the words that go with the table. Notes and details add to those already there."""
        return replace(
            self,
            title=title or self.title,
            finding=finding or self.finding,
            notes=self.notes + notes,
            method=method or self.method,
            details={**self.details, **details},
        )


@dataclass(frozen=True, eq=False)
class RecordLevel:
    """One row a death. As restricted as the source file, and never drawn on a page."""

    table: pd.DataFrame
    source: Source
