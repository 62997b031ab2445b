"""Whose narratives mention a subject, other things being equal?"""

from dataclasses import dataclass

import numpy as np

from ..disclosure import gate
from ..disclosure.policy import Policy
from ..errors import InputError, NoAnswerError
from ..released import WITHHELD, Released
from ..stats.logit import Design, collapse, fit_logit
from ..stats.odds import LevelCounts, count_levels, odds_table
from ..study.factors import Factor, Where
from ..study.narratives import Narratives, Selection
from ..study.study import Study
from ..text.cells import UNKNOWN
from .prevalence import missing_note
from .subjects import Subject, find_outcome
from .wording import group_in_words, listed, percent, ratio

On = tuple[tuple[str, str | None], ...]
"""(column, reference level) pairs; None leaves the reference to `default_reference`."""

MAX_LEVELS = 400
_USUAL_COVARIATES = ("sex", "manner", "age", "race")
_METHOD = (
    "A logistic regression of whether a record mentions the subject, on the chosen columns{length}. Each odds ratio "
    "compares a level with its reference while the other columns stay the same; the unadjusted one ignores them. "
    "Intervals are 95% Wald intervals. The adjusted share is the model's average prediction if every record had that "
    "level, and percentage points are its difference from the reference's.\n\n"
    "A level needs {least} records that mention the subject and {least} that don't, or its estimate is withheld. "
    "These are associations in what was written down: they are not causes, and not risks of dying. A mention counts "
    "even when it is negated, as in “no pills were found”."
)


@dataclass(frozen=True, eq=False)
class Covariates:
    """The terms of a regression and the records that it is fitted on."""

    factors: list[Factor]
    asked_references: list[int | None]
    records: np.ndarray
    notes: tuple[str, ...]


def usual_covariates(study: Study) -> tuple[str, ...]:
    """Name the columns that a regression starts with."""
    factors = {name: factor for name, factor in study.part(Narratives).factors.items() if len(factor.levels) > 1}
    few_levels = [name for name, factor in factors.items() if len(factor.levels) <= 15]
    return tuple(name for name in _USUAL_COVARIATES if name in factors) or tuple(few_levels[:2])


def reference_levels(study: Study, *, name: str, where: Where) -> list[str]:
    """List the levels of a column that the filters leave, any of which may be its reference."""
    narratives = study.part(Narratives)
    factor = narratives.factors.find(name)
    return [factor.levels[code] for code in narratives.select(where).levels_of(factor)]


def regression(
    study: Study,
    *,
    subject: Subject,
    on: On,
    where: Where = (),
    adjust_length: bool = True,
    exclude_unknown: bool = False,
) -> Released:
    """Give a row for each level of each column in `on`, the reference included."""
    narratives, policy = study.part(Narratives), study.policy
    selection, outcome = narratives.select(where), find_outcome(study, subject)
    covariates = choose_covariates(study, selection, on, exclude_unknown=exclude_unknown)
    factors, records = covariates.factors, covariates.records
    codes = [factor.codes.take(records) for factor in factors] + [narratives.bands.take(records)] * adjust_length
    sizes = [len(factor.levels) for factor in factors] + [narratives.n_bands] * adjust_length
    patterns, places = collapse(codes, sizes)
    totals = np.bincount(places)
    events = np.bincount(places[outcome.mentioned.take(records)], minlength=len(totals))[None]
    counts = [count_levels(patterns[:, term], totals, events, size) for term, size in enumerate(sizes)]
    references = [
        default_reference(factor, count, policy) if asked is None else asked
        for factor, asked, count in zip(factors, covariates.asked_references, counts, strict=False)
    ] + [int(counts[-1].records.argmax())] * adjust_length

    design = Design(patterns, totals, sizes, references)
    fit, collinear = fit_logit(design, events), design.collinear()
    columns: dict[str, list[np.ndarray]] = {}
    for term, factor in enumerate(factors):
        rows = {
            "term": np.full(sizes[term], factor.name, object),
            "level": np.array(factor.levels, object),
            **{name: values[0] for name, values in odds_table(fit, term, counts[term]).items()},
            "collinear": collinear[design.columns[term]] & (design.columns[term] > 0),
        }
        for name, values in rows.items():
            columns.setdefault(name, []).append(values[counts[term].records > 0])
    table = {name: np.concatenate(parts) for name, parts in columns.items()}
    released = gate.release_odds(table, selection.source, policy, within="term")

    titles, n, mentions = {factor.name: factor.title for factor in factors}, len(records), int(events.sum())
    adjusted_for = [*(title.lower() for title in titles.values()), *["narrative length"] * adjust_length]
    size = f"Of {policy.count_in_words(n)} {narratives.noun}, {policy.part_in_words(mentions, n)} have a mention."
    rows_shown = released.table.to_dict("records")
    return released.described(
        title=f"Odds that a narrative mentions {outcome.phrase}",
        finding=_finding(rows_shown, narratives, outcome.phrase, adjusted_for),
        notes=(
            outcome.definition,
            *([size] if n >= policy.min_count else []),
            *missing_note(study, selection),
            *covariates.notes,
            *_withheld_notes(rows_shown, titles, policy),
        ),
        method=_METHOD.format(length=" and the decile of narrative length" * adjust_length, least=policy.min_count),
        figure="regression.forest",
        titles=titles,
        adjusted_for=listed(adjusted_for),
    )


