"""What coders see and say, record by record. All of it is as restricted as the narratives."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ...errors import NoAnswerError
from ...released import RecordLevel
from ...study.coding.entries import SKIPPED, UNREAD, UNTOUCHED, Batch, Task
from ...study.coding.log import Log, open_log, text_digest
from ...study.study import Study
from ..passages import read_narrative


@dataclass(frozen=True)
class Card:
    """A narrative and the question about it. It holds no score, no coded column and nobody's answer."""

    task: Task
    narratives: dict[str, str]


def read_card(log: Log, batch: Batch, round: int, record: str, code: str) -> Card:
    """Fetch a question's text."""
    narratives = read_narrative(log.study, log.rows[record])
    version, text = log.versions[code][-1].version, text_digest(narratives.values())
    return Card(Task(batch.key, round, record, code, version, text, log.corpus), narratives)


def long_table(log: Log, batches: Iterable[Batch], codes: Iterable[str] | None = None) -> pd.DataFrame:
    """Give a row for each answer that still stands: record, coder, code, value, batch, round."""
    batches, sheets = list(batches), log.sheets
    rows = [
        (record, coder, sheets[code].name, value, batch.title, round)
        for code in (sheets if codes is None else codes)
        for batch, record, item in log.items_of(code, batches)
        for (round, coder), value in item.answers.items()
        if value != SKIPPED
    ]
    return pd.DataFrame(rows, columns=["record", "coder", "code", "value", "batch", "round"])


def answers(study: Study) -> RecordLevel:
    """Give every answer outside practice, with the verdict on its record beside it."""
    log = open_log(study)
    batches = [batch for batch in log.batches.values() if batch.kind != "practice"]
    verdicts = [
        (record, sheet.name, batch.title, item.verdict, item.decided_by or None)
        for sheet in log.sheets.values()
        for batch, record, item in log.items_of(sheet.key, batches)
        if item.verdict != UNREAD
    ]
    if (table := long_table(log, batches)).empty:
        raise NoAnswerError("Nobody has coded a narrative in this study yet, outside practice.")
    settled = pd.DataFrame(verdicts, columns=["record", "code", "batch", "verdict", "decided_by"])
    return RecordLevel(table.merge(settled, how="left"), log.source(batches))


def awaiting_readers(log: Log, batch: Batch) -> int:
    """Count the narratives that lack one of the readers that their batch asks for; "everyone" is two at least."""
    items, readers = log.items(batch), batch.readers or 2
    return sum(
        any(len(items.get((record, code), UNTOUCHED).standing) < readers for code in batch.codes if code in log.sheets)
        for record in batch.records
        if record in log.rows
    )
