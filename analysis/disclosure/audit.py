"""Auditing a fixed set of tables together, and withholding more until no withheld count can be worked out.

A count can't be worked out if some other set of records, in which it differs, would give every published number. For
each withheld count, linear programming finds such a change in whole records that touches the least valuable cells, and
those are withheld too. A change that has been found stays possible however much more is withheld.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil

import highspy
import numpy as np
import scipy.sparse

from ..progress import Progress, silent
from .margins import Margins
from .policy import Policy

_ZERO = 20
"""How much dearer a zero is to withhold. Readers assume that a withheld count isn't one, so it is poor cover."""
_FREE = 1e-5
_REMEMBERED = 2_000


@dataclass(frozen=True, eq=False)
class Withheld:
    """What may not be published."""

    records: np.ndarray
    """(cells,) bool"""
    mentions: np.ndarray
    """(outcomes, cells) bool"""


def by_rule(policy: Policy, records: np.ndarray, mentions: np.ndarray) -> Withheld:
    """Mark what the policy withholds cell by cell, before any audit. An empty cell is about nobody, so it is shown."""
    return Withheld(policy.is_small(records), policy.hides_share(mentions, records) & (records > 0))


def total_range(mentions: int, records: int, policy: Policy) -> tuple[int, int]:
    """Give the range by which a withheld total of mentions is known: its first two figures, and ten values at least.

    Totals that are small share one range, and so do those that leave few records out.
    """

    def around(count: int) -> tuple[int, int]:
        width = 10 ** max(1, len(str(count)) - 2)
        return count - count % width, count - count % width + width - 1

    least = 10 * ceil(policy.min_count / 10)
    most, (low, high) = around(max(records - least + 1, 0))[0], around(mentions)
    if most <= least:
        return 0, records
    return (0, least - 1) if mentions < least else (most, records) if mentions >= most else (max(low, least), high)


def audit(
    margins: Margins,
    records: np.ndarray,
    mentions: np.ndarray,
    policy: Policy,
    *,
    worth: np.ndarray,
    families: Iterable[Sequence[int]],
    progress: Progress = silent,
) -> Withheld:
    """Withhold by the policy, and then whatever else it takes.

    `records` and (outcomes, parts) `mentions` are counted in the margins' parts. `worth` is what each cell's loss
    costs, from 1 up. Every outcome is in one of the `families`, whose members count overlapping things and so lose the
    same cells. The first cell is the total: a reader is taken to know its records, and each `total_range`.
    """
    totals, counts = margins.sums @ records, mentions @ margins.sums.T
    first, search = by_rule(policy, totals, counts), _Search(margins)
    # A record that is taken away must leave room for every outcome's mentions, unless all records have that outcome.
    partial = mentions[(mentions < records).any(axis=1)]
    spare = records - partial.max(axis=0, initial=0)
    # An empty cell stays empty, and so stays shown.
    room = _Room(-spare, np.where(records > 0, np.inf, 0), *_keeps_its_kind(totals, policy))
    # Where nothing else serves, as in a study of a dozen records, the total does.
    ways = (room.with_total(0, 0), room.of_any_kind().with_total(0, 0), room.of_any_kind())
    no_records = search.protect([ways], first.records, [worth])

    hidden, families = first.mentions | no_records, list(families)
    for done, family in enumerate(families):
        progress("Auditing the tables", done / len(families))
        rooms = [_rooms(records, mentions[member], totals, counts[member], policy) for member in family]
        costs = [worth * np.where((counts[member] == 0) | (counts[member] == totals), _ZERO, 1) for member in family]
        needed = hidden[list(family)].any(axis=0)
        patterns = [search.protect(rooms, needed, costs)]
        if patterns[0][0] and not needed[0]:
            # A total that goes in the end is cover for much else, so it may be cheaper to give it up first.
            total_first = search.protect(rooms, np.arange(len(needed)) == 0, costs)
            patterns.append(search.protect(rooms, needed | total_first, costs))
        hidden[list(family)] = min(patterns, key=lambda pattern: worth @ pattern)
    return Withheld(no_records, hidden)


@dataclass(frozen=True, eq=False)
class _Room:
    """How far each part, and each cell, may be changed."""

    parts_down: np.ndarray
    parts_up: np.ndarray
    cells_down: np.ndarray
    cells_up: np.ndarray

    def of_any_kind(self) -> "_Room":
        """Let counts cross the policy's threshold."""
        free = np.full(len(self.cells_up), np.inf)
        return _Room(self.parts_down, self.parts_up, -free, free)

    def with_total(self, down: float, up: float) -> "_Room":
        """Limit the change in the first cell."""
        cells_down, cells_up = self.cells_down.astype(float), self.cells_up.astype(float)
        cells_down[0], cells_up[0] = max(cells_down[0], down), min(cells_up[0], up)
        return replace(self, cells_down=cells_down, cells_up=cells_up)


def _keeps_its_kind(counts: np.ndarray, policy: Policy) -> tuple[np.ndarray, np.ndarray]:
    """Keep a small count small and a large one large, for a reader who guesses which of the withheld is which."""
    small = policy.is_small(counts)
    least = np.where(small, 1, np.minimum(counts, policy.min_count))
    return least - counts, np.where(small, policy.min_count - 1, np.inf) - counts


