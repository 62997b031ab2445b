"""Checking a report twice: against the study as it stood, and as it is now.

Why a figure has changed is found by experiment. From the study as it stood, one thing at a time is brought up to date
(the build, concepts, labels, coding, the policy), and each step that changes the table is a cause.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from ..disclosure.policy import Policy
from ..errors import DamagedError, InputError, NoAnswerError, StudyError
from ..progress import Progress, silent
from ..released import Released
from ..study import concepts, labels
from ..study.builds import read_build
from ..study.coding import log
from ..study.narratives import record_files
from ..study.scenes import names_a_topic
from ..study.study import Study
from ..views.asking import answer, keywords
from ..views.export import plain_rows
from .comparing import Difference, Table, differences
from .files import Opened
from .past import as_of, stricter
from .receipts import Origin, Receipt, origin, release

SAME, REWORDED, DIFFERS, UNCHECKED = "same", "same numbers", "differs", "not checked"
_EDITS = {
    concepts.KIND: "a concept was changed",
    labels.KIND: "a topic was renamed, hidden or shown",
    log.KIND: "the coding was added to or changed",
}
_UNANSWERED = (InputError, NoAnswerError, StudyError)


@dataclass(frozen=True)
class Outcome:
    """One check of one figure."""

    verdict: str
    differences: list[Difference] = field(default_factory=list)
    why: tuple[str, ...] = ()


@dataclass(frozen=True)
class Check:
    """Both checks of a figure."""

    receipt: Receipt
    as_made: Outcome
    now: Outcome
    finding_now: str
    may_quote: bool
    """False if the policy has been tightened, when the report may hold values that are now withheld."""


@dataclass(frozen=True, eq=False)
class _Answer:
    table: Table | None
    finding: str = ""
    problem: str = ""


def check(study: Study, opened: Opened, *, progress: Progress = silent) -> list[Check]:
    """Recompute each figure of a report."""
    receipts = opened.receipts
    if receipts.published != study.published:
        made, given = ("published", "restricted") if receipts.published else ("restricted", "published")
        raise InputError(f"This report was made from a {made} study, and this is a {given} one. Give the {made} one.")
    for receipt in receipts.figures:
        keywords(receipt.asked)
    checker, checks = _Checker(study, receipts.study), []
    for number, receipt in enumerate(receipts.figures, 1):
        progress("Recomputing the figures", (number - 1) / len(receipts.figures))
        checks.append(checker.check(receipt, edited=number in opened.edited))
    return checks


class _Checker:
    """Keeps each state of the study open for all the figures that need it."""

    def __init__(self, study: Study, title: str) -> None:
        # Some findings name the study, whose folder may have been renamed since.
        self.study, self.title, self.latest = study, title, study.workspace.revision()
        self.state = cache(self._state)

    def _state(self, build: str, revision: int, but: tuple[str, ...], policy: Policy) -> Study:
        opened = self.study.build if build == self.study.build.id else read_build(self.study.folder, build)
        return as_of(self.study, revision, but=but, build=opened, policy=policy, title=self.title)

    def check(self, receipt: Receipt, *, edited: bool) -> Check:
        study, reported = self.study, Table(receipt.columns, receipt.rows)
        policy = stricter(study.policy, receipt.policy)
        tightened = (_policy_change(receipt.policy, policy),) * (policy != receipt.policy)
        present = self.state(study.build.id, self.latest, (), study.policy)
        try:
            past = self.state(receipt.build, receipt.revision, (), policy)
        except DamagedError:
            past = None

        then = _ask(past, receipt) if past else _Answer(None, problem=_missing_build(study, receipt))
        as_made = _compare(reported, receipt.finding, then, words_count=receipt.version == release())
        if past and as_made.verdict in (DIFFERS, REWORDED):
            as_made = Outcome(as_made.verdict, as_made.differences, tightened or self._unexplained(receipt, past))

        refitted = origin_of(present, receipt).model != receipt.data.model
        if refitted and names_a_topic(receipt.question):
            now = _Answer(None, problem="the model was refitted, so this topic's number now means another topic")
            causes = list[str]()
        else:
            now, causes = self._bring_up_to_date(receipt, past, then, policy)
        today = _compare(reported, receipt.finding, now, same_topics=not refitted)
        if today.verdict != SAME and now.table:
            inherited = as_made.why if then.table else ()
            today = Outcome(today.verdict, today.differences, (*inherited, *causes) or as_made.why)
        if edited:
            as_made = Outcome(DIFFERS, as_made.differences, ("the file was edited, and no longer matches its receipt",))
        return Check(receipt, as_made, today, now.finding, not tightened)

    def _bring_up_to_date(
        self, receipt: Receipt, past: Study | None, then: _Answer, policy: Policy
    ) -> tuple[_Answer, list[str]]:
        """Give the answer as it is now, and each change to the study that moved it."""
        seen = then if then.table else _Answer(Table(receipt.columns, receipt.rows), receipt.finding)
        last, causes = then, []
        for state, cause in self._steps(receipt, past, policy):
            if (last := _ask(state, receipt)).table:
                assert seen.table
                causes += [cause] * (_compare(seen.table, seen.finding, last).verdict != SAME)
                seen = last
        return last, causes

    def _steps(self, receipt: Receipt, past: Study | None, policy: Policy) -> Iterator[tuple[Study, str]]:
        study, build, revision = self.study, self.study.build.id, receipt.revision
        if study.published:
            # Its tables open under no policy but the one that they were audited for.
            policy = study.policy
        if build != receipt.build:
            yield self.state(build, revision, (), policy), _build_change(receipt, past, study)
        kinds: tuple[str, ...] = ()
        for kind, cause in _EDITS.items():
            if study.workspace.revision(kind) > revision:
                kinds += (kind,)
                yield self.state(build, revision, kinds, policy), cause
        if self.latest > revision:
            yield self.state(build, self.latest, (), policy), "something else that people saved was changed"
        if policy != study.policy:
            yield self.state(build, self.latest, (), study.policy), _policy_change(policy, study.policy)

    def _unexplained(self, receipt: Receipt, past: Study) -> tuple[str, ...]:
        """Give the reasons that there can be for an old build not to give its old numbers."""
        reasons = {
            f"the report was made with Undertold {receipt.version[:20]}, and this is {release()}": receipt.version
            != release(),
            "the study's workspace has lost revisions that the report used": self.latest < receipt.revision,
            "the build's data or model is not the receipt's": origin_of(past, receipt) != receipt.data,
        }
        found = tuple(reason for reason, holds in reasons.items() if holds)
        return found or ("nothing in the study explains it, so the report or the study's files were altered",)


def origin_of(study: Study, receipt: Receipt) -> Origin:
    """Identify what would answer a receipt's question; nothing, if the study lacks its run."""
    try:
        return origin(study, receipt.asked)
    except _UNANSWERED:
        return Origin()


