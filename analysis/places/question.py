"""A question about a study's counties, with sound defaults for whatever it leaves open."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError, MissingPartError
from ..text.prose import some
from . import covid_study
from .geography import state_names
from .joined import STATE, Places
from .kinds import DEATHS, LIMITS
from .measures import RESIDENTS, Measure
from .names import says
from .sample import FEW_CLUSTERS, Penalty, Specification
from .segregation import EVENNESS

COVERAGE = 0.95
"""A default control has a value for this share of the counties that have the outcome and the index."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """A model in the names of a study's measures. None takes the default."""

    outcome: str | None = None
    exposure: str | None = None
    controls: tuple[str, ...] | None = None
    without: tuple[str, ...] = ()
    """Taken out of the controls."""
    keep: tuple[str, ...] = ()
    also_select_on: tuple[str, ...] | None = None
    weighted: bool = True
    state_effects: bool = True
    clustered: bool | None = None
    penalty: Penalty = "plugin"
    states: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Posed:
    """A question as a table and a specification."""

    table: pd.DataFrame
    specification: Specification
    among: np.ndarray
    outcome: Measure
    exposure: Measure
    notes: tuple[str, ...]


def outcomes(places: Places) -> list[str]:
    """List what can be an outcome: rates and gaps first, and among them those of the newest table."""
    newest = {report.name: -at for at, report in enumerate(places.reports)}
    rates = sorted(places.of_kind("rate", "gap"), key=lambda name: newest[places.measures[name].table])
    return rates + places.of_kind("value")


def default_exposure(places: Places, outcome: Measure | None = None) -> Measure:
    """Relative diversity: between two groups for a racial gap, and the study's own where it has one."""
    published = covid_study.EXPOSURE in places.measures and not (outcome and outcome.simulated)
    usual = covid_study.EXPOSURE if published else "relative_diversity"
    return places.measures[(outcome and outcome.index) or usual]


def sibling_indices(places: Places, exposure: Measure) -> list[str]:
    """List an exposure with the other indices that compare the same groups."""
    swap = "|".join([*EVENNESS, "reldiv", "theil"])
    family = re.sub(swap, "", exposure.name)
    others = (name for name in places.of_kind("index") if re.sub(swap, "", name) == family)
    return list(dict.fromkeys([exposure.name, *others]))


def counts_the_outcome(control: Measure, outcome: Measure) -> bool:
    """Tell a control that may contain the outcome's own deaths, such as life expectancy."""
    if set(control.counts) & set(outcome.counts):
        return True
    # The COVID-19 study measured its controls before the pandemic.
    earlier = control.name in covid_study.GROUPS and control.table == outcome.table
    return says(control.label, f"{DEATHS}|life expect\\w*") and outcome.kind in ("rate", "gap") and not earlier


def default_controls(places: Places, outcome: Measure, exposure: Measure) -> tuple[tuple[str, ...], list[str]]:
    """Take each plain column that nearly every county has and that does not contain the outcome; say what isn't."""
    plain = [
        measure
        for measure in map(places.measures.__getitem__, places.of_kind("value"))
        if measure not in (outcome, exposure)
        and measure.simulated == outcome.simulated
        and not says(measure.label, f"{LIMITS}|code|flag|rank")
    ]
    bad = [measure for measure in plain if counts_the_outcome(measure, outcome)]
    plain = [measure for measure in plain if measure not in bad]
    rows = (places.values[outcome.name].notna() & places.values[exposure.name].notna()).to_numpy()
    present = np.isfinite(places.values[[measure.name for measure in plain]].to_numpy(dtype=float)[rows]).sum(axis=0)
    # A table of controls for fewer counties than the outcome's is still wanted, so the best covered sets the bar.
    sparse = [measure for measure, n in zip(plain, present, strict=True) if n < COVERAGE * present.max()]
    notes = [
        f"Not among the controls, since they {why}: {some([measure.label for measure in measures])}."
        for measures, why in ((bad, "may contain the outcome's own deaths"), (sparse, "are missing for many counties"))
        if measures
    ]
    return tuple(measure.name for measure in plain if measure not in sparse), notes


def population_for(places: Places, outcome: Measure) -> str:
    """Name the column that weights an outcome."""
    if outcome.kind == "rate" and outcome.populations:
        return outcome.populations[0]
    beside = places.measures.get(covid_study.WEIGHTS)
    return beside.name if beside and beside.table == outcome.table else RESIDENTS


def among_states(places: Places, states: tuple[str, ...]) -> np.ndarray:
    """Mark the counties of some states, or all of them."""
    if unknown := [state for state in states if state not in state_names()]:
        raise InputError(f"'{unknown[0]}' is not a state's two-letter code, such as IL.")
    return places.states.isin(states).to_numpy() if states else np.ones(len(places.values), dtype=bool)


def _as_rate(places: Places, outcome: Measure) -> Measure:
    """Put a count's crude rate in its place, since a model of the count itself would measure the county's size."""
    if outcome.kind != "count":
        return outcome
    for name in places.of_kind("rate"):
        rate = places.measures[name]
        if rate.counts == outcome.counts and rate.populations and not rate.interval:
            return rate
    raise InputError(f"'{outcome.label}' is a count with no rate. Add its table again with --count COL=POPULATION.")


def pose(places: Places, question: Question) -> Posed:
    """Fill in the defaults, and name the columns to model."""
    if not (question.outcome or outcomes(places)):
        raise MissingPartError("This study has no county outcome. Add a table of counts or rates by county.")
    outcome = _as_rate(places, places.find(question.outcome or outcomes(places)[0]))
    exposure = places.find(question.exposure) if question.exposure else default_exposure(places, outcome)
    own = (outcome.name, exposure.name)

    def measures(names: tuple[str, ...]) -> list[Measure]:
        return [measure for name in names if (measure := places.find(name)).name not in own]

    also = question.also_select_on
    if also is None:
        also = covid_study.SELECTED_ON if set(own) <= set(covid_study.SELECTED_ON) else ()
    usual = question.controls is None
    controls, notes = default_controls(places, outcome, exposure) if usual else (question.controls or (), [])
    keep, without = measures(question.keep), measures(question.without)
    candidates = [measure for measure in measures(controls) if measure not in without]
    among = among_states(places, question.states)
    present = among & places.values[list(own)].notna().all(axis=1).to_numpy()
    clustered = question.clustered
    if clustered is None:
        enough = places.states[present].nunique() >= FEW_CLUSTERS
        clustered = enough and outcome.kind != "gap"
        if not enough:
            notes.append(f"With fewer than {FEW_CLUSTERS} states, errors are robust but not clustered by state.")
    if bad := [control.label for control in (*keep, *candidates) if counts_the_outcome(control, outcome)]:
        notes.append(f"These controls may contain the outcome's own deaths, which hides an association: {some(bad)}.")

    spec = Specification(
        outcome=outcome.log or outcome.name,
        exposure=exposure.name,
        controls=tuple(measure.name for measure in candidates),
        keep=tuple(measure.name for measure in keep),
        also_select_on=tuple(measure.log or measure.name for measure in measures(also)),
        fixed_effects=STATE if question.state_effects else None,
        weights=population_for(places, outcome) if question.weighted else None,
        cluster=STATE if clustered else None,
        penalty=question.penalty,
    )
    return Posed(places.with_states, spec, among, outcome, exposure, tuple(notes))
