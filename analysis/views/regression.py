"""Whose narratives mention a subject, other things being equal?"""

import numpy as np

from ..disclosure import gate
from ..disclosure.policy import Policy
from ..released import WITHHELD, Released
from ..study.catalogue import Catalogue, Selection
from ..study.factors import Where
from ..study.published import Published, catalogue
from ..study.study import Study
from ..text.cells import UNKNOWN
from .models import Model, On, odds, specify
from .subjects import Outcome, Subject, find_outcome
from .wording import group_in_words, listed, or_widen, percent, ratio

_USUAL_COVARIATES = ("sex", "manner", "age", "race")
_METHOD = (
    "A logistic regression of whether a record mentions the subject, on the chosen columns{length}. Each odds ratio "
    "compares a level with its reference while the other columns stay the same; the unadjusted one ignores them. "
    "Intervals are 95% Wald intervals. The adjusted share is the model's average prediction if every record had that "
    "level, and percentage points are its difference from the reference's.\n\n"
    "A level needs {least} records that mention the subject and {least} that don't, or its estimate is withheld. "
    "These are associations in what was written down: they are not causes, and not risks of dying. A topic or a "
    "list of words counts even when it is denied, as in “no pills were found”; a concept can leave those out."
)


def usual_covariates(study: Study, *, where: Where = ()) -> tuple[str, ...]:
    """Name the columns that a regression starts with."""
    if study.published:
        return next(iter(held_models(study, where=where)), ())
    factors = {name: factor for name, factor in catalogue(study).factors.items() if len(factor.levels) > 1}
    factors = {name: factor for name, factor in factors.items() if not factor.lopsided} or factors
    few_levels = [name for name, factor in factors.items() if len(factor.levels) <= 15]
    return tuple(name for name in _USUAL_COVARIATES if name in factors) or tuple(few_levels[:2])


def held_models(study: Study, *, where: Where = ()) -> dict[tuple[str, ...], str]:
    """Title the sets of columns that a published study has a regression on under a filter."""
    published = study.part(Published)
    titles = {
        terms: [published.factors[name].title for name in terms] for terms in published.models(published.select(where))
    }
    return {terms: listed([first, *map(str.lower, rest)]) for terms, (first, *rest) in titles.items()}


def reference_levels(study: Study, *, name: str, where: Where) -> list[str]:
    """List the levels of a column that the filters leave, any of which may be its reference."""
    narratives = catalogue(study)
    factor = narratives.factors.find(name)
    selection = narratives.select(where)
    codes = selection.levels_of(factor)
    if isinstance(narratives, Published):
        codes = codes[narratives.counts(selection, [factor], [], adjusted=False).records != 0]
    return [factor.levels[code] for code in codes]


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
    narratives, policy = catalogue(study), study.policy
    selection, outcome = narratives.select_enough(where), find_outcome(study, subject)
    model = specify(study, selection, on, exclude_unknown=exclude_unknown)
    fitted = model.adjusted_for(narratives.length) if adjust_length else model
    released = odds(study, selection, fitted, outcome.mentioned, [outcome.key], every_term=True)
    released = released.derive(lambda table: table.drop(columns="outcome"))

    titles = {term.name: term.title for term in model.terms}
    adjusted_for = [term.title.lower() for term in fitted.terms]
    rows_shown = released.table.to_dict("records")
    return released.described(
        title=f"Odds that a narrative mentions {outcome.phrase}",
        finding=_finding(rows_shown, narratives, outcome.phrase, adjusted_for),
        notes=(
            outcome.definition,
            *_size(study, selection, model, outcome),
            *model.notes,
            *_withheld_notes(rows_shown, titles, policy, where),
        ),
        method=_METHOD.format(
            length=" and the decile of narrative length" if adjust_length else "", least=policy.min_count
        ),
        figure="regression.forest",
        titles=titles,
        adjusted_for=listed(adjusted_for),
    )


def _size(study: Study, selection: Selection, model: Model, outcome: Outcome) -> list[str]:
    narratives, policy = catalogue(study), study.policy
    n, mentions = len(model.records), int(np.count_nonzero(outcome.mentioned.take(model.records)))
    if isinstance(narratives, Published):
        total = narratives.counts(selection, [], [outcome.key], adjusted=False)
        n, mentions = total.records.item(), total.mentions.item()
    counted = f"{policy.count_in_words(n)} {narratives.noun} with a narrative"
    size = f"Of {counted}, {policy.part_in_words(mentions, n)} have a mention."
    return [size] if mentions >= 0 else []


def _finding(rows: list[dict], narratives: Catalogue, phrase: str, adjusted_for: list[str]) -> str:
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


def _withheld_notes(rows: list[dict], titles: dict[str, str], policy: Policy, where: Where) -> list[str]:
    least = policy.min_count
    explanations = {
        gate.AUDITED: "the count is small, or would give away one that is.",
        gate.AUDITED_REFERENCE: "the reference level's count is withheld.",
        gate.FEW_EVENTS: f"a level needs {least} records with a mention and {least} without.",
        gate.FEW_IN_REFERENCE: "the reference level has too few to compare with. Choose another reference.",
        gate.COLLINEAR: "other columns in the model carry the same information, so their effects can't be told apart "
        "(collinearity). Remove one of the overlapping columns.",
        gate.NO_OVERLAP: "together with the other columns, the level predicts the outcome perfectly, so its odds "
        f"ratio has no finite value (separation). Remove a column{or_widen(where)}.",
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
    if any(row["status"] != WITHHELD and np.isnan(row["unadjusted_odds_ratio"]) for row in rows):
        notes.append(
            "One more level's counts and unadjusted ratio are withheld wherever the total would give a lone withheld "
            "count away."
        )
    return notes
