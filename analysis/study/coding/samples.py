"""A random sample with its reviews. Only answers given in the sample's own batches ever get here."""

from dataclasses import dataclass

import numpy as np

from ...coding.estimate import Reviews, tally_reviews
from ...coding.sampling import OUTSIDE, STRATA
from .columns import read_column
from .entries import ABSENT, PRESENT, UNREAD, Batch, Item
from .log import Log


@dataclass(frozen=True, eq=False)
class Sample:
    """Records are named by their rows in this build."""

    batches: list[Batch]
    strata: np.ndarray
    """(records,) each record's stratum, or `OUTSIDE`."""
    items: dict[int, Item]
    added: int
    """Records that joined the study after the draw, for which the sample can't speak."""
    lost: int
    """Drawn records that have left it."""

    @property
    def drawn(self) -> np.ndarray:
        """Every drawn record, read or not."""
        return np.array(list(self.items), np.int64)

    def tally(self, groups: np.ndarray | None = None, n_groups: int = 1) -> list[Reviews]:
        """Count the reviews within each group. `groups` has each record's, or -1 to leave it out."""
        groups = np.zeros(len(self.strata), np.int64) if groups is None else groups.astype(np.int64)
        cells = np.where((groups >= 0) & (self.strata != OUTSIDE), groups * len(STRATA) + self.strata, -1)
        drawn, verdicts = self.drawn, np.array([item.verdict for item in self.items.values()], str)
        unsettled = ~np.isin(verdicts, [PRESENT, ABSENT, UNREAD])
        found = (drawn[verdicts != UNREAD], drawn[verdicts == PRESENT], drawn[unsettled])
        return tally_reviews(cells, *found, shape=(n_groups, len(STRATA)))


def samples_of(log: Log, code: str) -> list[Batch]:
    """List the first batch of each of a code's samples, newest first."""
    return [batch for batch in reversed(log.batches.values()) if batch.frame and code in batch.codes]


def read_sample(log: Log, first: Batch) -> Sample:
    """Gather a sample from its first batch and any further draws."""
    batches = [batch for batch in log.batches.values() if first.key in (batch.key, batch.extends)]
    saved, has_narrative = read_column(log, first.frame), log.narratives.has_narrative
    strata = np.where(has_narrative & ~np.isnan(saved), saved, OUTSIDE).astype(np.int8)
    # Without filters, a record outside the frame had no narrative at the time. If it has one now, it is new.
    new = np.isnan(saved) if first.selection else strata == OUTSIDE
    items = _first_items(log, first.codes[0], batches)
    drawn = len({record for batch in batches for record in batch.records})
    return Sample(batches, strata, items, int(np.count_nonzero(new & has_narrative)), drawn - len(items))


def read_random_batches(log: Log, code: str) -> Sample:
    """Treat a code's simple random batches as a sample with one stratum."""
    batches = [batch for batch in log.batches.values() if batch.kind == "random" and code in batch.codes]
    strata = np.where(log.narratives.has_narrative, 0, OUTSIDE).astype(np.int8)
    return Sample(batches, strata, _first_items(log, code, batches), 0, 0)


def _first_items(log: Log, code: str, batches: list[Batch]) -> dict[int, Item]:
    """A record that was drawn twice counts once, where it was first read."""
    items: dict[int, Item] = {}
    for _, record, item in log.items_of(code, batches):
        if log.rows[record] not in items or items[log.rows[record]].verdict == UNREAD:
            items[log.rows[record]] = item
    return items
