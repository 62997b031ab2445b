"""Setting up and fitting the logistic models that regressions, contrasts and trends share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..disclosure.gate import release_odds, release_public
from ..disclosure.policy import Policy
from ..errors import InputError, NoAnswerError
from ..released import Released
from ..stats.logit import Design, collapse, fit_logit
from ..stats.odds import LevelCounts, count_levels, odds_table
from ..study.catalogue import Selection
from ..study.factors import Factor
from ..study.published import Published, catalogue
from ..study.study import Study
from ..topics.presence import Presence
from .prevalence import count_cells, missing_note
from .wording import or_widen

On = tuple[tuple[str, str | None], ...]
"""(column, reference level) pairs; None leaves the choice of reference to the model."""
Rows = dict[str, np.ndarray]
"""Columns of exact estimates and counts, to be passed to `gate.release_odds`."""

MAX_LEVELS = 400


@dataclass(frozen=True, eq=False)
class Model:
    """Terms, and the records to fit them on."""

    terms: tuple[Factor, ...]
    references: tuple[int | None, ...]
    records: np.ndarray
    notes: tuple[str, ...] = ()

    def adjusted_for(self, *factors: Factor) -> "Model":
        """Add terms that the model lacks."""
        new = [factor for factor in factors if factor not in self.terms]
        return replace(self, terms=(*self.terms, *new), references=(*self.references, *[None] * len(new)))


def specify(study: Study, selection: Selection, on: On, *, exclude_unknown: bool = False) -> Model:
    """Check the columns and reference levels against the records that are left to fit."""
    narratives = catalogue(study)
    asked = {narratives.factors.find(name): reference for name, reference in on}
    if not asked or len(asked) < len(on):
        raise InputError("Choose at least one column to compare by, and each column only once.")
    if isinstance(narratives, Published):
        return _stored(narratives, selection, asked, exclude_unknown=exclude_unknown)
    if (levels := sum(len(selection.levels_of(factor)) for factor in asked)) > MAX_LEVELS:
        raise InputError(f"These columns have {levels:,} levels and a regression takes {MAX_LEVELS}. Choose fewer.")

    kept, notes = selection.counted.copy(), list(missing_note(study, selection))
    for factor in asked if exclude_unknown else ():
        kept &= factor.has(factor.known)
    if unknown := int(np.count_nonzero(selection.counted) - np.count_nonzero(kept)):
        notes.append(f"Left out: {study.policy.count_in_words(unknown)} {narratives.noun} with an unknown value.")
    records = np.flatnonzero(kept)

    terms = {}
    for factor, reference in asked.items():
        codes, code = factor.codes.take(records), None if reference is None else factor.code(reference)
        if not len(codes) or codes.min() == codes.max():
            notes.append(f"{factor.title} is left out of the model, because it doesn't vary among these records.")
        elif code is not None and not (codes == code).any():
            raise InputError(f"None of these records has {factor.name} = {reference!r}. Choose another reference.")
        else:
            terms[factor] = code
    if not terms:
        advice = f"Choose another{or_widen(selection.allowed)}."
        raise NoAnswerError(f"None of the chosen columns varies among these records. {advice}")
    return Model(tuple(terms), tuple(terms.values()), records, tuple(notes))


def odds(
    study: Study,
    selection: Selection,
    model: Model,
    mentions: Presence | np.ndarray,
    keys: Sequence[int | str],
    *,
    every_term: bool = False,
) -> Released:
    """Release the odds ratios of `every_term` but length for one outcome, or else the first term's for each outcome."""
    narratives = catalogue(study)
    terms = [term.name for term in model.terms if term is not narratives.length]
    shown = terms if every_term else terms[:1]
    if not isinstance(narratives, Published):
        rows = estimate(model, mentions, study.policy, shown_terms=len(shown))
        within = "term" if every_term else "outcome"
        return release_odds(rows, selection.source, study.policy, within=within, every_level=every_term)
    if narratives.length not in model.terms:
        raise NoAnswerError("A published study's models are all adjusted for length.")
    stored = narratives.odds(selection, terms, keys)
    table = pd.concat([stored[stored["term"] == term] for term in shown], ignore_index=True)
    return release_public(table, selection.source)


def estimate(model: Model, mentions: Presence | np.ndarray, policy: Policy, *, shown_terms: int) -> Rows:
    """Fit every outcome, and give a row for each level that records have of the first `shown_terms` terms."""
    sizes = [len(term.levels) for term in model.terms]
    patterns, places = collapse([term.codes.take(model.records) for term in model.terms], sizes)
    if isinstance(mentions, Presence):
        cells = np.full(len(model.terms[0].codes), -1, np.int32)
        cells[model.records] = places
        totals, events = count_cells(cells, len(patterns), mentions)
    else:
        totals, events = count_cells(places, len(patterns), mentions.take(model.records))
    counts = [count_levels(patterns[:, term], totals, events, size) for term, size in enumerate(sizes)]
    references = [
        _default_reference(term, count, policy) if asked is None else asked
        for term, asked, count in zip(model.terms, model.references, counts, strict=True)
    ]
    design = Design(patterns, totals, sizes, references)
    fit, collinear = fit_logit(design, events), design.collinear()

    parts = []
    for place, term in enumerate(model.terms[:shown_terms]):
        columns = {
            "outcome": np.arange(len(events))[:, None],
            "term": np.array(term.name, object),
            "level": np.array(term.levels, object),
            **odds_table(fit, place, counts[place]),
            "collinear": collinear[design.columns[place]] & (design.columns[place] > 0),
        }
        shape, occupied = counts[place].events.shape, counts[place].records > 0
        parts.append({name: np.broadcast_to(values, shape)[:, occupied].ravel() for name, values in columns.items()})
    return stacked(parts)


def stacked(parts: Sequence[Rows]) -> Rows:
    """Put rows end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _stored(
    published: Published, selection: Selection, asked: dict[Factor, str | None], *, exclude_unknown: bool
) -> Model:
    """Check a model against those that a published study holds."""
    if exclude_unknown:
        raise NoAnswerError("A published study's models keep Unknown as a level of its own.")
    terms = [factor for factor in asked if factor not in selection.allowed]
    references = published.references(selection, [term.name for term in terms])
    for term in terms:
        if (level := asked[term]) is not None and term.code(level) != references[term.name]:
            fixed = term.levels[references[term.name]]
            raise NoAnswerError(f"In this published study the reference for {term.title.lower()} is {fixed}.")
    return Model(tuple(terms), tuple(references[term.name] for term in terms), np.zeros(0, np.intp))


def _default_reference(factor: Factor, counts: LevelCounts, policy: Policy) -> int:
    """Among the levels with enough events, choose the customary one, or else the largest that is known."""
    usable = policy.supports_odds(counts.events, counts.records).mean(axis=0) >= 0.5
    return int(np.lexsort([counts.records, usable & factor.customary, usable & factor.known, usable])[-1])