def _rooms(
    records: np.ndarray, mentions: np.ndarray, totals: np.ndarray, counts: np.ndarray, policy: Policy
) -> list[_Room]:
    """Give an outcome's room, and then a wider one for a count that can't change within it."""
    (down, up), (rest_down, rest_up) = _keeps_its_kind(counts, policy), _keeps_its_kind(totals - counts, policy)
    # Over a small denominator, every count is withheld alike.
    few = totals < policy.min_count
    down, up = np.where(few, -np.inf, np.maximum(down, -rest_up)), np.where(few, np.inf, np.minimum(up, -rest_down))
    room, known = _Room(-mentions, records - mentions, down, up), total_range(counts[0], totals[0], policy)
    return [one.with_total(*np.subtract(known, counts[0])) for one in (room, room.of_any_kind())]


class _Search:
    """Finds changes, and remembers them: most of one outcome's serve the next."""

    def __init__(self, margins: Margins) -> None:
        sums, links = margins.sums, margins.links
        self._sums = sums
        self._parts, self._cells = (np.zeros((0, size), np.int16) for size in sums.shape[::-1])
        each = scipy.sparse.eye_array(sums.shape[0])
        # The variables are each part's change, then each cell's rise, then its fall.
        rows = scipy.sparse.block_array([[sums, -each, each], [links, None, None]], format="csr").astype(float)
        # One solver starts each search from the last, which is ten times faster than scipy's fresh one each time.
        self._solver, self._all = highspy.Highs(), np.arange(rows.shape[1], dtype=np.int32)
        self._solver.silent()
        none, balanced = np.zeros(rows.shape[1]), np.zeros(rows.shape[0])
        self._solver.addVars(len(none), none, none)
        self._solver.addRows(len(balanced), balanced, balanced, rows.nnz, rows.indptr, rows.indices, rows.data)

    def protect(self, rooms: Sequence[Sequence[_Room]], hidden: np.ndarray, costs: Sequence[np.ndarray]) -> np.ndarray:
        """Extend `hidden` until, in one of each outcome's rooms, every hidden cell can change unseen."""
        hidden, movable = hidden.copy(), np.zeros((len(rooms), len(hidden)), bool)
        while (hidden & ~movable).any():
            for room, cost, moved in zip(rooms, costs, movable, strict=True):
                moved |= self._recall(room[0], hidden)
                while len(pinned := np.flatnonzero(hidden & ~moved)):
                    changed = self._cheapest(room, int(pinned[cost[pinned].argmin()]), np.where(hidden, _FREE, cost))
                    more = (changed & ~hidden).any()
                    hidden |= changed
                    moved |= changed | (more and self._recall(room[0], hidden))
        return hidden

    def _recall(self, room: _Room, hidden: np.ndarray) -> np.ndarray:
        """Mark the cells of the known changes that fit the room and touch only hidden cells."""
        unseen = ~self._cells[:, ~hidden].any(axis=1)
        parts, cells = (np.concatenate([known[unseen], -known[unseen]]) for known in (self._parts, self._cells))
        fits = ((parts >= room.parts_down) & (parts <= room.parts_up)).all(axis=1)
        fits &= ((cells >= room.cells_down) & (cells <= room.cells_up)).all(axis=1)
        return np.count_nonzero(cells[fits], axis=0) > 0

    def _cheapest(self, rooms: Sequence[_Room], cell: int, cost: np.ndarray) -> np.ndarray:
        """Mark the cells of the cheapest change that moves `cell` by one."""
        for allowed in rooms:
            best = None
            for step in (1, -1):
                if (best is None or best[0] >= 1) and (found := self._solve(allowed, cell, step, cost)):
                    best = found if best is None or found[0] < best[0] - 0.5 else best
            if best:
                parts, cells = best[1], (self._sums @ best[1]).astype(np.int16)
                self._parts = np.vstack([parts, self._parts[:_REMEMBERED]])
                self._cells = np.vstack([cells, self._cells[:_REMEMBERED]])
                return cells != 0
        raise AssertionError("Any count can rise or fall once its totals do")

    def _solve(self, room: _Room, cell: int, step: int, cost: np.ndarray) -> tuple[float, np.ndarray] | None:
        parts, cells = len(room.parts_up), len(cost)
        low = np.concatenate([room.parts_down, np.zeros(2 * cells)])
        high = np.concatenate([room.parts_up, room.cells_up, -room.cells_down])
        wanted, opposite = (parts + cell + cells * side for side in (step < 0, step > 0))
        if high[wanted] < 1:
            return None
        low[wanted], high[opposite] = 1, 0
        solver, each = self._solver, (len(self._all), self._all)
        solver.changeColsCost(*each, np.concatenate([np.zeros(parts), cost, cost]))
        solver.changeColsBounds(*each, low, high)
        change = self._run()
        if change is not None and not np.allclose(change, np.rint(change)):
            solver.changeColsIntegrality(*each, np.ones(len(low), np.uint8))
            change = self._run()
            solver.changeColsIntegrality(*each, np.zeros(len(low), np.uint8))
        if change is None:
            return None
        change = np.rint(change[:parts]).astype(np.int16)
        return float(cost @ np.abs(self._sums @ change)), change

    def _run(self) -> np.ndarray | None:
        self._solver.run()
        solved = self._solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return np.array(self._solver.getSolution().col_value) if solved else None
