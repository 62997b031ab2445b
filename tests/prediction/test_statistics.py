import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from analysis.errors import InputError
from analysis.prediction.decisions import count_calls
from analysis.stats.auc import Area, delong, delong_paired
from analysis.stats.calibration import brier, calibration, fit_sigmoid, recalibrated
from analysis.stats.proportions import wilson


@pytest.fixture(scope="module")
def from_r(public_data):
    folder = public_data / "statistics"
    expected = json.loads((folder / "expected.json").read_text())
    return lambda name: (pd.read_csv(folder / expected[name]["input"]), expected[name])


def close(*values):
    return pytest.approx(list(values), abs=1e-6)


def test_delong_matches_proc(from_r):
    table, expected = from_r("delong_asah")
    for column, name in (("s100b", "s100b"), ("wfns", "wfns_heavy_ties"), ("ndka", "ndka")):
        area, wanted = delong(table["y"], table[column]), expected[name]
        assert [area.auc, area.variance, area.low, area.high] == close(wanted["auc"], wanted["var"], *wanted["ci95"])
    for other in ("wfns", "ndka"):
        test, wanted = delong_paired(table["y"], table["s100b"], table[other]), expected[f"paired_s100b_vs_{other}"]
        assert [test.z, test.p, test.low, test.high] == close(wanted["z"], wanted["p"], *wanted["diff_ci95"])


@pytest.mark.parametrize("model", ["svm", "tfidf", "minilm"])
def test_calibration_matches_r(from_r, model):
    table, expected = from_r("three_models")
    fit, wanted = calibration(table["y"].to_numpy(bool), table[model].to_numpy()), expected["calibration"][model]
    names = ("brier", "scaled_brier", "intercept_se", "slope", "slope_se", "observed_over_expected")
    assert [getattr(fit, name) for name in names] == close(*(wanted[name] for name in names))
    assert [fit.intercept] == close(wanted["intercept_slope_fixed_at_1"])


def test_threshold_table_matches_r(from_r):
    table, expected = from_r("three_models")
    labels = table["y"].to_numpy(bool)
    for row in expected["thresholds_tfidf"]:
        calls = count_calls(labels, table["tfidf"].to_numpy(), [row["threshold"]])
        ours = [calls.true_positives, calls.false_positives, calls.sensitivity, calls.specificity]
        ours += [*calls.predictive_values(labels.mean()), calls.net_benefit(labels.mean())]
        names = ("tp", "fp", "sens", "spec", "ppv", "npv", "net_benefit")
        ours += wilson(calls.sensitivity, calls.cases)
        assert [value[0] for value in ours] == close(*(row[name] for name in names), *row["sens_wilson95"])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_auc_is_scikit_learns_with_ties(pairs):
    labels, scores = zip(*pairs, (True, 1), (True, 2), (False, 1), (False, 3), strict=True)
    assert delong(labels, scores).auc == pytest.approx(roc_auc_score(labels, scores))


def test_copies_within_a_cluster_do_not_narrow_an_interval():
    random = np.random.default_rng(0)
    labels = random.random(200) < 0.4
    chances = expit(labels + random.normal(size=200))
    copies = [np.repeat(values, 4) for values in (labels, chances, np.arange(200))]
    assert delong(*copies[:2], clusters=copies[2]).variance == pytest.approx(delong(labels, chances).variance)
    robust = calibration(*copies[:2], clusters=copies[2]).slope_se
    assert robust == pytest.approx(calibration(labels, chances).slope_se, rel=0.15)


def test_cohens_d_recovers_the_gap_between_two_normal_distributions():
    assert Area(0.7602499389, 0, 0, 0).cohen_d == pytest.approx(1)


def test_recalibration_mends_drift_and_invents_nothing():
    random = np.random.default_rng(0)
    odds, people = random.normal(size=2000), np.arange(2000)
    labels = random.random(2000) < expit(odds - 1)
    mended = recalibrated(labels, expit(3 * odds), people)
    assert brier(labels, mended) == pytest.approx(brier(labels, expit(odds - 1)), abs=0.002)
    noise = expit(random.normal(size=2000))
    assert brier(labels, recalibrated(labels, noise, people)) > 0.995 * labels.var()


def test_a_sigmoid_stays_finite_on_separated_or_constant_scores():
    labels = np.arange(20) >= 10
    assert 0.8 < fit_sigmoid(labels, labels * 1.0)(np.ones(1))[0] < 0.95
    assert fit_sigmoid(labels, np.ones(20), rising=True)(np.ones(1))[0] == pytest.approx(0.5)


def test_unequal_lengths_are_named():
    with pytest.raises(InputError, match="4 labels but 3 scores"):
        delong([0, 0, 1, 1], [1, 2, 3])
