from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t as student
from sklearn.linear_model import Lasso
from statsmodels.formula.api import wls

from analysis.errors import InputError, NoAnswerError
from analysis.places.double_selection import double_lasso, estimate, select
from analysis.places.lasso import path, plug_in_penalty
from analysis.places.sample import Specification, draw_sample
from analysis.places.segregation import measure_segregation
from analysis.places.sensitivity import impact_threshold

CONTROLS = tuple(f"x{i}" for i in range(8))
MODEL = Specification(outcome="y", exposure="d", controls=CONTROLS, fixed_effects="group", raw_exposure=True)


def fit(table, model=MODEL, **changes):
    return double_lasso(draw_sample(table, replace(model, **changes)))


def agrees(model, reference):
    ours = [model.estimate, model.se, model.low, model.high, model.p, model.n]
    theirs = [reference["coef"], reference["se"], *reference["ci95"], reference["p"], reference["n"]]
    return ours == pytest.approx(theirs, rel=1e-6)


@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([12, 80]),
    share=st.integers(2, 120).map(lambda percent: percent / 100),
)
def test_the_path_reaches_scikit_learns_minimum(seed, rows, share):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 20)) + random.normal(size=(rows, 1))
    x[:, 1], x[:, 2] = x[:, 0], x[:, 3] + x[:, 4]
    y = x[:, :6] @ random.normal(size=6) + random.normal(size=rows)
    penalty = share * np.abs(y @ x).max() / rows
    ours = path(x.T @ x / rows, y @ x / rows, down_to=penalty)[1][-1]
    theirs = Lasso(penalty, fit_intercept=False, tol=1e-10, max_iter=100_000).fit(x, y).coef_
    np.testing.assert_allclose(x @ ours, x @ theirs, atol=1e-5)
    assert np.abs(ours).sum() == pytest.approx(np.abs(theirs).sum(), abs=1e-5)


@pytest.mark.parametrize("cluster", [None, "group"])
def test_least_squares_matches_statsmodels(confounded, cluster):
    ours = fit(confounded, weights="w", cluster=cluster).models["all_controls"]
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": confounded.group}} if cluster else {"cov_type": "HC1"}
    theirs = wls(f"y ~ d + {'+'.join(CONTROLS)} + C(group)", confounded, weights=confounded.w).fit(use_t=True, **errors)
    assert [ours.estimate, ours.se, ours.low, ours.high, ours.p] == pytest.approx(
        [theirs.params.d, theirs.bse.d, *theirs.conf_int().loc["d"], theirs.pvalues.d]
    )


