"""What each coder reads next, and saving what they answer.

Nobody is assigned records beforehand: each takes the first that still needs a reader. So people can join, leave or
work at any pace, and the part of a batch that has been read is always the start of its shuffled order.
"""

import time
from dataclasses import asdict, dataclass
from typing import Any

from ...errors import InputError, NoAnswerError
from .entries import DISPUTED, SKIPPED, UNCLEAR, UNTOUCHED, VALUES, Batch, Item, Task
from .log import Log

_HOLD_SECONDS = 600


@dataclass(frozen=True)
class Turn:
    """Where a coder stands in a batch."""

    question: tuple[int, str, str] | None
    """The (round, record, code) to answer next."""
    done: int
    left: int

    @property
    def fraction(self) -> float:
        """How much is done, if nobody else takes any of what is left."""
        return self.done / (self.done + self.left) if self.left else 1.0


def next_turn(log: Log, batch: Batch, coder: str) -> Turn:
    """Find a coder's next question, and keep others from the record while it has all the readers that it needs."""
    with log.lock:
        items, now = log.items(batch), time.monotonic()
        holds = {
            holder: record
            for (key, holder), (record, since) in log.holds.items()
            if key == batch.key and now - since < _HOLD_SECONDS
        }
        mine = holds.pop(coder, None)

        def is_free(round: int, record: str, code: str) -> bool:
            if round > 1 or not batch.readers:
                return True
            readers = {holder for holder, held in holds.items() if held == record}
            return len(readers.union(items.get((record, code), UNTOUCHED).standing)) < batch.readers

        waiting = open_questions(log, batch, coder)
        question = (
            next((one for one in waiting if one[1] == mine and one[0] == waiting[0][0]), None)
            or next((one for one in waiting if is_free(*one)), None)
            # What is left is on someone's screen, and they may have gone home.
            or next(iter(waiting), None)
        )
        log.holds[batch.key, coder] = (question[1] if question else "", now)
    round = question[0] if question else 1
    done = sum((round, coder) in item.answers for item in items.values())
    return Turn(question, done, sum(one[0] == round for one in waiting))


def open_questions(log: Log, batch: Batch, coder: str) -> list[tuple[int, str, str]]:
    """List the (round, record, code) that a coder could answer: any recoding first, then first readings."""
    if batch.coders and coder not in batch.coders:
        return []
    items, rounds, sheets = log.items(batch), log.recodings.get(batch.key, ()), log.sheets
    codes, latest = [code for code in batch.codes if code in sheets], len(rounds) + 1
    again, first = [], []
    for record in filter(log.rows.__contains__, batch.records):
        for code in codes:
            item = items.get((record, code), UNTOUCHED)
            if (1, coder) not in item.answers:
                if not batch.readers or len(item.standing) < batch.readers:
                    first.append((1, record, code))
            elif rounds and (record, code) in rounds[-1] and not item.decision:
                again += [(latest, record, code)] * (coder in item.standing and (latest, coder) not in item.answers)
    return again + first


def answer(log: Log, task: Task, value: str, *, coder: str) -> None:
    """Save an answer, or a correction of the coder's own. It is on disk when this returns."""
    item, rounds = _item(log, task, value, (*VALUES, SKIPPED)), log.recodings.get(task.batch, ())
    reopened = any((task.record, task.code) in pairs for pairs in rounds[task.round - 1 :])
    if item.answers.get((task.round, coder), value) != value and (reopened or item.decision):
        raise InputError("That narrative has been discussed since, so your earlier answer stands as you gave it.")
    log.save([entry("answer", task, value, coder)])


def decide(log: Log, task: Task, value: str, *, author: str) -> None:
    """Adjudicate. The coders' answers stay as they are, so agreement is not flattered."""
    _item(log, task, value, tuple(VALUES))
    log.save([entry("decision", task, value, author)])


def entry(what: str, task: Task, value: str, author: str) -> tuple[str, dict[str, Any], str]:
    """Put an answer or decision in its stored form."""
    fields = asdict(task)
    return f"{what}/{fields.pop('batch')}", fields | {"value": value}, author


def to_settle(log: Log, batch: Batch, viewer: str) -> list[tuple[str, str, Item]]:
    """List the (record, code, item) that coders disagree on or couldn't tell, the undecided first.

    A record that the viewer could yet be asked to code is left out: they would no longer be blind to the others.
    """
    blind = {record for round, record, _ in open_questions(log, batch, viewer) if round == 1}
    items, sheets = log.items(batch), log.sheets
    found = [
        (record, code, item)
        for record in batch.records
        for code in batch.codes
        if (item := items.get((record, code))) and record in log.rows and record not in blind and code in sheets
        if item.decision or (item.answers and item.verdict in (DISPUTED, UNCLEAR))
    ]
    return sorted(found, key=lambda one: bool(one[2].decision))


def open_recoding(log: Log, batch: Batch, *, author: str) -> int:
    """Send every disagreement back to its coders as a new round, and give that round's number."""
    disputed = sorted(pair for pair, item in log.items(batch).items() if item.verdict == DISPUTED)
    if not disputed:
        raise NoAnswerError("There is no disagreement to recode in this batch.")
    round = len(log.recodings.get(batch.key, ())) + 2
    log.save([(f"round/{batch.key}", {"round": round, "items": disputed}, author)])
    return round


def _item(log: Log, task: Task, value: str, allowed: tuple[str, ...]) -> Item:
    batch = log.all_batches.get(task.batch)
    rounds = range(1, len(log.recodings.get(task.batch, ())) + 2)
    if not (batch and task.record in batch.records and task.code in batch.codes and task.round in rounds):
        raise InputError("That question is not in this study's batches, so nothing was saved. Reload the page.")
    if value not in allowed:
        raise InputError(f"An answer is one of: {', '.join(allowed)}.")
    return log.items(batch).get((task.record, task.code), UNTOUCHED)
