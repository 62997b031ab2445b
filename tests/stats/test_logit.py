import numpy as np
import pandas as pd
import pytest
import scipy.stats
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from analysis.stats import logit
from analysis.stats.dendrogram import cluster
from analysis.stats.discovery import benjamini_hochberg
from analysis.stats.logit import Design, collapse, fit_logit
from analysis.stats.odds import count_levels, odds_table
from analysis.stats.prevalence import Tally, adjust_for_length
from analysis.stats.proportions import clopper_pearson


def fitted(codes, outcomes, references):
    sizes = [column.max() + 1 for column in codes]
    patterns, places = collapse(codes, sizes)
    events = np.array([np.bincount(places, outcome) for outcome in outcomes])
    return fit_logit(Design(patterns, np.bincount(places), sizes, references), events), events


def test_batched_fits_match_statsmodels_on_rows(monkeypatch):
    monkeypatch.setattr(logit, "_CELLS_AT_ONCE", 150)
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({name: rng.integers(0, size, 4000) for name, size in {"a": 3, "b": 4, "c": 5}.items()})
    outcomes = [rng.random(4000) < expit(base + rows["a"] - rows["b"] / 2) for base in (-4, 0, 3)]
    fit, events = fitted([rows[name].to_numpy() for name in "abc"], outcomes, [1, 0, 0])
    table = odds_table(fit, 0, count_levels(fit.design.patterns[:, 0], fit.design.totals, events, 3))
    for place, outcome in enumerate(outcomes):
        data = rows.assign(y=outcome.astype(int))
        model, raw = (smf.logit(f"y ~ C(a, Treatment(1)){more}", data).fit(disp=0) for more in (" + C(b) + C(c)", ""))
        effects = model.get_margeff(dummy=True)
        ours = {name: values[place, [0, 2]] for name, values in table.items()}
        assert ours["odds_ratio"] == pytest.approx(np.exp(model.params[1:3]), rel=1e-5)
        assert np.c_[ours["low"], ours["high"]] == pytest.approx(np.exp(model.conf_int()[1:3]), rel=1e-5)
        assert ours["p"] == pytest.approx(model.pvalues[1:3], rel=1e-3)
        assert np.c_[ours["unadjusted_low"], ours["unadjusted_high"]] == pytest.approx(np.exp(raw.conf_int()[1:3]))
        assert table["adjusted_share"][place] == pytest.approx(
            [model.predict(data.assign(a=a)).mean() for a in range(3)]
        )
        assert np.sign(ours["points"]).tolist() == np.sign(effects.margeff[:2]).tolist()


def test_percentage_points_match_statsmodels_average_effect():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"a": rng.integers(0, 2, 3000), "b": rng.integers(0, 4, 3000)})
    rows["y"] = (rng.random(3000) < expit(rows["a"] - rows["b"])).astype(int)
    fit, events = fitted([rows["a"].to_numpy(), rows["b"].to_numpy()], [rows["y"]], [0, 0])
    table = odds_table(fit, 0, count_levels(fit.design.patterns[:, 0], fit.design.totals, events, 2))
    effect = smf.logit("y ~ C(b) + a", rows).fit(disp=0).get_margeff(dummy=True)
    ours = [table[name][0, 1] / 100 for name in ("points", "points_low", "points_high")]
    assert ours == pytest.approx([effect.margeff[-1], *effect.conf_int()[-1]], rel=1e-5)


def test_a_separated_level_has_no_estimate_and_leaves_the_others_alone():
    rng = np.random.default_rng(2)
    a, b = rng.integers(0, 3, 30_000), rng.integers(0, 2, 30_000)
    y = (rng.random(30_000) < expit(b - 1.0)) & (a != 2)
    fit, _ = fitted([a, b], [y], [0, 0])
    without, _ = fitted([a[a != 2], b[a != 2]], [y[a != 2]], [0, 0])
    assert np.isnan(fit.log_odds_ratios(0)[0][0, 2])
    assert not fit.design.collinear().any()
    assert np.array(fit.log_odds_ratios(1))[:, 0, 1] == pytest.approx(
        np.array(without.log_odds_ratios(1))[:, 0, 1], rel=1e-5
    )


@given(st.integers(1, 200), st.lists(st.integers(1, 3000), min_size=1, max_size=7), st.integers(0, 99))
def test_collapsing_loses_nothing(n, sizes, seed):
    rows = np.random.default_rng(seed).integers(0, sizes, (n, len(sizes))).repeat(2, axis=0)
    patterns, places = collapse(list(rows.T), sizes)
    assert patterns[places].tolist() == rows.tolist()
    assert len(patterns) == len(np.unique(rows, axis=0))


def test_adjusting_removes_a_difference_that_is_only_length_and_its_intervals_cover():
    records, chances = np.array([[1600, 400], [400, 1600]]), np.array([0.1, 0.5])
    counts = Tally(np.random.default_rng(0).binomial(records, chances, (1000, 2, 2)), records)
    adjusted = adjust_for_length(counts)
    assert (counts.mentions.sum(axis=2) / 2000).mean(axis=0) == pytest.approx([0.18, 0.42], abs=0.005)
    assert adjusted.shares.mean(axis=0) == pytest.approx([0.3, 0.3], abs=0.002)
    low, high = clopper_pearson(adjusted.shares * adjusted.effective_records, adjusted.effective_records)
    assert 0.94 < np.mean((low < 0.3) & (high > 0.3)) < 0.99


@pytest.mark.parametrize(("events", "total"), [(0, 12), (12, 12), (5, 40), (900, 100_000)])
def test_exact_intervals_match_scipy(events, total):
    assert np.array(clopper_pearson(events, total)) == pytest.approx(
        scipy.stats.binomtest(events, total).proportion_ci()
    )


def test_the_series_for_large_counts_is_right_to_seven_figures():
    hits, misses = np.meshgrid(*[np.geomspace(90, 1e7, 40)] * 2)
    low, high = clopper_pearson(hits, hits + misses)
    assert low == pytest.approx(scipy.stats.beta.ppf(0.025, hits, misses + 1), rel=1e-7)
    assert high == pytest.approx(scipy.stats.beta.ppf(0.975, hits + 1, misses), rel=1e-7)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_false_discovery_rates_match_scipy(p):
    q = benjamini_hochberg(np.array([np.nan, *p]))
    assert np.isnan(q[0])
    assert q[1:] == pytest.approx(scipy.stats.false_discovery_control(p))


def test_the_dendrogram_is_scipys():
    from scipy.cluster import hierarchy

    profiles = np.random.default_rng(0).random((12, 4))
    tree, theirs = cluster(profiles), hierarchy.dendrogram(hierarchy.ward(profiles), no_plot=True)
    assert tree.order.tolist() == theirs["leaves"]
    assert sorted((10 * tree.places + 5).tolist()) == sorted(theirs["icoord"])