def choose_covariates(study: Study, selection: Selection, on: On, *, exclude_unknown: bool) -> Covariates:
    """Check the columns and reference levels against the records that are left to fit."""
    narratives = study.part(Narratives)
    asked = {narratives.factors.find(name): reference for name, reference in on}
    if not asked or len(asked) < len(on):
        raise InputError("Choose at least one column to compare by, and each column only once.")
    if (levels := sum(len(selection.levels_of(factor)) for factor in asked)) > MAX_LEVELS:
        raise InputError(f"These columns have {levels:,} levels and a regression takes {MAX_LEVELS}. Choose fewer.")

    kept, notes = selection.counted.copy(), []
    for factor in asked if exclude_unknown else ():
        kept &= factor.known.take(factor.codes)
    if unknown := int(np.count_nonzero(selection.counted) - np.count_nonzero(kept)):
        notes.append(f"Left out: {study.policy.count_in_words(unknown)} {narratives.noun} with an unknown value.")
    records = np.flatnonzero(kept)

    factors, references = [], []
    for factor, reference in asked.items():
        codes, code = factor.codes.take(records), None if reference is None else factor.code(reference)
        if not len(codes) or codes.min() == codes.max():
            notes.append(f"{factor.title} is left out of the model, because it doesn't vary among these records.")
        elif code is not None and not (codes == code).any():
            raise InputError(f"None of these records has {factor.name} = {reference!r}. Choose another reference.")
        else:
            factors.append(factor)
            references.append(code)
    if not factors:
        raise NoAnswerError("None of the chosen columns varies among these records. Choose another, or widen a filter.")
    return Covariates(factors, references, records, tuple(notes))


def default_reference(factor: Factor, counts: LevelCounts, policy: Policy) -> int:
    """Choose the largest known level that has enough events; suicide, as in the paper, and men come first."""
    usable = policy.supports_odds(counts.events, counts.records).all(axis=0)
    customary = [level.casefold().startswith(("suicide", "male")) for level in factor.levels]
    return int(np.lexsort([counts.records, usable & customary, usable & factor.known, usable])[-1])


def _finding(rows: list[dict], narratives: Narratives, phrase: str, adjusted_for: list[str]) -> str:
    """Describe the clearest contrast of the first column that has one."""
    estimated = [row for row in rows if row["status"] != WITHHELD and not row["reference"]]
    if not estimated:
        return f"No odds ratio can be shown for {phrase} among these records; the notes below say why."
    first = [row for row in estimated if row["term"] == estimated[0]["term"]]
    row = min(first, key=lambda row: (row["level"] == UNKNOWN, row["status"] != "shown", row["p"]))
    reference = next(other for other in rows if other["term"] == row["term"] and other["reference"])
    factor = narratives.factors[row["term"]]
    group, against = (group_in_words(factor, one["level"], narratives.noun) for one in (row, reference))
    others = [name for name in adjusted_for if name != factor.title.lower()]
    clear = row["low"] > 1 or row["high"] < 1
    return (
        f"The odds that a narrative mentions {phrase} are {ratio(row['odds_ratio'])} times as high for {group} as for "
        f"{against} (95% interval {ratio(row['low'])} to {ratio(row['high'])}"
        f"{'' if clear else ', which includes no difference'}): {percent(row['adjusted_share'])} against "
        f"{percent(reference['adjusted_share'])}{f', adjusted for {listed(others)}' if others else ''}."
    )


def _withheld_notes(rows: list[dict], titles: dict[str, str], policy: Policy) -> list[str]:
    least = policy.min_count
    explanations = {
        gate.FEW_EVENTS: f"a level needs {least} records with a mention and {least} without.",
        gate.FEW_IN_REFERENCE: "the reference level has too few to compare with. Choose another reference.",
        gate.COLLINEAR: "other columns in the model carry the same information, so their effects can't be told apart "
        "(collinearity). Remove one of the overlapping columns.",
        gate.NO_OVERLAP: "together with the other columns, the level predicts the outcome perfectly, so its odds "
        "ratio has no finite value (separation). Remove a column, or widen the filters.",
    }
    notes = []
    for reason, explanation in explanations.items():
        levels: dict[str, list[str]] = {}
        for row in rows:
            if row["reason"] == reason:
                levels.setdefault(titles[row["term"]], []).append(row["level"])
        named = [
            f"{title} ({'; '.join(few) if len(few) <= 6 else f'{len(few)} levels'})" for title, few in levels.items()
        ]
        if named:
            notes.append(f"Withheld for {listed(named)}: {explanation}")
    return notes