def _ask(study: Study, receipt: Receipt) -> _Answer:
    try:
        result: Released = answer(study, receipt.asked)
    except _UNANSWERED as error:
        return _Answer(None, problem=str(error).rstrip("."))
    return _Answer(Table(list(result.table.columns), plain_rows(result.table)), result.finding)


def _compare(
    before: Table, finding: str, after: _Answer, *, same_topics: bool = True, words_count: bool = False
) -> Outcome:
    """With `words_count`, nothing could have reworded the finding, so other words are another result."""
    if not after.table:
        return Outcome(UNCHECKED, why=(after.problem,))
    found = differences(before, after.table, same_topics=same_topics)
    if not found and finding == after.finding:
        return Outcome(SAME)
    return Outcome(DIFFERS if words_count or any(one.matters for one in found) else REWORDED, found)


def _missing_build(study: Study, receipt: Receipt) -> str:
    why = ", since publishing to a folder replaces the release that was there" * study.published
    return f"the study has no build {receipt.build[:40]}{why}"


def _build_change(receipt: Receipt, past: Study | None, study: Study) -> str:
    then, now, causes = receipt.data, origin_of(study, receipt), []
    if then.records != now.records:
        causes.append(_records_change(past, study))
    if then.model != now.model:
        causes.append("the model was refitted, so its topics are new")
    if study.published and receipt.policy != study.policy:
        causes.append(_policy_change(receipt.policy, study.policy))
    if then.counties != now.counties:
        causes.append("the county data changed")
    return (
        "; ".join(causes) or f"the study was {'published again' if study.published else 'rebuilt with other settings'}"
    )


def _records_change(past: Study | None, study: Study) -> str:
    if past and all("records" in one.build.stages for one in (past, study)):
        before, after = record_files(past), record_files(study)
        then, now = (one.build.stages["records"].facts["records"] for one in (past, study))
        if after[: len(before)] == before and now > then:
            return f"{study.policy.count_in_words(now - then)} records were added"
    return "the records are from other files"


def _policy_change(then: Policy, now: Policy) -> str:
    changes = (f"{name} from {was} to {getattr(now, name)}" for name, was in then if was != getattr(now, name))
    return f"the policy changed ({', '.join(changes)})"
