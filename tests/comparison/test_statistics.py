"""The tests against slow, plain versions of themselves, and what must hold of any of them."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import accuracy_score, brier_score_loss, f1_score, roc_auc_score
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from analysis.comparison import classical, resampling
from analysis.comparison.columns import scored
from analysis.comparison.contest import Contest
from analysis.comparison.metrics import Outputs, estimates
from analysis.comparison.replicability import replicability
from analysis.comparison.tree import choose_test
from analysis.stats.discovery import holm

PLAIN = {
    "auc": roc_auc_score,
    "brier": brier_score_loss,
    "accuracy": lambda labels, scores: accuracy_score(labels, scores >= 0.5),
    "f1": lambda labels, scores: f1_score(labels, scores >= 0.5),
}


def classifiers(items, *, size=1, seed=0, lead=0.15):
    random = np.random.default_rng(seed)
    labels = np.arange(items) % 2
    scores = (random.random((items, 2)) * 0.7 + labels[:, None] * [0.15 + lead, 0.15]).round(1)
    return scored(("a", "b"), np.arange(items) // size, labels, scores, None)


def results(first, second, units=None):
    units = np.arange(len(first)) if units is None else units
    return Outputs(("a", "b"), units, scores=np.column_stack([first, second]).astype(float))


@pytest.mark.parametrize("metric", PLAIN)
def test_permutation_equals_trying_every_swap_of_clusters(metric):
    outputs = classifiers(18, size=3)
    scores = stats.rankdata(outputs.scores, axis=0) if metric == "auc" else outputs.scores
    gaps = []
    for swapped in product([False, True], repeat=6):
        first, second = np.where(np.array(swapped)[outputs.units, None], scores[:, ::-1], scores).T
        gaps.append(abs(PLAIN[metric](outputs.labels, first) - PLAIN[metric](outputs.labels, second)))
    p = resampling.permutation_p(outputs, metric, (0, 1), resamples=100, seed=0)
    assert p == np.mean(np.array(gaps) >= gaps[0] - 1e-12)


@pytest.mark.parametrize("metric", PLAIN)
def test_bootstrap_equals_the_metric_on_the_clusters_drawn(metric):
    outputs = classifiers(60, size=4)
    drawn = np.concatenate(list(resampling._draws(15, 8, np.random.default_rng(3))))
    rows = [np.arange(60).reshape(15, 4)[clusters].ravel() for clusters in drawn]
    plain = [[PLAIN[metric](outputs.labels[row], scores[row]) for scores in outputs.scores.T] for row in rows]
    assert resampling.bootstrap(outputs, metric, resamples=8, seed=3) == pytest.approx(np.array(plain))
    assert estimates(outputs, metric) == pytest.approx([PLAIN[metric](outputs.labels, s) for s in outputs.scores.T])


def test_macro_f1():
    labels, *calls = np.random.default_rng(0).integers(1, 5, (3, 200))
    outputs = Outputs(("a", "b"), np.arange(200), labels, np.column_stack(calls))
    assert estimates(outputs, "f1") == pytest.approx([f1_score(labels, one, average="macro") for one in calls])


def test_drawing_counts_of_alike_items_gives_the_known_distributions():
    outputs = classifiers(3_000, lead=0.02)
    gaps = outputs.gaps("accuracy", (0, 1))
    drawn = np.subtract(*resampling.bootstrap(outputs, "accuracy", resamples=20_000, seed=0).T)
    assert (drawn.mean(), drawn.std()) == pytest.approx((gaps.mean(), stats.sem(gaps)), rel=0.02)
    p = resampling.permutation_p(outputs, "accuracy", (0, 1), resamples=50_000, seed=0)
    assert p == pytest.approx(classical.sign(gaps).p, abs=0.005)


def test_the_bootstrap_of_a_mean_has_its_standard_error():
    outputs = results(*np.random.default_rng(1).exponential(size=(2, 301)))
    drawn = resampling.bootstrap(outputs, "mean", resamples=20_000, seed=0)
    assert drawn.mean(axis=0) == pytest.approx(outputs.scores.mean(axis=0), abs=0.002)
    assert drawn.std(axis=0) == pytest.approx(stats.sem(outputs.scores), rel=0.02)


def test_sampled_permutation_nears_the_exact_one():
    outputs = results(*np.random.default_rng(1).normal([[0.5], [0]], size=(2, 16)))
    exact, sampled = (resampling.permutation_p(outputs, "mean", (0, 1), resamples=n, seed=0) for n in (2**16, 60_000))
    assert sampled == pytest.approx(exact, abs=0.006)


def test_clusters_keep_false_positives_down():
    random, units, found = np.random.default_rng(0), np.arange(300) // 10, []
    for _ in range(150):
        first, second = random.normal(size=(2, 30))[:, units] + random.normal(size=(2, 300))
        both = (results(first, second, units), results(first, second))
        found.append([resampling.permutation_p(one, "mean", (0, 1), resamples=200, seed=0) < 0.05 for one in both])
    by_cluster, by_item = np.mean(found, axis=0)
    assert by_cluster < 0.09 < 0.3 < by_item


@given(st.lists(st.tuples(*[st.integers(0, 1)] * 3), min_size=5, max_size=80))
def test_mcnemar_and_cochran_equal_statsmodels(rows):
    right = np.array([*rows, (1, 0, 0)])
    gaps = right[:, 0] - right[:, 1]
    table = [[0, (gaps > 0).sum()], [(gaps < 0).sum(), 0]]
    if gaps.sum():
        assert classical.mcnemar(gaps).p == pytest.approx(mcnemar(table, exact=np.count_nonzero(gaps) < 25).pvalue)
    assert classical.cochran_q(right).p == pytest.approx(cochrans_q(right).pvalue)


def test_holm_equals_statsmodels():
    p = (np.random.default_rng(0).random(30) ** 4).round(3)
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@given(st.lists(st.floats(0, 1), min_size=2, max_size=12))
def test_claims_of_more_data_sets_are_harder(p):
    found = replicability(p)
    assert (found.holm >= p).all()
    assert (np.diff(found.fisher) >= 0).all()
    assert found.fisher[-1] >= max(p) - 1e-12


@pytest.mark.parametrize("metric", PLAIN)
def test_a_system_never_differs_from_itself(metric):
    outputs = classifiers(80)
    same = scored(("a", "b", "c"), outputs.units, outputs.labels, outputs.scores[:, [0, 0, 0]], None)
    assert (Contest(same, metric, resamples=100).tests()["p"] == 1).all()


@given(st.integers(0, 1_000), st.sampled_from([1e-9, 1.0, 1e9]))
def test_order_and_units_of_measure_change_no_p(seed, scale):
    first, second = np.random.default_rng(seed).integers(0, 9, (2, 12)) / 10
    one, other = (
        Contest(outputs, "mean", resamples=4_096).tests(("paired_t", "sign", "wilcoxon", "permutation"))
        for outputs in (results(first, second), results(second * scale, first * scale))
    )
    assert other.set_index("test")["p"].to_dict() == pytest.approx(one.set_index("test")["p"].to_dict())


def test_the_decision_tree():
    random, zeros = np.random.default_rng(0), np.zeros(25_000)
    cases = {
        "paired_t": [(results(stats.norm.ppf(np.linspace(0.01, 0.99, 50)), zeros[:50]), "mean")],
        "wilcoxon": [(results(random.uniform(size=25_000), zeros), "mean")],
        "sign": [(results(random.exponential(size=25_000), zeros), "mean")],
        "mcnemar": [(classifiers(25_000), "accuracy")],
        "delong": [(classifiers(60), "auc"), (classifiers(25_000, size=5), "auc")],
        "bootstrap": [(classifiers(200), "f1"), (classifiers(400, size=2), "auc")],
        "permutation": [
            (results(random.exponential(size=200), zeros[:200]), "mean"),
            (classifiers(200), "accuracy"),
            (classifiers(50), "auc"),
            (classifiers(50), "f1"),
            (classifiers(25_000, size=5), "accuracy"),
        ],
    }
    for test, examples in cases.items():
        assert {choose_test(outputs, metric, (0, 1)).test for outputs, metric in examples} == {test}
