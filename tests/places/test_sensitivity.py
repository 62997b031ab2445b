from dataclasses import replace

import numpy as np
import pytest
from statsmodels.formula.api import wls

from analysis.places.double_selection import estimate
from analysis.places.sample import Specification, draw_sample
from analysis.places.sensitivity import (
    OmittedVariable,
    bound,
    impact_threshold,
    partial_correlations,
    strongest_multiple,
)

MODEL = Specification(outcome="y", exposure="d", controls=("x0", "x1", "x2"), weights="w", raw_exposure=True)
CASES = {
    "deaths": {},
    "cases": {"outcome": "c_r_log_usaf"},
    "black_white": {"outcome": "d_log_r_bw_cov", "exposure": "seg_reldiv_bw", "cluster": None},
}


@pytest.fixture
def published(paper, paper_model, expected):
    def fit(case, **changes):
        sample = draw_sample(paper, replace(paper_model, **CASES[case], **changes))
        return sample, estimate(sample, tuple(expected["paper18"]["controls"]))

    return fit


@pytest.mark.parametrize("case", CASES)
def test_cinelli_and_hazlett_match_sensemakr(published, expected, case):
    sample, fit = published(case)
    ours, strengths, reference = (
        OmittedVariable.of(sample, fit),
        partial_correlations(sample, fit),
        expected["sensemakr"][case],
    )
    stats = reference["stats"]
    assert [ours.se, ours.df, ours.robustness_value(), ours.robustness_value("not_significant")] == pytest.approx(
        [stats["se"], stats["dof"], stats["rv_q"], stats["rv_qa"]]
    )
    for row in reference["weights_applied_to_benchmarks"]:
        multiple, name = row["bound_label"].split("x ")
        r2 = bound(*strengths.loc[name, ["r_exposure", "r_outcome_given_exposure"]] ** 2, multiple=int(multiple))
        assert [*r2, ours.adjusted_estimate(*r2), ours.adjusted_t(*r2)] == pytest.approx(
            [row["r2dz.x"], row["r2yz.dx"], row["adjusted_estimate"], row["adjusted_t"]], rel=1e-5
        )


@pytest.mark.parametrize("case", ["deaths", "black_white"])
def test_frank_matches_konfound(published, expected, case):
    ours, reference = impact_threshold(published(case)[1]), expected["frank"][case]
    assert [ours.impact, ours.observed_r, ours.line_r] == pytest.approx(
        [reference["konfound"][name] for name in ("itcvGz", "obs_r", "critical_r")], rel=1e-5
    )
    dots = partial_correlations(*published(case, weights=None))
    for dot in reference["dots"]:
        assert dots.loc[dot["control"], ["r_exposure", "r_outcome"]].tolist() == pytest.approx(
            [dot["r_exposure"], dot["r_outcome"]], abs=1e-6
        )


def test_a_control_left_out_is_recovered_from_its_strengths(confounded):
    sample = draw_sample(confounded, MODEL)
    without = estimate(sample, ("x1", "x2"))
    r2 = partial_correlations(sample, without).loc["x0", ["r_exposure", "r_outcome_given_exposure"]] ** 2
    full, ours = (
        wls("y ~ d + x0 + x1 + x2", confounded, weights=confounded.w).fit(),
        OmittedVariable.of(sample, without),
    )
    assert [ours.adjusted_estimate(*r2), ours.adjusted_t(*r2)] == pytest.approx([full.params.d, full.tvalues.d])


def test_the_robustness_value_lies_on_its_line():
    model = OmittedVariable(estimate=-2.0, se=0.4, df=200)
    zero, halved, insignificant = (model.robustness_value(line) for line in ("zero", "halved", "not_significant"))
    assert model.adjusted_estimate(zero, zero) == pytest.approx(0, abs=1e-12)
    assert model.adjusted_estimate(halved, halved) == pytest.approx(-1)
    assert model.adjusted_t(insignificant, insignificant) == pytest.approx(-model.critical_t)
    assert OmittedVariable(estimate=0.1, se=0.4, df=200).robustness_value("not_significant") == 0


@pytest.mark.parametrize("line", ["zero", "halved", "not_significant"])
def test_flipping_the_outcome_changes_only_signs(confounded, line):
    results = []
    for sign in (1, -1):
        sample = draw_sample(confounded.assign(y=sign * confounded.y), MODEL)
        fit = estimate(sample, MODEL.controls)
        model, impact = OmittedVariable.of(sample, fit), impact_threshold(fit, line=line).impact
        results.append([model.robustness_value(line), sign * model.adjusted_estimate(0.1, 0.2), sign * impact])
    np.testing.assert_allclose(*results)


def test_the_strongest_multiple_is_the_last_possible_one():
    limit = strongest_multiple(0.2, 0.1)
    assert max(bound(0.2, 0.1, multiple=limit * 0.999)) < 1 <= max(bound(0.2, 0.1, multiple=limit * 1.001))
