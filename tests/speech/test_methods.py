"""Unpacking, closeness and the model, against plain versions of each."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.speech import content, findings, measures, model, sentences, unpacking
from analysis.stats.directions import unit


def lexicon(words=1_500, dimensions=48):
    random = np.random.default_rng(0)
    centres = random.normal(0.3, 1, (words // 15, dimensions))
    return np.repeat(centres, 15, axis=0) + random.normal(size=(words, dimensions))


def one_at_a_time(target, words, rate):
    weights, velocity = np.zeros((2, len(words)))
    for step in range(1, 501):
        velocity = 0.8 * velocity + rate * words @ (target - weights @ words)
        weights = weights + velocity
        pruned = weights < step / (100 * 500)
        weights[pruned] = velocity[pruned] = 0
    return weights


@pytest.mark.parametrize("words", [150, 1_500])
def test_batched_descent_equals_the_plain_loop(words):
    vectors, random = lexicon(words), np.random.default_rng(1)
    targets = unpacking.sentence_vectors([random.integers(words, size=size) for size in (1, 2, 5, 9, 20)], vectors)
    rate = unpacking.step_size(unit(vectors))
    plain = np.array([one_at_a_time(target, unit(vectors), rate) for target in targets])
    assert unpacking.descend(targets, unit(vectors), rate) == pytest.approx(plain, abs=1e-9)


@given(st.integers(0, 1_000), st.integers(3, 70))
def test_the_cut_has_the_greatest_f_ratio(seed, survivors):
    weights = np.append(np.random.default_rng(seed).exponential(size=survivors), np.zeros(60))
    top = np.sort(weights)[::-1][:50]
    within = [top[:cut].var() * cut + top[cut:].var() * (50 - cut) for cut in range(1, 50)]
    ratios = [(top.var() * 50 - rest) / (rest / 48) for rest in within]
    assert unpacking.high_group(weights[None])[0] == np.argmax(ratios) + 1


def test_distinct_words_each_count_and_repeats_do_not():
    vectors = np.random.default_rng(0).normal(size=(400, 200)).astype(np.float32)
    said = [[1, 2, 3, 4], [7, 7, 8, 8], [4, 3, 2, 1], [9]]
    assert list(unpacking.unpack(said, vectors).meanings) == [4, 2, 4, 1]


def test_sentences_keep_only_content_words():
    text = "Um, Dr. Lee’s dog didn't bark [laughs] at 9 p.m. today!  Yeah. Rain\nfell"
    found = [[word for word in words if sentences.is_content(word)] for words in sentences.split_sentences([text])]
    assert found == [["dr", "lee", "dog", "bark", "today"], [], ["rain", "fell"]]


def test_unpunctuated_speech_is_cut_and_cased_vectors_are_found():
    words = [a + b for a in "bcdfghjklp" for b in "qrstvwxzjkl"] + ["Monday"]
    made = sentences.make_lexicon(words, np.ones((len(words), 3)), {"monday"})
    [speech] = sentences.look_up([[["monday"] * 45 + ["the", "unheard"]]], made)
    assert (list(map(len, speech.sentences)), speech.words, speech.content_words) == ([15, 15, 15], 47, 46)


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=6), min_size=1, max_size=8))
def test_the_shuffle_keeps_vocabulary_and_lengths(said):
    shuffled = sentences.shuffle_words(said, np.random.default_rng(0))
    assert list(map(len, shuffled)) == list(map(len, said))
    assert sorted(np.concatenate(shuffled)) == sorted(np.concatenate(said))


@given(st.lists(st.integers(1, 30), min_size=1, max_size=9), st.integers(9, 200))
def test_the_sample_of_sentences_fills_its_budget_evenly(counts, budget):
    speeches = [sentences.Speech([[0]] * count, 1, 1) for count in counts]
    drawn = [len(speech.sentences) for speech in findings._sample(speeches, budget, np.random.default_rng(0))]
    assert drawn == list(np.minimum(counts, max(drawn)))
    assert sum(drawn) <= budget
    assert drawn == counts or np.minimum(counts, max(drawn) + 1).sum() > budget


@pytest.mark.parametrize("held_to", [1, 3, 7])
def test_closeness_is_the_mean_best_cosine_over_every_choice_of_sentences(held_to):
    said, probes = np.split(unit(np.random.default_rng(0).normal(size=(11, 5))), [7])
    plain = np.mean([(np.array(choice) @ probes.T).max(axis=0) for choice in combinations(said, held_to)], axis=0)
    assert content.closeness([said], probes, held_to)[0] == pytest.approx(plain)


@pytest.fixture(scope="module")
def speakers():
    """Forty speakers, of whom the even ones also say the words 0 to 14, and their probes."""
    vectors, random = unit(lexicon(60, 16)), np.random.default_rng(0)
    said = [vectors[np.append(random.integers(15, 60, 6), random.integers(15 + 45 * (n % 2)))] for n in range(40)]
    return said, vectors, np.arange(40) % 2 == 0


def test_what_is_ordinary_in_the_reference_corpus_does_not_stand_out(speakers):
    said, vectors, labels = speakers
    plain, against = (
        content.probe(said, vectors, reference=reference).themes(labels, np.ones(40, bool))
        for reference in (None, np.tile(vectors[:15], (5, 1)))
    )
    assert (plain.probes[:5] < 15).all()
    assert (against.probes[:5] >= 15).all()


def test_the_holdouts_labels_change_nothing_that_is_learned(speakers):
    said, vectors, labels = speakers
    folds, probed = model.deal(labels, holdout=0.3, seed=0), content.probe(said, vectors)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["density", "sentence_length"])
    one, flipped = (model.fit_model(table, probed, y, folds) for y in (labels, labels ^ (folds < 0)))
    assert (labels[folds < 0].sum(), (folds < 0).sum()) == (6, 12)
    pd.testing.assert_frame_equal(one.terms, flipped.terms)
    assert list(flipped.holdout["auc"]) == pytest.approx(list(1 - one.holdout["auc"]))


def test_wald_tests_equal_statsmodels_but_for_contents_doubled_variance():
    random = np.random.default_rng(0)
    design = sm.add_constant(random.normal(size=(90, 2)))
    labels = design[:, 1] + random.logistic(size=90) > 0
    theirs, ours = sm.Logit(labels, design).fit(disp=0), model.wald_tests(design, labels)
    assert list(ours["odds_ratio"]) == pytest.approx(np.exp(theirs.params[1:]))
    assert list(ours["wald"]) == pytest.approx(theirs.tvalues[1:] ** 2 / [1, 2])
    assert ours["p"][0] == pytest.approx(theirs.pvalues[1])
    assert model.wald_tests(design, design[:, 1] > 0)["p"].isna().all()


def test_a_measure_that_does_not_vary_is_not_tested():
    values, labels = np.random.default_rng(0).normal(size=30), np.arange(30) < 12
    table = pd.DataFrame({"varied": values, "flat": 1 + values * 1e-8})
    grouped, rated = measures.between_groups(table, labels), measures.against_ratings(table, np.arange(30.0))
    assert grouped["p"][0] == pytest.approx(stats.ttest_ind(values[:12], values[12:], equal_var=False).pvalue)
    assert rated["rho"][0] == pytest.approx(table["varied"].rank().corr(pd.Series(range(30))))
    assert np.isnan([grouped["p"][1], rated["p"][1]]).all()


def test_ratings_that_only_follow_length_have_nothing_to_do_with_density_net_of_it():
    random = np.random.default_rng(0)
    length = random.integers(2, 15, 2_000)
    density = np.where(random.random(2_000) < length / 40, 0.8, 1.0)
    net = density - pd.Series(density).groupby(length).transform("mean")
    table = pd.DataFrame({"density": density, "density_net_of_length": net, "sentence_length": length})
    rho = measures.against_ratings(table, length + random.normal(size=2_000))["rho"]
    assert rho[0] < -0.15 < -0.05 < rho[1] < 0.05
