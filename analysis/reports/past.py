"""A study as it stood. Builds never change and revisions are only appended, so nothing of the past is lost."""

from dataclasses import dataclass, field
from typing import Any

from ..disclosure.policy import Policy
from ..study.builds import Build
from ..study.study import Study
from ..workspace import Workspace


@dataclass(frozen=True)
class _PastWorkspace(Workspace):
    until: int
    but: tuple[str, ...]

    def _read(self, query: str, *values: str | int) -> list[Any]:
        kinds = ", ".join("?" * len(self.but))
        past = f"WITH revisions AS (SELECT * FROM main.revisions WHERE number <= ? OR kind IN ({kinds}))"
        return super()._read(f"{past} {query}", self.until, *self.but, *values)


@dataclass(frozen=True, eq=False)
class _PastStudy(Study):
    seen: Workspace = field(kw_only=True, repr=False)

    @property
    def workspace(self) -> Workspace:
        return self.seen


def as_of(
    study: Study,
    revision: int,
    *,
    but: tuple[str, ...] = (),
    build: Build | None = None,
    policy: Policy | None = None,
    title: str = "",
) -> Study:
    """Give the study without what people typed after `revision`, `but` for these kinds of entry.

    A `policy` can only add to the owner's: it may come from a receipt, which anyone can write.
    """
    rules = stricter(study.policy, policy or study.policy)
    settings = study.settings.model_copy(update={"policy": rules, "title": title or study.title})
    seen = _PastWorkspace(study.workspace.path, revision, but)
    return _PastStudy(study.folder, settings, build or study.build, seen=seen)


def stricter(one: Policy, other: Policy) -> Policy:
    """Take the higher of each threshold that withholds, and the `other`'s flag, which withholds nothing."""
    floors = {name: max(getattr(one, name), getattr(other, name)) for name in ("min_count", "min_word_records")}
    return other.model_copy(update=floors)
