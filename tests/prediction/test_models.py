import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from analysis.demo.labelled import LABEL, LAST_YEAR, TIERS, generate_interviews
from analysis.prediction import network, svm
from analysis.prediction.choices import MODELS
from analysis.prediction.models import Models
from analysis.prediction.nested import cross_validate
from analysis.prediction.ngrams import count_grams
from analysis.stats.auc import delong, delong_paired
from tests.prediction.plain import prepared, stemmed, svm_pipeline, tfidf_pipeline


def validated(table, *, vectors=None, **asked):
    examples, choices, plan = prepared(table, **asked)
    return examples, cross_validate(Models(examples, choices, vectors).make(choices.model), examples.labels, plan)


def noise(rows, seed, *, one_in=2):
    """Texts with a long tail of rare words, as real ones have, and labels that owe them nothing."""
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{word}" for word in random.zipf(1.3, 40)) for _ in range(rows)]
    return pd.DataFrame({"text": texts, "label": np.arange(rows) % one_in == 0})


@given(st.lists(st.text("ab c", max_size=14), max_size=6))
def test_ngrams_are_scikit_learns(texts):
    texts = ["a", *texts]
    grams = count_grams(texts, np.arange(len(texts)), split=str.split, longest=3)
    theirs = CountVectorizer(ngram_range=(1, 3), token_pattern=r"\S+")
    assert np.array_equal(grams.counts.toarray(), theirs.fit_transform(texts).toarray())
    assert [grams.name(column) for column in range(grams.counts.shape[1])] == list(theirs.get_feature_names_out())


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_the_svm_equals_the_plain_pipeline_across_its_grid(interviews):
    examples, choices, _ = prepared(interviews[:90])
    grid = [svm.GRID[number] for number in (0, 5, 10, 19, 24, 37)]
    train, texts = np.arange(90) < 75, stemmed(examples.texts)
    model = svm.NgramSvm(Models(examples, choices).stems, examples.labels, grid)
    for setting, ours in zip(grid, model.fit(train, range(len(grid))).margins, strict=True):
        theirs = svm_pipeline(setting).fit(texts[train], examples.labels[train])
        assert ours == pytest.approx(theirs.decision_function(texts), abs=1e-6)


def test_leave_one_out_predictions_equal_the_plain_pipelines():
    table = noise(80, 0)
    examples, _, plan = prepared(table, scheme="subject")
    ours = validated(table, model="ngram-svm", scheme="subject", tune=False)[1].margins
    texts = stemmed(examples.texts)
    for test in plan.blocks[0].tests:
        train = plan.training_for(test)
        theirs = svm_pipeline(svm.UNTUNED).fit(texts[train], examples.labels[train]).decision_function(texts[test])
        assert ours[test] == pytest.approx(theirs, abs=1e-6)


def test_tfidf_regression_equals_scikit_learns(interviews):
    examples, choices, _ = prepared(interviews)
    train, texts = np.arange(len(interviews)) < 200, np.array(examples.texts)
    ours = Models(examples, choices).make("tfidf").fit(train, [2]).margins[0]
    theirs = tfidf_pipeline(C=3, tol=1e-9, max_iter=1000).fit(texts[train], examples.labels[train])
    assert ours == pytest.approx(theirs.decision_function(texts), abs=5e-3)


@pytest.mark.parametrize("depth", [0, 2])
def test_back_propagation_matches_finite_differences(depth):
    random = np.random.default_rng(0)
    labels = [np.column_stack([random.normal(size=8), np.arange(8) % 2]), (np.arange(8.0) % 3 == 0)[:, None] * 1.0]
    labels[0][[1, 4], 0] = np.nan
    targets, layers = [network.Targets.of(tier) for tier in labels], network.Layers(5, [2, 1], depth, random)
    drawn = np.tile(np.arange(8), (network.MEMBERS, 1))
    inputs = random.normal(size=(8, 5))[drawn]

    def loss():
        total = 0
        for tier, out in zip(targets, layers.forward(inputs)[1], strict=True):
            each = np.where(tier.binary, np.logaddexp(0, out) - tier.values * out, (out - tier.values) ** 2 / 2)
            total += (each * tier.costs).sum() / 8
        return total

    gradient = layers.gradient(inputs, targets, drawn).copy()
    for place in random.choice(len(gradient), 60):
        layers.weights[place] += 1e-3
        above = loss()
        layers.weights[place] -= 2e-3
        assert gradient[place] == pytest.approx((above - loss()) / 2e-3, abs=1e-3)
        layers.weights[place] += 1e-3


