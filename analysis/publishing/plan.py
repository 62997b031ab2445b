"""Which tables a published study holds, and the columns that they are made of."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..disclosure.margins import Columns
from ..errors import InputError, MissingPartError, NoAnswerError
from ..study.catalogue import Selection
from ..study.factors import Factor, Where
from ..study.narratives import Narratives
from ..study.published import PERIOD, RARE
from ..study.study import Study
from ..text.cells import UNKNOWN
from ..views.heatmap import MAX_GROUPS
from ..views.overview import groupings
from ..views.trends import Span, span_of

MOST_COLUMNS = 3
_USUAL = ("manner", "sex", "age", "race", "year", "site")
_MOST_IN_SMALL_CELLS = 0.05
"""A usual table that has more of its records in small cells would be mostly holes, and would cost the others cells."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A publication's records and tables."""

    selection: Selection
    factors: dict[str, Factor]
    """The tables' columns, with no empty level and no rare one's name."""
    tables: tuple[Columns, ...]
    """With every table, each that it adds up to. The first is the total."""
    span: Span | None
    """The years of a trend, in the levels of `factors`."""

    def factor(self, name: str) -> Factor:
        """Give a table's column."""
        return self.span.periods if name == PERIOD and self.span else self.factors[name]

    def levels(self, name: str) -> tuple[str, ...]:
        """Give a column's levels as tables have them: the years between the two periods get no cell."""
        return self.factor(name).levels[:: 2 if name == PERIOD else 1]


def usual_tables(study: Study, *, where: Where = ()) -> list[Columns]:
    """Choose a table for each usual column, the first of them by each other, and sex by year.

    Other columns are published only when asked for, since their levels can be anything, such as investigators' names.
    """
    selection, titles = study.part(Narratives).select_enough(where), groupings(study)
    # A lopsided column's few rare records would take its one large level with them, and the total too.
    varied = [name for name in titles if not study.part(Narratives).factors[name].lopsided]
    names = [name for name in _USUAL if name in varied]
    factors = {name: factor for name in names if len((factor := _without_rare(study, selection, name)).levels) > 1}
    names = list(factors)
    pairs = [(names[0], name) for name in names[1:] if name != "site"]
    pairs += [("sex", "year")] * ({"sex", "year"} <= set(names[1:]))

    def is_dense(pair: Columns) -> bool:
        first, second = (factors[name] for name in pair)
        counts = np.bincount((first.codes.astype(int) * len(second.levels) + second.codes)[selection.counted])
        return counts[study.policy.is_small(counts)].sum() <= _MOST_IN_SMALL_CELLS * counts.sum()

    return [*((name,) for name in names), *filter(is_dense, pairs)]


def plan_tables(study: Study, *, tables: Iterable[Sequence[str]] | None, where: Where) -> Plan:
    """Check the tables that were asked for, or take the usual ones."""
    narratives = study.part(Narratives)
    selection, order = narratives.select_enough(where), list(narratives.factors)
    for factor in selection.allowed:
        sizes = np.bincount(factor.codes[narratives.has_narrative], minlength=len(factor.levels))
        if (study.policy.is_small(sizes) & factor.known & selection.allowed[factor]).any():
            raise InputError(
                f"The filter on {factor.title.lower()} has a level with fewer than {study.policy.min_count} records, "
                "which every figure would name. Take it out of the filter."
            )
    asked = [
        {narratives.factors.find(name).name for name in table}
        for table in (usual_tables(study, where=where) if tables is None else tables)
    ]
    factors = {name: _without_rare(study, selection, name) for name in order if any(name in table for table in asked)}
    for name, factor in factors.items():
        if name in (PERIOD, "all") or not 1 < len(factor.levels) <= MAX_GROUPS:
            raise InputError(
                f"{factor.title} can't be a published column: it needs 2 to {MAX_GROUPS} levels among these records, "
                f"and a name other than “{PERIOD}” or “all”."
            )
    if any(len(table) > MOST_COLUMNS for table in asked):
        raise InputError(f"A published table can cross at most {MOST_COLUMNS} columns.")
    sorted_columns = ([name for name in factors if name in table] for table in asked)
    held = {
        (),
        *(part for table in sorted_columns for size in range(MOST_COLUMNS) for part in combinations(table, size + 1)),
    }
    ordered = sorted(held, key=lambda table: (len(table), [order.index(name) for name in table]))
    span = _span(study, where, factors["year"]) if "year" in factors else None
    periods = [
        tuple(PERIOD if name == "year" else name for name in table) for table in ordered if "year" in table and span
    ]
    return Plan(replace(selection, allowed={}), factors, (*ordered, *periods), span)


def leaving_out_rare(study: Study, *, tables: Iterable[Sequence[str]] | None, where: Where) -> Where:
    """Extend a filter to leave out the tables' levels that have too few records to be shown."""
    narratives = study.part(Narratives)
    names = [name for table in (usual_tables(study, where=where) if tables is None else tables) for name in table]
    factors = dict.fromkeys(map(narratives.factors.find, names))
    while True:
        counted = narratives.select_enough(where).counted
        sizes = {factor: np.bincount(factor.codes[counted], minlength=len(factor.levels)) for factor in factors}
        if not (rare := next((factor for factor in factors if study.policy.is_small(sizes[factor]).any()), None)):
            return where
        common = [
            (rare.name, level)
            for level, size in zip(rare.levels, sizes[rare], strict=True)
            if size >= study.policy.min_count
        ]
        if not common:
            raise InputError(f"Every level of {rare.title.lower()} is rare among these records. Leave out its tables.")
        where = (*(pair for pair in where if narratives.factors.find(pair[0]) is not rare), *common)


def _without_rare(study: Study, selection: Selection, name: str) -> Factor:
    """Drop the levels that no record has, and pool those that few have: a rare level's name can point to a person."""
    factor = study.part(Narratives).factors[name]
    sizes = np.bincount(factor.codes[selection.counted], minlength=len(factor.levels))
    rare = study.policy.is_small(sizes) & factor.known
    named = [level for level, size, is_rare in zip(factor.levels, sizes, rare, strict=True) if size and not is_rare]
    levels = sorted([*named, *[RARE] * bool(rare.any())], key=lambda level: level == UNKNOWN)
    places = {level: code for code, level in enumerate(levels)}
    codes = [places.get(RARE if is_rare else level, 0) for level, is_rare in zip(factor.levels, rare, strict=True)]
    return Factor(name, name, tuple(levels), np.array(codes, np.int16).take(factor.codes))


def _span(study: Study, where: Where, year: Factor) -> Span | None:
    with suppress(NoAnswerError, MissingPartError):
        span = span_of(study, where)
        inside = {span.year.levels[code] for code in span.selection.levels_of(span.year)}
        years = np.flatnonzero([level in inside for level in year.levels])
        selection = replace(span.selection, allowed={}).at(year, years)
        # A record outside the span counts as between the periods, which is to say in neither.
        periods = replace(span.periods, codes=np.where(selection.counted, span.periods.codes, 1).astype(np.int16))
        return replace(span, selection=selection, year=year, periods=periods)
    return None
