"""A plan's tables, counted and audited."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from math import prod

import numpy as np
import pandas as pd

from ..disclosure.audit import audit, by_rule, total_range
from ..disclosure.gate import masked_counts
from ..disclosure.margins import Columns, Pooled, margins_of
from ..progress import Progress
from ..study.published import PERIOD, RARE, Table, split_tables
from ..study.study import Study
from ..views.prevalence import tally
from .plan import Plan
from .subjects import Subjects

_WORTH = {0: 1.0, 1: 30.0}
"""How much more a cell matters in a table of one column than in the total or a table of more."""


@dataclass(frozen=True, eq=False)
class Audited:
    """Every table's cells in turn, with -1 for what is withheld. No withheld value gets past this."""

    plan: Plan
    records: np.ndarray
    """(cells,)"""
    mentions: np.ndarray
    """(subjects, cells)"""
    ranges: list[tuple[int, int] | None]
    """Where a subject's total is withheld, the range that it is in."""
    by_rule: list[int]
    """How many of each table's withheld cells the policy would have withheld with no audit."""

    @cached_property
    def tables(self) -> dict[frozenset[str], Table]:
        """Each table, by its columns."""
        shapes = {columns: [len(self.plan.levels(name)) for name in columns] for columns in self.plan.tables}
        return split_tables(shapes, self.records, self.mentions)

    def rows(self, subjects: Subjects) -> pd.DataFrame:
        """Give a row for each subject and cell."""
        cells = [
            (" by ".join(columns), name) for columns in self.plan.tables for name in cell_names(self.plan, columns)
        ]
        keys = [str(subject["key"]) for subject in subjects.described]
        named = pd.DataFrame([(key, *cell) for key in keys for cell in cells], columns=["subject", "table", "cell"])
        records, mentions = np.tile(self.records, len(keys)), self.mentions.ravel()
        return named.assign(records=masked_counts(records, records < 0), mentions=masked_counts(mentions, mentions < 0))


def cell_ranges(plan: Plan) -> list[slice]:
    """Give each table's place among all the cells."""
    ends = list(accumulate(prod(len(plan.levels(name)) for name in columns) for columns in plan.tables))
    return list(map(slice, [0, *ends], ends))


def cell_names(plan: Plan, columns: Columns) -> list[str]:
    """Name a table's cells by their levels."""
    return [" | ".join(levels) or "All" for levels in product(*map(plan.levels, columns))]


def count_and_audit(study: Study, plan: Plan, subjects: Subjects, *, progress: Progress) -> Audited:
    """Count every cell, and blank what the policy and then the audit withhold."""
    sizes = {name: len(factor.levels) for name, factor in plan.factors.items()}
    margins = margins_of(plan.tables, sizes, {PERIOD: _periods(plan)} if plan.span else {})
    blocks = [
        tally(study, plan.selection, [plan.factors[name] for name in block], subjects.presence, by_length=False)
        for block in margins.blocks
    ]
    parts = np.concatenate([block.records.ravel() for block in blocks])
    mentioned = np.hstack([block.mentions[..., 0] for block in blocks])
    records, mentions = margins.sums @ parts, mentioned @ margins.sums.T
    worth = 1 + np.sqrt(records) * np.concatenate([_interest(plan, columns) for columns in plan.tables])
    withheld = audit(
        margins, parts, mentioned, study.policy, worth=worth, families=subjects.families, progress=progress
    )
    ruled = by_rule(study.policy, records, mentions).mentions
    return Audited(
        plan,
        np.where(withheld.records, -1, records),
        np.where(withheld.mentions, -1, mentions),
        [
            total_range(int(total), int(records[0]), study.policy) if hidden and not withheld.records[0] else None
            for total, hidden in zip(mentions[:, 0], withheld.mentions[:, 0], strict=True)
        ],
        [int(ruled[:, cells].sum()) for cells in cell_ranges(plan)],
    )


def _periods(plan: Plan) -> Pooled:
    year, periods = plan.factor("year"), plan.factor(PERIOD)
    pools = np.full(len(year.levels), -1)
    for pool, code in enumerate((0, 2)):
        pools[np.unique(year.codes[periods.codes == code])] = pool
    return Pooled(year.name, pools)


def _interest(plan: Plan, columns: Columns) -> np.ndarray:
    """Weigh a table's cells: readers miss a reference level most, and an unknown or pooled one least."""
    weights = np.array(_WORTH.get(len(columns), 1.0))
    for name in columns:
        factor = plan.factor(name)
        own = np.where(factor.known & (np.array(factor.levels) != RARE), 1 + 3 * factor.customary, 0.1)
        weights = np.multiply.outer(weights, np.ones(2) if name == PERIOD else own)
    return weights.ravel()
