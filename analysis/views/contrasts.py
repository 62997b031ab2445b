"""Which topics differ between two groups, and is a difference only in the paperwork?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..disclosure.gate import release_odds
from ..errors import InputError, NoAnswerError
from ..released import WITHHELD, Released
from ..stats.discovery import benjamini_hochberg
from ..study.catalogue import Selection
from ..study.factors import Where
from ..study.narratives import Narratives
from ..study.published import Published, catalogue
from ..study.study import Study
from .models import Model, On, estimate, odds, specify, stacked
from .subjects import Subject, all_outcomes, find_outcome, in_brief
from .wording import group_in_words, listed, or_widen, ratio

FALSE_DISCOVERIES = 0.05
EVERY_TOPIC_METHOD = (
    "Each topic and concept has its own logistic regression. With so many tests some would look different by chance, "
    "so q is each p adjusted by Benjamini and Hochberg's method: of the differences with q under 0.05, about one in "
    "twenty is expected to be false. Topics that are folded away, and those with too few records on either side, are "
    "not tested."
)
_PAPERWORK_METHOD = (
    "The same odds ratio is estimated again and again, each time adjusting for one more thing. Narrative length is in "
    "deciles. Missing narratives is which of a record's reports exist, since a group that more often lacks one will "
    "seem to mention less of what that report covers. Site is who wrote the reports. A difference that shrinks to "
    "nothing may be in how deaths were written up; one that holds is not explained by these. Length can itself follow "
    "from the subject, as when listing several drugs lengthens a cause of death, and then adjusting for it goes too "
    "far."
)


def differences(
    study: Study,
    *,
    on: On,
    level: str | None = None,
    where: Where = (),
    adjust_length: bool = True,
    exclude_unknown: bool = False,
) -> Released:
    """Compare `level` of the first column in `on` with its reference, for every topic and concept."""
    narratives = catalogue(study)
    selection = narratives.select(where)
    model, code = _contrast(study, selection, on, level, exclude_unknown)
    model = model.adjusted_for(narratives.length) if adjust_length else model
    factor, result = model.terms[0], compare_everything(study, selection, model, code)
    group, against = (
        group_in_words(factor, name, narratives.noun) for name in (factor.levels[code], result.details["against"])
    )
    table, others = result.table, [term.title.lower() for term in model.terms[1:]]
    found = table[table["differs"]]
    finding = (
        f"None of the {table['q'].notna().sum()} topics and concepts tested differs clearly between {group} and "
        f"{against}"
    )
    if len(found):
        more, fewer = found[found["odds_ratio"] > 1], found[found["odds_ratio"] < 1]
        finding = (
            f"Of {table['q'].notna().sum()} topics and concepts tested, {_counted(more, 'commoner')} and "
            f"{_counted(fewer, 'rarer')} for {group} than for {against}"
        )
    return result.described(
        title=f"What narratives mention for {group}, against {against}",
        finding=f"{finding}{f', adjusted for {listed(others)}' if others else ''}.",
        method=EVERY_TOPIC_METHOD,
        figure="contrasts.volcano",
        level=factor.levels[code],
    )


def compare_everything(study: Study, selection: Selection, model: Model, code: int) -> Released:
    """Give a row for each topic and concept that isn't folded away: level `code` of the first term, and its `q`."""
    outcomes = all_outcomes(study)
    places = np.flatnonzero(~outcomes.hidden)
    if not len(places):
        raise NoAnswerError("Every topic is folded away. Show one on the Topic atlas page.")
    presence = replace(outcomes.presence, bits=outcomes.presence.bits.take(places, axis=1))
    released = odds(study, selection, model, presence, [outcomes.keys[place] for place in places])
    references = released.table[released.table["reference"]]

    def arrange(table: pd.DataFrame) -> pd.DataFrame:
        chosen = table[table["level"] == model.terms[0].levels[code]].drop(columns=["outcome", "reference"])
        named = pd.DataFrame(
            {"topic": [str(outcomes.keys[p]) for p in places], "label": [outcomes.labels[p] for p in places]}
        )
        q = benjamini_hochberg(chosen["p"].to_numpy())
        joined = pd.concat([named, chosen.reset_index(drop=True)], axis=1).assign(
            reference_share=references["adjusted_share"].to_numpy(),
            q=q,
            differs=q < FALSE_DISCOVERIES,
            words=[in_brief(outcomes.words[place]) for place in places],
        )
        return joined.sort_values("p", kind="stable", ignore_index=True)

    result = released.derive(arrange)
    untested = int((result.table["status"] == WITHHELD).sum())
    if untested == len(places):
        advice = f"Compare larger groups{or_widen(selection.allowed)}."
        raise NoAnswerError(f"No topic has enough records on both sides to be tested. {advice}")
    notes = (
        (f"Not tested: {untested} of the topics and concepts, for a withheld or small count, or no finite estimate.",)
        if untested
        else ()
    )
    return result.described(notes=(*model.notes, *notes), against=references["level"].iloc[0])


