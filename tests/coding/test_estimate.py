import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaincinv

import undertold
from analysis.coding import sampling
from analysis.coding.classifier import Examples, score_records
from analysis.coding.estimate import (
    Reviews,
    estimate_accuracy,
    estimate_change,
    estimate_share,
    reviews_for_width,
    smoothed_rates,
)
from analysis.study.coding.scoring import read_features


def reviews(sizes, reviewed, present, unsettled=None):
    return Reviews(*map(np.array, (sizes, reviewed, present, unsettled or [0] * len(sizes))))


def width(interval):
    return interval.high - interval.low


@given(st.lists(st.sampled_from([0, 3, 70, 900, 400_000]), min_size=4, max_size=4).filter(any), st.integers(40, 5000))
def test_an_allocation_uses_every_review_and_leaves_no_stratum_out(sizes, wanted):
    sizes = np.array(sizes)
    first = sampling.allocate(sizes, wanted)
    more = sampling.allocate_more(sizes, first, np.array([0.8, 0.2, 0.01, 0.1]), 77)
    assert (first.sum(), (first + more).sum()) == (min(wanted, sizes.sum()), min(wanted + 77, sizes.sum()))
    assert (first >= np.minimum(sizes, 10)).all()
    assert (more >= 0).all()
    assert (first + more <= sizes).all()


def test_a_common_code_is_sampled_100_100_200():
    assert sampling.allocate(np.array([4_600, 5_900, 29_000, 0]), 400).tolist() == [100, 100, 200, 0]


def test_any_kind_of_score_makes_strata():
    assert sampling.stratify(np.array([0.9, 0.5, 0.3, 0.1, 0, np.nan])).tolist() == [0, 0, 1, 2, 2, 3]
    assert np.bincount(sampling.stratify(np.arange(1000.0) - 500)).tolist() == [50, 150, 800]
    assert np.bincount(sampling.stratify(np.repeat([0.0, 7], [990, 10]))).tolist() == [10, 0, 990]


def test_one_stratum_gives_the_jeffreys_interval():
    found = estimate_share(reviews([10**7], [400], [16]))
    assert (found.value, found.low, found.high) == pytest.approx(
        (0.04, *betaincinv(16.5, 384.5, [0.025, 0.975])), abs=6e-4
    )


def test_a_census_is_exact_and_unknowns_become_bounds():
    found = estimate_share(reviews([50, 150], [50, 150], [30, 10], [4, 6]))
    assert (found.value, found.low, found.high) == (0.2, 0.2, 0.25)


def test_a_perfect_score_keeps_the_truth_inside_the_interval():
    found = estimate_share(reviews([1_000, 9_000], [20, 20], [20, 0]))
    assert found.value == 0.1
    assert found.low < 0.095
    assert found.high > 0.15


def test_a_change_is_found_only_when_there_is_one():
    early, late = reviews([500, 9_500], [50, 150], [45, 1]), reviews([1_500, 8_500], [50, 150], [45, 2])
    assert estimate_change(early, late).low > 0.04
    assert estimate_change(early, early).low < 0 < estimate_change(early, early).high


def test_precision_and_recall_cover_when_the_rule_is_not_the_stratifier():
    rng, sizes, reviewed = np.random.default_rng(0), np.array([300, 400, 3_300]), np.array([100, 100, 200])
    chances = np.array([[0.05, 0.27, 0.01, 0.67], [0.72, 0.06, 0.08, 0.14], [0.89, 0.003, 0.1, 0.007]])
    _, missed, false, found = sizes @ chances
    covered = []
    for _ in range(150):
        precision, recall = estimate_accuracy(sizes, rng.multinomial(reviewed, chances).reshape(3, 2, 2))
        truths = ((precision, found / (found + false)), (recall, found / (found + missed)))
        covered.append([one.low <= truth <= one.high for one, truth in truths])
    assert (np.mean(covered, axis=0) >= 0.9).all()


def test_the_planned_reviews_do_reach_the_width():
    rng, sizes, rates = np.random.default_rng(0), np.array([1_500, 2_000, 36_000]), np.array([0.8, 0.15, 0.005])
    so_far = reviews(sizes, [100, 100, 200], [80, 15, 1])
    more = reviews_for_width(so_far, 0.012)
    extra = sampling.allocate_more(sizes, so_far.reviewed, smoothed_rates(so_far), more)
    reached = [
        width(estimate_share(reviews(sizes, so_far.reviewed + extra, so_far.present + rng.binomial(extra, rates))))
        for _ in range(30)
    ]
    assert 0.009 < np.median(reached) < 0.0125
    assert reviews_for_width(so_far, 0.1) == 0
    assert reviews_for_width(reviews(sizes, [100, 100, 200], [80, 15, 1], [0, 0, 10]), 0.01) is None


@pytest.fixture(scope="module")
def msha(built_once, public_data):
    file = public_data / "narratives" / "msha.parquet"
    study = built_once("msha-coding", lambda folder: undertold.build(folder, records=file, topics=20, quick=True))
    return study.part(read_features), pd.read_parquet(file)["body_part"]


@pytest.mark.parametrize(("body_part", "prevalence"), [("BACK", 0.12), ("ANKLE", 0.04), ("ELBOW", 0.014)])
def test_the_interval_covers_and_beats_a_simple_random_sample(msha, body_part, prevalence):
    """1,000 samples of 400: fifty under each of twenty scores, each trained on 1,500 further labels."""
    features, labels = msha
    cases, rng, covered, widths = labels.str.startswith(body_part).to_numpy(), np.random.default_rng(0), [], []
    assert cases.mean() == pytest.approx(prevalence, rel=0.03)
    for _ in range(20):
        trained = rng.choice(len(cases), 1_500, replace=False)
        strata = sampling.stratify(score_records(features, Examples(trained, cases[trained]), np.zeros_like(cases)))
        strata[trained] = sampling.OUTSIDE
        sizes, truth = np.bincount(strata[strata >= 0], minlength=4), cases[strata >= 0].mean()
        wanted = sampling.allocate(sizes, 400)
        for _ in range(50):
            drawn = sampling.draw(strata, wanted, rng)
            found = estimate_share(reviews(sizes, wanted, np.bincount(strata[drawn[cases[drawn]]], minlength=4)))
            covered.append(found.low <= truth <= found.high)
            widths.append(width(found))
    hits = rng.binomial(400, cases.mean(), 2_000)[:, None]
    simple = np.diff(betaincinv(hits + 0.5, 400.5 - hits, [0.025, 0.975])).mean()
    assert np.mean(covered) >= 0.93
    assert np.mean(widths) <= 0.75 * simple
