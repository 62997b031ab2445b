"""The whole pipeline, on data whose answer is known."""

import numpy as np
import pytest

import undertold
from analysis.demo.deaths import generate_deaths
from analysis.study.narratives import Narratives

NINE_DRUGS = "alprazolam,clonazepam,diazepam,lorazepam,zolpidem,oxycodone,hydrocodone,tramadol,morphine"


@pytest.fixture(scope="module")
def deaths():
    return generate_deaths()


@pytest.fixture(scope="module")
def found(demo_study, deaths):
    """Each planted theme's best topic, with the F1 of that topic's presence against the truth."""
    present = demo_study.part(Narratives).windows.astype(bool).toarray()
    truth = deaths.mentions[[theme.name for theme in deaths.themes]].to_numpy()
    f1 = 2 * (truth.T.astype(np.float32) @ present) / (truth.sum(axis=0)[:, None] + present.sum(axis=0))
    return {theme.name: (int(row.argmax()) + 1, row.max()) for theme, row in zip(deaths.themes, f1, strict=True)}


def test_the_planted_themes_come_back(found):
    scores = np.array([score for _, score in found.values()])
    assert np.mean(scores > 0.7) >= 0.8
    assert np.median(scores) > 0.9


def test_the_planted_odds_ratios_come_back(demo_study, deaths, found):
    planted = next(theme.odds_ratios for theme in deaths.themes if theme.name == "sedatives")
    result = undertold.regress(demo_study, concept="sedatives", on=["sex", "manner", "age"])
    rows = result.table.set_index(result.table["level"].str.lower())
    assert result.notes[0].startswith("A mention is any passage that the model gave to topic")
    for level in ("female", "undetermined", "homicide"):
        assert rows.loc[level, "low"] < planted[level] < rows.loc[level, "high"]

    everything = undertold.differences(demo_study, on=["sex", "manner", "age"]).table.set_index("topic")
    pairs = [
        (theme.odds_ratios.get("female", 1), everything.loc[str(found[theme.name][0]), "odds_ratio"])
        for theme in deaths.themes
        if found[theme.name][1] > 0.7
    ]
    assert np.median(np.abs(np.diff(np.log(pairs)))) < 0.1
    assert np.corrcoef(np.log(pairs).T)[0, 1] > 0.9


def test_cook_county_odds_ratios(cook_study):
    where = {"manner": ["Suicide", "Accident", "Undetermined"], "sex": ["Male", "Female"]}
    table = undertold.regress(
        cook_study, words=NINE_DRUGS, on=["sex", "manner"], where=where, adjust_length=False
    ).table
    expected = {"Male": 1, "Female": 1.3916, "Suicide": 1, "Accident": 1.9490, "Undetermined": 0.5945}
    assert table.set_index("level")["odds_ratio"].to_dict() == pytest.approx(expected, abs=5e-5)


def test_cook_county_has_a_sedative_topic_of_its_own(cook_study):
    drugs = set(NINE_DRUGS.split(","))
    assert max(len(drugs & set(words[:10])) for words in cook_study.part(Narratives).top_words) >= 4
    result = undertold.regress(cook_study, concept="sedatives", on="sex", where={"manner": "Suicide"})
    assert "falls back" not in result.notes[0]
    assert result.table.set_index("level").loc["Female", "low"] > 1


def test_aviation_reports_give_topics_that_a_pilot_would_recognise(public_data, tmp_path):
    study = undertold.build(tmp_path, records=public_data / "narratives" / "ntsb.parquet", quick=True)
    topics = [" ".join(words).replace("_", " ").split() for words in study.part(Narratives).top_words]
    for theme in (
        "fuel tank",
        "student instructor",
        "carburetor icing",
        "wind gust",
        "wires lines",
        "fog visibility",
    ):
        assert any(set(theme.split()) <= set(words) for words in topics), theme
