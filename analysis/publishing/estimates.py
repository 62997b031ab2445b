"""The adjusted shares and odds ratios that a published study holds.

The audit knows only sums. So an estimate is published only where its counts are, is rounded, and is always adjusted for
length: nobody is told how lengths fall among the cells, which keeps a model's equations from being solved for a count.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from ..disclosure.gate import ODDS_COLUMNS, release_odds
from ..progress import Progress
from ..stats.prevalence import adjust_for_length
from ..study.catalogue import Selection
from ..study.narratives import Narratives
from ..study.published import PERIOD, Cut, question_key
from ..study.study import Study
from ..views.models import Model, estimate
from ..views.prevalence import tally
from ..views.regression import usual_covariates
from .counts import Audited
from .subjects import Subjects

FIGURES = 3
_FEWEST_BANDS = 3
"""With fewer bands of length, a model of several columns would be all but a function of published tables."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Rows under the `question` that `question_key` names."""

    adjusted: pd.DataFrame
    odds: pd.DataFrame
    models: list[tuple[Cut, dict[str, int]]]
    """Each model's filter, and its terms with their reference levels."""


def rounded(values: Any, figures: int = FIGURES) -> np.ndarray:
    """Round to a number of significant figures."""
    values = np.asarray(values, float)
    with np.errstate(all="ignore"):
        scale = 10 ** (figures - 1 - np.floor(np.log10(np.abs(values))))
        return np.where(np.isfinite(scale * values), np.rint(values * scale) / scale, values)


def estimate_all(study: Study, audited: Audited, subjects: Subjects, *, progress: Progress) -> Estimates:
    """Fit whatever can be asked under each filter that the tables allow."""
    plan, cuts = audited.plan, list(_cuts(audited))
    shares, odds, models = [], [], []
    for done, cut in enumerate(cuts):
        progress("Fitting the models", done / len(cuts))
        selection = plan.selection
        for name, code in cut:
            selection = selection.at(plan.factors[name], np.array(code))
        if not selection.counted.any():
            continue
        fixed = set(dict(cut))
        free = [
            name
            for name in (*plan.factors, PERIOD)
            if name not in fixed and frozenset({name, *fixed}) in audited.tables
        ]
        lines = [
            (name, "year")
            for name in free
            if "year" not in {name, *fixed} and frozenset({name, "year", *fixed}) in audited.tables
        ]
        for by in [*((name,) for name in free if name != PERIOD), *lines]:
            shares.append(_adjusted(study, audited, subjects, selection, cut, by))
            if plan.span and by[-1] == "year":
                dated = selection.narrowed(plan.span.selection.counted)
                is_same = np.array_equal(dated.counted, selection.counted) or not dated.counted.any()
                rows = shares[-1] if is_same else _adjusted(study, audited, subjects, dated, cut, by)
                shares.append(rows.assign(question=question_key(cut, [*by, PERIOD])))
        references = {name: level for name in free if (level := _reference(audited, cut, name)) is not None}
        usual = [name for name in usual_covariates(study) if name in references]
        several = len(usual) > 1 and study.part(Narratives).n_bands >= _FEWEST_BANDS
        for names in [*[usual] * several, *([name] for name in references)]:
            models.append((cut, {name: references[name] for name in names}))
            odds.append(_odds(study, audited, subjects, selection, *models[-1]))
    adjusted, ratios = (
        pd.concat(rows or [pd.DataFrame({"question": []})], ignore_index=True) for rows in (shares, odds)
    )
    return Estimates(adjusted, ratios, models)


def _cuts(audited: Audited) -> Iterator[Cut]:
    """Give every filter that leaves a table a column to group by."""
    plan = audited.plan
    tables = [sorted(columns) for columns in plan.tables if PERIOD not in columns]
    for names in dict.fromkeys(
        part for table in tables for size in range(len(table)) for part in combinations(table, size)
    ):
        yield from product(*([(name, code) for code in range(len(plan.levels(name)))] for name in names))


def _cells(audited: Audited, cut: Cut, by: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    return audited.tables[frozenset([*by, *dict(cut)])].cut(cut, by)


def _adjusted(
    study: Study, audited: Audited, subjects: Subjects, selection: Selection, cut: Cut, by: tuple[str, ...]
) -> pd.DataFrame:
    factors, shown = [audited.plan.factors[name] for name in by], _cells(audited, cut, by)[1] >= 0
    fitted = adjust_for_length(tally(study, selection, factors, subjects.presence, by_length=True))
    share, size = (
        np.where(shown, rounded(values), np.nan).ravel() for values in (fitted.shares, fitted.effective_records)
    )
    return pd.DataFrame({"question": question_key(cut, by), "share": share, "size": size})


def _reference(audited: Audited, cut: Cut, name: str) -> int | None:
    """Choose, from published counts alone, the customary level or else the largest; None if the column doesn't vary."""
    factor, (records, mentions) = audited.plan.factor(name), _cells(audited, cut, (name,))
    if np.count_nonzero(records) < 2:
        return None
    if name == PERIOD:
        return 0
    usable = (mentions >= 0).mean(axis=0) * (records > 0) >= 0.25
    return int(np.lexsort([records, usable & factor.customary, usable & factor.known, usable, records != 0])[-1])


def _odds(
    study: Study, audited: Audited, subjects: Subjects, selection: Selection, cut: Cut, references: dict[str, int]
) -> pd.DataFrame:
    plan, terms = audited.plan, tuple(map(audited.plan.factor, references))
    counted = selection.counted & (terms[0].codes != 1) if PERIOD in references else selection.counted
    model = Model(terms, tuple(references.values()), np.flatnonzero(counted)).adjusted_for(
        study.part(Narratives).length
    )
    rows = estimate(model, subjects.presence, study.policy, shown_terms=len(terms))
    no_records, no_events = np.ones((2, len(rows["term"])), bool)
    for name in references:
        own, (records, mentions) = rows["term"] == name, _cells(audited, cut, (name,))
        levels = pd.Index(plan.levels(name)).get_indexer(rows["level"][own])
        no_records[own], no_events[own] = records[levels] < 0, mentions[rows["outcome"][own], levels] < 0
    rows["comparison"] = rows["outcome"] * len(terms) + pd.factorize(rows["term"])[0]
    table = release_odds(
        rows, selection.source, study.policy, within="comparison", audited=(no_records, no_events)
    ).table
    blurred = {name: rounded(table[name], 2 if name == "p" else FIGURES) for name in ODDS_COLUMNS}
    return table.drop(columns="comparison").assign(**blurred, question=question_key(cut, references))
