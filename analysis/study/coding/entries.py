"""What the coding log holds. Field names are the stored format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

PRESENT, ABSENT, UNCLEAR, SKIPPED = "present", "absent", "unclear", "skipped"
VALUES = {PRESENT: "Present", ABSENT: "Absent", UNCLEAR: "Can't tell"}
DISPUTED, UNREAD = "disputed", "unread"

Kind = Literal["practice", "random", "picked", "sample"]
KINDS: dict[Kind, str] = {
    "practice": "Practice",
    "random": "Random batch",
    "picked": "Likely cases",
    "sample": "Sample",
}


@dataclass(frozen=True)
class Sheet:
    """One version of the rules for a code."""

    name: str
    definition: str
    present_when: str = ""
    absent_when: str = ""
    examples: str = ""
    search: Mapping[str, Any] = field(default_factory=dict)
    """The topic, concept or words that suggest the code."""
    words: tuple[str, ...] = ()
    """The search's words when the sheet was saved, which stand in for a topic or concept that has since gone."""
    model: str = ""
    """The topic model of that time."""
    retired: bool = False
    key: str = ""
    version: int = 0
    author: str = ""
    made: str = ""


@dataclass(frozen=True)
class Batch:
    """Records to read, in the order in which coders get them."""

    kind: Kind
    codes: tuple[str, ...]
    records: tuple[str, ...]
    """The source's ids."""
    readers: int
    """How many people code each record; 0 for everyone."""
    chosen: str
    """How the records were chosen, in words."""
    coders: tuple[str, ...] = ()
    """Who may code it; empty for anyone."""
    frame: str = ""
    """For a sample: the saved column of every record's stratum."""
    extends: str = ""
    """For further draws: the sample's first batch."""
    selection: str = ""
    """The filters within which it was drawn, in words."""
    simulated: bool = False
    key: str = ""
    number: int = 0

    @property
    def title(self) -> str:
        """The name by which pages and commands know it."""
        return f"{self.number}. {'More of a sample' if self.extends else KINDS[self.kind]}"


@dataclass(frozen=True)
class Task:
    """One question put to a coder. It travels to the browser and back, so an answer outlives the server's restart."""

    batch: str
    round: int
    record: str
    code: str
    version: int
    """Of the code sheet."""
    text: str
    """A digest of the narrative that was shown."""
    corpus: str
    """A digest of all the study's narratives. While it holds, no text can have changed."""


@dataclass(frozen=True)
class Item:
    """All that has been said of one code on one record in one batch."""

    answers: Mapping[tuple[int, str], str] = field(default_factory=dict)
    """(round, coder) to a value, or `SKIPPED`."""
    decision: str = ""
    decided_by: str = ""
    versions: frozenset[int] = frozenset()
    changed: bool = False
    """Whether some answer was given on a text that has changed since. Such answers are left out."""

    @cached_property
    def standing(self) -> dict[str, str]:
        """Each coder's latest value."""
        return {coder: value for (_, coder), value in sorted(self.answers.items()) if value != SKIPPED}

    @cached_property
    def verdict(self) -> str:
        """The decision, or what every coder says; else `DISPUTED` or `UNREAD`.

        A record that was only skipped, or whose text changed, did not go unread by chance. It counts as unclear.
        """
        values = {self.decision} if self.decision else set(self.standing.values())
        if not values:
            return UNCLEAR if self.answers or self.changed else UNREAD
        return DISPUTED if len(values) > 1 else values.pop()


UNTOUCHED = Item()
