import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.build.validation import locate_encoder
from analysis.prediction.encoder import DEFAULT_ENCODER, encode


@pytest.fixture
def labelled(public_data):
    return lambda name: public_data / "labelled" / f"{name}.parquet"


@pytest.mark.parametrize(("model", "least"), [("ngram-svm", 0.80), ("tfidf", 0.82)])
def test_dreaddits_official_split(labelled, model, least):
    asked = {"holdout": ("split", "test"), "model": model, "tune": model == "tfidf"}
    external = undertold.validate(labelled("dreaddit"), text="text", label="label", **asked).table.iloc[1]
    assert external["n"] == 715
    assert external["auc"] >= least


def test_worry_keeps_its_auc_and_loses_its_calibration_a_year_later(labelled):
    result = undertold.validate(labelled("rwwd_worry"), text="text", label="label", later=("year", 2021))
    before, after = (row for _, row in result.table.iterrows())
    assert after["auc"] == pytest.approx(before["auc"], abs=0.05)
    assert abs(before["intercept"]) < 0.1
    assert after["intercept"] < -0.5
    assert "too high" in result.details["show"]("calibration").finding
    assert "had not seen that person" in " ".join(result.notes)


def test_the_two_networks_are_reported_with_a_paired_test(labelled):
    tiers = [["wd_social", "wd_emotional", "wd_physical"], ["thwarted_belonging", "perceived_burden"]]
    asked = {"label": "suicidewatch", "model": "multitask", "tiers": tiers, "tune": False}
    result = undertold.validate(labelled("irf_multiwd_sdcnl"), text="text", **asked)
    assert min(result.table.loc[0, ["auc", "single_task_auc"]]) > 0.65
    assert "the single-task network (" in result.finding


@pytest.mark.models
def test_the_encoder_reads_the_whole_of_a_long_text():
    filler, endings = (
        "The meeting was moved to the afternoon. " * 80,
        ["She baked bread. " * 40, "He fixed the car. " * 40],
    )
    texts = [filler + ending for ending in endings] + endings
    folder = locate_encoder(DEFAULT_ENCODER, download=True)
    vectors = encode(texts, folder)
    assert (vectors[0] - vectors[1]) @ (vectors[2] - vectors[3]) > 0.2
    assert encode(texts[2:3], folder)[0] == pytest.approx(vectors[2], abs=1e-5)


@pytest.mark.models
def test_the_encoder_learns_from_few_real_texts_but_not_from_shuffled_labels(labelled, saved):
    table = pd.read_parquet(labelled("dreaddit")).query("split == 'train'").sample(300, random_state=0)
    table["shuffled"] = np.random.default_rng(0).permutation(table["label"])
    real, shuffled = (
        undertold.validate(saved(table), text="text", label=label, model=model, download=True).table["auc"][0]
        for label, model in (("label", "combined"), ("shuffled", "encoder"))
    )
    assert real > 0.75
    assert shuffled == pytest.approx(0.5, abs=0.1)