@pytest.mark.parametrize("model", MODELS)
def test_shuffled_labels_give_an_auc_near_a_half(model):
    table = noise(240, 1).assign(scale=np.random.default_rng(1).normal(size=240))
    vectors = np.random.default_rng(2).normal(size=(240, 96)) if model in ("encoder", "combined") else None
    asked = {"model": model, "tiers": [["scale"]] * (model == "multitask"), "tune": "task" not in model}
    examples, found = validated(table, vectors=vectors, **asked)
    assert delong(examples.labels, found.chances).auc == pytest.approx(0.5, abs=0.1)
    assert np.mean((found.chances - examples.labels) ** 2) < 0.265


@pytest.mark.parametrize("one_in", [2, 4])
def test_leaving_one_out_does_not_give_the_label_away(one_in):
    areas = []
    for seed in range(2):
        examples, found = validated(noise(120, seed, one_in=one_in), model="ngram-svm", scheme="subject", tune=False)
        areas.append(delong(examples.labels, found.chances).auc)
    assert np.mean(areas) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("model", ["tfidf", "ngram-svm", "multitask"])
def test_a_folds_own_labels_never_reach_its_predictions(interviews, model):
    tiers = TIERS if model == "multitask" else ()
    examples, choices, plan = prepared(interviews[:100], model=model, tiers=tiers, tune=model == "tfidf")
    (fold,) = plan.blocks[0].tests
    before = cross_validate(Models(examples, choices).make(model), examples.labels, plan).chances
    examples.labels[fold] ^= True
    examples.tiers[:] = [np.where(np.isin(np.arange(100), fold)[:, None], 7, tier) for tier in examples.tiers]
    after = cross_validate(Models(examples, choices).make(model), examples.labels, plan).chances
    assert np.array_equal(before[fold], after[fold])
    assert not np.allclose(before, after)


@pytest.mark.parametrize("scheme", ["kfold", "subject", "site"])
def test_no_person_or_copy_straddles_a_split(interviews, scheme):
    random = np.random.default_rng(0)
    # People move between sites and into the external set, and one text is copied under another name.
    table = interviews[:110].assign(site=random.choice(list("abc"), 110))
    table.loc[100, "text"] = table.loc[0, "text"].upper()
    examples, _, plan = prepared(table, scheme=scheme, external=random.random(len(table)) < 0.3)
    scored = []
    for block in (*plan.blocks, plan.final):
        for test in block.tests:
            scored += test.tolist()
            for seen in (plan.training_for(test), *(train | held for train, held in block.tuning)):
                assert not set(table["subject"][seen]) & set(table["subject"][test])
                assert not set(table["text"][seen].str.lower()) & set(table["text"][test].str.lower())
                assert not examples.external[seen].any()
                inside = test[~examples.external[test]]
                assert scheme != "site" or not set(table["site"][seen]) & set(table["site"][inside])
        for train, held in block.tuning:
            assert not set(table["subject"][train]) & set(table["subject"][held])
    assert sorted(scored) == list(range(len(table)))


def test_a_pooled_person_is_the_mean_of_their_texts(interviews):
    examples, choices, _ = prepared(interviews, pool=True)
    assert len(examples.labels) == interviews["subject"].nunique()
    person = interviews.groupby("subject")["label"].transform("size").idxmax()
    vectors = np.random.default_rng(0).normal(size=(len(interviews), 3))
    evened = vectors.copy()
    evened[[person, person + 1]] = vectors[[person, person + 1]].mean(axis=0)
    train = np.ones(len(examples.labels), bool)
    fits = [Models(examples, choices, one).make("encoder").fit(train, [0]).margins for one in (vectors, evened)]
    assert fits[0] == pytest.approx(fits[1])


def test_the_multi_task_network_wins_where_it_should():
    table = generate_interviews(seed=7)
    asked = {"label": LABEL, "external": table["year"] == LAST_YEAR, "tune": False}
    examples, single = validated(table, model="singletask", **asked)
    multi = validated(table, model="multitask", tiers=TIERS, **asked)[1]
    test = delong_paired(examples.labels, multi.chances, single.chances, clusters=examples.clusters)
    assert test.difference > 0
    assert test.p < 0.05