def paperwork(
    study: Study,
    *,
    subject: Subject,
    on: On,
    level: str | None = None,
    where: Where = (),
    exclude_unknown: bool = False,
) -> Released:
    """Give one odds ratio raw, then adjusted in turn for the other columns, length, missing narratives and site."""
    narratives, outcome = study.part(Narratives), find_outcome(study, subject)
    selection = narratives.select(where)
    full, code = _contrast(study, selection, on, level, exclude_unknown)
    factor, site = full.terms[0], narratives.factors.get("site")
    columns = [term for term in full.terms[1:] if term is not site]
    steps = {"Raw": Model(full.terms[:1], full.references[:1], full.records)}
    notes = list(full.notes)
    additions = {
        listed([term.title.lower() for term in columns] or [""]): columns,
        "narrative length": [narratives.length],
        "missing narratives": [narratives.reports],
        "site": [site] if site and site is not factor else [],
    }
    for name, terms in additions.items():
        if any(np.ptp(term.codes.take(full.records)) for term in terms):
            steps[f"+ {name}"] = list(steps.values())[-1].adjusted_for(*terms)
        elif name == "missing narratives":
            notes.append("No step for missing narratives: every record counted here has the same reports.")
        elif name == "site" and site is not factor:
            notes.append("No step for site: these records don't come from more than one that is named.")

    parts = []
    for step, model in steps.items():
        rows = estimate(model, outcome.mentioned, study.policy, shown_terms=1)
        parts.append({"step": np.full(len(rows.pop("outcome")), step, object), **rows})
    released = release_odds(stacked(parts), selection.source, study.policy, within="step")
    result = released.derive(
        lambda table: table[table["level"] == factor.levels[code]].drop(columns="reference").reset_index(drop=True)
    )
    group, against = (
        group_in_words(factor, factor.levels[int(c or 0)], narratives.noun) for c in (code, full.references[0])
    )
    return result.described(
        title=f"Odds of mentioning {outcome.phrase}: {group} against {against}",
        finding=_verdict(result.table, outcome.phrase, group, against),
        notes=(outcome.definition, *notes),
        method=_PAPERWORK_METHOD,
        figure="regression.steps",
    )


def _contrast(
    study: Study, selection: Selection, on: On, level: str | None, exclude_unknown: bool
) -> tuple[Model, int]:
    """Fix the two levels to compare. Left open, they are the customary reference and the largest known other."""
    model = specify(study, selection, on, exclude_unknown=exclude_unknown)
    narratives = catalogue(study)
    factor = narratives.factors.find(on[0][0])
    if model.terms[0] is not factor:
        raise NoAnswerError(
            f"{factor.title} doesn't vary among these records. Compare by another column{or_widen(selection.allowed)}."
        )
    sizes = np.bincount(factor.codes.take(model.records), minlength=len(factor.levels))
    if isinstance(narratives, Published):
        sizes = narratives.counts(selection, [factor], [], adjusted=False).records
    ranked = [int(code) for code in np.lexsort([sizes, factor.known])[::-1] if sizes[code]]
    code, reference = None if level is None else factor.code(level), model.references[0]
    if reference is None:
        reference = min((other for other in ranked if other != code), key=lambda other: not factor.customary[other])
    code = next(other for other in ranked if other != reference) if code is None else code
    if code == reference or not sizes[code]:
        raise InputError(f"Choose two different levels of {factor.title.lower()} that these records have.")
    return replace(model, references=(reference, *model.references[1:])), code


def _counted(rows: pd.DataFrame, how: str) -> str:
    lead = f" ({'most clearly ' * (len(rows) > 1)}“{rows['label'].iloc[0]}”)" if len(rows) else ""
    return f"{len(rows) or 'none'} {'are' if len(rows) > 1 else 'is'} {how}{lead}"


def _verdict(table: pd.DataFrame, phrase: str, group: str, against: str) -> str:
    raw, last = table.iloc[0], table.iloc[-1]
    if WITHHELD in (raw["status"], last["status"]):
        return f"These records can't support the comparison for {phrase}: {raw['reason'] or last['reason']}."
    sides = [int(row["low"] > 1) - int(row["high"] < 1) for row in (raw, last)]
    if not sides[1]:
        verdict = "so the difference is no longer clear" if sides[0] else "with no clear difference either way"
    else:
        verdict = {
            1: "so the difference holds",
            0: "so a difference appears only once adjusted",
            -1: "so the difference reverses",
        }[sides[0] * sides[1]]
    return (
        f"The odds of mentioning {phrase} are {ratio(raw['odds_ratio'])} times as high for {group} as for {against}, "
        f"and {ratio(last['odds_ratio'])} times ({ratio(last['low'])} to {ratio(last['high'])}) after every "
        f"adjustment below, {verdict}."
    )