@pytest.mark.parametrize("cluster", [None, "group", "across"])
def test_with_a_dominant_row_the_error_is_that_of_refitting_without_each(confounded, cluster):
    table = confounded[:60].assign(group=lambda t: t.index % 6, across=lambda t: t.index // 5)
    table.loc[0, "w"] = 500
    ours = fit(table, weights="w", cluster=cluster).models["all_controls"]

    def slope(rows):
        return wls(f"y ~ d + {'+'.join(CONTROLS)} + C(group)", rows, weights=rows.w).fit().params.d

    units = table[cluster] if cluster else table.index
    shifts = [slope(table[units != unit]) - slope(table) for unit in units.unique()]
    assert ours.se == pytest.approx(np.linalg.norm(shifts))
    left = wls(f"d ~ {'+'.join(CONTROLS)} + C(group)", table, weights=table.w).fit().wresid
    shares = (left**2).groupby(units).sum() / (left @ left)
    assert ours.high - ours.estimate == pytest.approx(ours.se * student.ppf(0.975, 1 / (shares @ shares) - 1))


@pytest.mark.parametrize("between_counties", [0, 0.2])
def test_cook_county_does_not_make_findings_out_of_chance(census, between_counties):
    """Segregation has no effect. Frank's threshold must agree with each interval, too."""
    illinois, random = measure_segregation(census).loc["17001":"17203"], np.random.default_rng(0)
    model, found = Specification(outcome="y", exposure="relative_diversity", weights="population"), 0
    for _ in range(400):
        deaths = random.poisson(illinois.population * 3e-4 * random.lognormal(0, between_counties, len(illinois)))
        result = estimate(draw_sample(illinois.assign(y=np.log((deaths + 0.5) / illinois.population)), model), ())
        assert (impact_threshold(result).impact * result.estimate > 0) == (result.p < 0.05)
        found += result.p < 0.05
    assert found / 400 < 0.07


def test_each_lasso_picks_its_own_controls_and_the_union_is_kept(confounded):
    result = fit(confounded, keep=("x7",))
    assert result.selection.picks == {"y": ("x0", "x1", "x2"), "d": ("x0", "x1")}
    assert result.models["double_lasso"].controls == ("x7", "x0", "x1", "x2")
    assert result.selection.intersection == ("x7", "x0", "x1")


def test_units_and_row_order_do_not_matter(confounded):
    rescaled = confounded.assign(x0=confounded.x0 * 1e9 + 1e12, x2=confounded.x2 * -1e-7, d=confounded.d * 50)[::-1]
    before, after = (fit(table, raw_exposure=False).models["double_lasso"] for table in (confounded, rescaled))
    assert (after.estimate, after.controls) == (pytest.approx(before.estimate), before.controls)


def test_the_paper(paper, paper_model, expected):
    sample = draw_sample(paper, replace(paper_model, also_select_on=("c_r_log_usaf", "seg_theil_all")))
    result = double_lasso(sample)
    assert plug_in_penalty(2174, 50) == pytest.approx(expected["paper18"]["lambda"])
    assert agrees(result.models["unadjusted"], expected["ols"]["deaths"])
    assert agrees(result.models["fixed_effects"], expected["state_fe"]["deaths"])
    assert agrees(result.models["all_controls"], expected["all50"]["deaths"])
    assert agrees(result.models["double_lasso"], expected["hdm_union_of_four_then_wls"]["deaths"])
    assert set(result.selection.union) == set(expected["hdm_union_of_four_then_wls"]["controls"])


def test_the_paper_with_two_lassos(paper, paper_model):
    assert 0.07 < fit(paper, paper_model).models["double_lasso"].estimate < 0.095


def test_cross_validation_picks_what_glmnet_does(paper, paper_model, expected):
    sample, reference = draw_sample(paper, paper_model), expected["cv_glmnet_lambda.min"]["deaths"]
    selection = select(sample, penalty="cv")
    assert set(selection.union) == set(reference["union"]["controls"])
    assert agrees(estimate(sample, selection.union), reference["union"])


@pytest.mark.parametrize(("gap", "pair"), [("black_white", "bw"), ("hispanic_white", "hw")])
def test_racial_gaps(paper, paper_model, expected, gap, pair):
    given = {"controls": tuple(expected["paper18"]["controls"]), "penalty": "none"}
    model = replace(paper_model, outcome=f"d_log_r_{pair}_cov", exposure=f"seg_reldiv_{pair}", **given)
    robust, reference = fit(paper, model, cluster=None).models, expected["gaps"][gap]
    assert agrees(robust["unadjusted"], reference["ols"])
    assert agrees(robust["double_lasso"], reference["paper18"])
    assert agrees(fit(paper, model).models["double_lasso"], reference["paper18_clustered"])


def test_intervals_cover_where_a_single_lassos_do_not():
    """Five confounders move the exposure much and the outcome little, so that the outcome's lasso drops them."""
    random, draws, names = np.random.default_rng(1), 2_000, [f"x{i}" for i in range(40)]
    model = Specification(outcome="y", exposure="d", controls=tuple(names), raw_exposure=True)
    covered = np.zeros(2)
    for _ in range(draws):
        x = random.normal(size=(300, 40))
        d = 0.8 * x[:, :5].sum(axis=1) + random.normal(size=300)
        y = 0.1 * d + 0.08 * x[:, :5].sum(axis=1) + x[:, 5] + random.normal(size=300)
        sample = draw_sample(pd.DataFrame(np.column_stack([y, d, x]), columns=["y", "d", *names]), model)
        selection = select(sample, penalty="plugin")
        covered += [(m := estimate(sample, c)).low < 0.1 < m.high for c in (selection.union, selection.picks["y"])]
    double, single = covered / draws
    assert 0.93 <= double <= 0.97
    assert single < 0.6


def test_constant_and_collinear_controls_are_named(confounded):
    table = confounded.assign(flat=0.1, by_group=confounded.group * 0.3, twin=confounded.x0 - 2 * confounded.x1)
    sample = draw_sample(table, replace(MODEL, controls=(*CONTROLS, "flat", "by_group", "twin")))
    everything = double_lasso(sample).models["all_controls"]
    assert (sample.constant, everything.redundant) == (("flat", "by_group"), ("twin",))
    assert everything.se == pytest.approx(fit(confounded).models["all_controls"].se)


@pytest.mark.parametrize("penalty", ["plugin", "cv"])
def test_more_controls_than_rows(confounded, penalty):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 150))).add_prefix("n")
    table, controls = confounded[:100].join(noise), (*CONTROLS, *noise)
    result = fit(table, controls=controls, fixed_effects=None, penalty=penalty)
    assert list(result.models) == ["unadjusted", "double_lasso"]
    assert "x0" in result.selection.union
    with pytest.raises(NoAnswerError, match="too few for 158 controls"):
        fit(table, controls=controls, penalty="none")


def test_missing_values_and_zero_weights_are_counted(confounded):
    confounded.loc[:4, "y"], confounded.loc[3:6, "x3"], confounded.loc[10:12, "w"] = np.nan, np.inf, 0
    sample = draw_sample(confounded, replace(MODEL, weights="w"))
    assert (sample.excluded, len(sample.values)) == ({"y": 5, "x3": 2, "w": 3}, 390)


@pytest.mark.parametrize(
    ("columns", "changes", "error", "cause"),
    [
        ({"w": lambda t: t.x0}, {"weights": "w"}, InputError, "below zero"),
        ({"one": "a"}, {"cluster": "one"}, NoAnswerError, "one cluster"),
        ({"d": 3.3}, {}, NoAnswerError, "'d' does not vary"),
        ({"d": lambda t: t.group}, {}, NoAnswerError, "within groups"),
        ({"x5": lambda t: t.d * 2}, {}, NoAnswerError, "no variation in the exposure"),
        ({"x5": lambda t: t.y + 1}, {}, NoAnswerError, "reproduce the outcome"),
        ({"x5": np.nan}, {}, NoAnswerError, "'x5' has no usable value in 400"),
        ({}, {"controls": ("d",)}, InputError, "both a control"),
        ({}, {"exposure": "y"}, InputError, "same column"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(confounded, columns, changes, error, cause):
    with pytest.raises(error, match=cause):
        fit(confounded.assign(**columns), **changes)
