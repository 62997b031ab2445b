from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from analysis.bias import analogies, weat
from analysis.bias.axes import find_direction, remove_direction
from analysis.bias.correlation import rank_correlation, ratio_of_shares
from analysis.bias.remainder import measure_remainder, two_means
from analysis.bias.space import Space
from analysis.bias.word_lists import Axis
from analysis.released import Source
from analysis.stats.directions import unit
from analysis.stats.proportions import clopper_pearson


def spelled(n):
    return ["w" + "".join("bcdfgjklmv"[int(digit)] for digit in f"{row:04}") for row in range(n)]


def random_space(n, dimensions, seed=0):
    return Space(spelled(n), np.random.default_rng(seed).normal(size=(n, dimensions)), Source("random"))


def pair_score(x, y, direction):
    return (x - y) @ direction / np.linalg.norm(x - y) if 0 < np.linalg.norm(x - y) <= 1 else -np.inf


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_analogies_match_gensim_and_the_pair_score_its_definition():
    space = random_space(9000, 16)
    theirs = pytest.importorskip("gensim.models").KeyedVectors(16)
    theirs.add_vectors(space.words, space.vectors)
    scores = analogies.analogy_scores(space.vectors, 3, 5, 8)
    question = {"positive": [space.words[5], space.words[8]], "negative": [space.words[3]]}
    for method, ask in (("offset", theirs.most_similar), ("3cosmul", theirs.most_similar_cosmul)):
        words, expected = zip(*ask(**question), strict=True)
        rows = space.best(scores[method], 10, without=[3, 5, 8])
        assert tuple(space.words[row] for row in rows) == words
        assert scores[method][rows] == pytest.approx(expected, rel=1e-4)
    direction = unit(space.vectors[8] - space.vectors[3])
    assert scores["pair"] == pytest.approx(
        [pair_score(y, space.vectors[5], direction) for y in space.vectors], abs=1e-5
    )
    assert np.isfinite(scores["pair"]).sum() > 50


def test_generated_pairs_match_a_search_of_every_pair():
    space = random_space(150, 6)
    direction, vectors = unit(space.vectors[0] - space.vectors[1]), space.vectors
    scored = [(pair_score(vectors[x], vectors[y], direction), x, y) for x in range(150) for y in range(150)]
    expected, used = [], set()
    for _, x, y in sorted(scored, reverse=True):
        if len(expected) < 12 and used.isdisjoint((x, y)):
            used |= {x, y}
            expected.append((x, y))
    assert [pair[:2] for pair in analogies.analogous_pairs(space, direction, 12)] == expected


def test_directions_follow_their_definitions():
    space = random_space(20, 9)
    toward, away = space.vectors[:4], space.vectors[4:8]
    words = tuple(space.words[:4]), tuple(space.words[4:8])
    means = find_direction(space, Axis(*words))
    assert means.vector == pytest.approx(unit(unit(toward.mean(0)) - unit(away.mean(0))), abs=1e-6)
    assert means.variants[1] == pytest.approx(find_direction(space, Axis(words[0][1:], words[1])).vector, abs=1e-6)

    centres = (toward + away) / 2
    component = PCA(1).fit(np.vstack([toward - centres, away - centres])).components_[0]
    paired = find_direction(space, Axis(*words, paired=True)).vector
    assert abs(paired @ component) == pytest.approx(1, abs=1e-5)
    assert (toward - away).sum(0) @ paired > 0
    assert find_direction(space, Axis(*words[::-1], paired=True)).vector == pytest.approx(-paired, abs=1e-6)


@given(n_x=st.integers(1, 6), n_y=st.integers(1, 6), seed=st.integers(0, 999), ties=st.booleans())
def test_exact_p_counts_every_split(n_x, n_y, seed, ties):
    vectors = random_space(n_x + n_y + 6, 5, seed).vectors.astype(float)
    if ties and n_x + n_y > 2:
        vectors[0] = vectors[n_x]
    x, y, a, b = np.split(vectors, [n_x, n_x + n_y, n_x + n_y + 3])
    scores = np.array([np.mean(a @ word) - np.mean(b @ word) for word in [*x, *y]])
    sums = np.array([sum(subset) for subset in combinations(scores, n_x)])
    result = weat.weat(x, y, a, b)
    assert (result.exact, result.splits) == (True, len(sums))
    assert result.p == np.mean(sums >= sums[0] - 1e-12)
    assert result.effect_size == pytest.approx((scores[:n_x].mean() - scores[n_x:].mean()) / scores.std(ddof=1))
    assert weat.weat(y, x, b, a).statistic == pytest.approx(result.statistic)


def test_an_estimated_p_is_seeded_and_near_the_exact_one(monkeypatch):
    sets = np.split(random_space(40, 5).vectors, [13, 30, 35])
    exact = weat.weat(*sets)
    monkeypatch.setattr(weat, "MOST_EXACT", 10)
    estimated = weat.weat(*sets, seed=1)
    assert not estimated.exact
    assert estimated.p == pytest.approx(exact.p, abs=0.006)
    assert estimated.p == weat.weat(*sets, seed=1).p != weat.weat(*sets, seed=2).p
    assert exact.low < exact.effect_size < exact.high


def test_two_means_finds_what_scikit_learn_does():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 8)) + np.outer(np.arange(300) < 100, np.full(8, 1.5))
    agreement = np.mean(two_means(points, seed=0) == KMeans(2, n_init=10, random_state=0).fit_predict(points))
    assert max(agreement, 1 - agreement) > 0.99


@pytest.mark.parametrize(("echo", "remains"), [(0, False), (3, True)])
def test_removal_hides_a_division_only_if_other_dimensions_echo_it(echo, remains):
    rng = np.random.default_rng(0)
    vectors, side = rng.normal(size=(2000, 20)), rng.choice([-1, 1], 2000)
    vectors[:, :2] += np.outer(side, [3, echo])
    vectors[:2] = np.outer([1, -1], np.eye(20)[0])
    space = Space(spelled(2000), vectors, Source("planted"))
    direction = find_direction(space, Axis((space.words[0],), (space.words[1],)))
    assert remove_direction(space.vectors[2:], direction.vector) @ direction.vector == pytest.approx(0, abs=1e-6)
    left = measure_remainder(space, direction)
    assert left.before.recovered > 0.99
    assert left.after.recovered > 0.9 if remains else left.after.recovered < 0.6


def test_the_correlation_is_spearmans_and_its_interval_covers():
    rng = np.random.default_rng(0)
    samples = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (400, 60))
    fits = [rank_correlation(pd.Series(sample[:, 0]), pd.Series(sample[:, 1])) for sample in samples]
    assert fits[0].rho == pytest.approx(scipy.stats.spearmanr(samples[0]).statistic)
    assert 0.92 < np.mean([fit.low < 6 / np.pi * np.arcsin(0.3) < fit.high for fit in fits]) < 0.98


def test_a_ratios_interval_is_close_to_katzs():
    top, bottom = (np.array([[k / n, *clopper_pearson(k, n)]]) for k, n in ((400, 2000), (600, 7000)))
    katz = scipy.stats.contingency.relative_risk(400, 2000, 600, 7000)
    expected = [katz.relative_risk, *katz.confidence_interval()]
    assert np.ravel(ratio_of_shares(top, bottom)) == pytest.approx(expected, rel=0.01)
