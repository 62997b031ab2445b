import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analysis.demo.deaths import generate_deaths
from analysis.demo.sentences import compile_grammar, write_texts
from analysis.demo.themes import MANNERS, read_demo_asset
from analysis.errors import InputError

REPORTS = ["NarrativeCME", "NarrativeLE"]


@pytest.fixture(scope="module")
def deaths():
    return generate_deaths()


@pytest.fixture(scope="module")
def text(deaths):
    reports = deaths.table[REPORTS].replace(read_demo_asset("population")["placeholders"], None).fillna("")
    return (reports["NarrativeCME"] + " " + reports["NarrativeLE"]).str.strip().str.lower()


@pytest.fixture(scope="module")
def covariates(deaths, text):
    table = deaths.table
    manner = table["AbstractorDeathmanner_c"].str.lower()
    columns = {
        "const": 1,
        "female": table["Sex"] == "Female",
        "age": (table["AgeYears_c"].astype(int) - 45) / 10,
        "year": (table["IncidentYear"] - 2015) / 10,
        "length": np.log2(text.str.count(" ") + 1),
        **{name: manner.str.startswith(name) for name in MANNERS[1:]},
    }
    return pd.DataFrame(columns).astype(float)[deaths.has_narrative]


def errors_of_recovery(deaths, theme, covariates):
    """How far each fitted log odds ratio is from the planted one, in standard errors."""
    planted = pd.Series(theme.odds_ratios)
    outcome = deaths.mentions[theme.name][covariates.index]
    unseen = [manner for manner in MANNERS[1:] if outcome[covariates[manner] == 1].sum() < 10]
    rows = covariates[unseen].sum(axis=1) == 0
    fit = sm.Logit(outcome[rows], covariates[rows].drop(columns=unseen)).fit(disp=False)
    return ((fit.params - np.log(planted)) / fit.bse).dropna()


def test_a_regression_recovers_the_planted_odds_ratios(deaths, covariates):
    themes = [theme for theme in deaths.themes if theme.shares[0]]
    errors = pd.DataFrame({theme.name: errors_of_recovery(deaths, theme, covariates) for theme in themes}).T
    planted = errors.drop(columns="length").stack().dropna()
    assert len(planted) > 250
    assert planted.abs().max() < 4
    assert (planted.abs() < 1.96).mean() > 0.9
    # Words only approximate the planted length, which is in sentences.
    assert errors["length"].abs().median() < 2


def test_the_sedative_effects_need_no_length_term(deaths, covariates):
    sedatives = next(theme for theme in deaths.themes if theme.name == "sedatives")
    assert errors_of_recovery(deaths, sedatives, covariates.drop(columns=["length", "year"])).abs().max() < 3
    odds = sedatives.odds_ratios
    assert min(odds["female"], odds["undetermined"]) > 2
    assert odds["homicide"] < 0.2


def test_mentions_are_what_the_text_says(deaths, text):
    assert 45 <= len(deaths.themes) <= 55
    sample = text.head(6000)
    for theme in deaths.themes:
        said = sample.str.contains(rf"\b(?:{'|'.join(theme.words)})\b")
        meant = deaths.mentions[theme.name].head(6000)
        assert not (said & ~meant).any(), theme.name
        assert said[meant].mean() > 0.95, theme.name


def test_each_theme_has_a_vocabulary_of_its_own(deaths):
    words = [word for theme in deaths.themes for word in theme.words]
    assert len(words) == len(set(words))
    assert all(15 <= len(theme.words) <= 30 for theme in deaths.themes)


def test_missing_reports_carry_nothing(deaths, text):
    assert deaths.has_narrative.equals(text != "")
    assert 0.02 < (text == "").mean() < 0.06
    assert not deaths.mentions[text == ""].any(axis=None)
    assert deaths.table["NarrativeLE"].isna().any()
    assert (deaths.table["NarrativeLE"] == "No report on file").any()


def test_length_is_uneven_and_follows_race_and_site(deaths, text):
    words = deaths.table["NarrativeCME"].str.count(" ").add(1).where(lambda n: n > 5)
    assert 50 < words.mean() < 100
    assert words.max() > 4 * words.median()
    for column, spread in (("RaceEthnicity_c", 1.15), ("SiteID", 1.35)):
        means = words.groupby(deaths.table[column]).mean()
        assert means.max() / means.min() > spread
    assert text.str.len().corr(deaths.mentions.sum(axis=1)) > 0.4


def test_the_typing_is_as_rough_as_an_abstractors(deaths):
    reports = deaths.table["NarrativeCME"].dropna()
    assert 0.03 < reports.str.isupper().mean() < 0.12
    for mark in ("V's", "V’s", "GSW", "y/o", " hx ", "Rx", "ETOH"):
        assert reports.str.contains(mark, regex=False).any(), mark
    assert not reports.str.contains(r"[{}|]|  ").any()
    assert 0 < reports.str.contains("certfied|certiifed|ceritfied").mean() < 0.001


def test_pronouns_follow_the_decedent(deaths, text):
    women = deaths.table["Sex"] == "Female"
    assert not text[women].str.contains(r"\bhe was last seen").any()
    assert not text[~women].str.contains("she was last seen").any()
    assert 0.01 < text[women].str.contains("her wife").sum() / text[women].str.contains("her husband").sum() < 0.12


def test_the_coded_fields_hang_together(deaths):
    table = deaths.table
    assert not table.duplicated(["SiteID", "IncidentYear", "IncidentID"]).any()
    assert (table["ResidenceFIPS"] // 1000).groupby(table["SiteID"]).nunique().eq(1).all()
    assert table.groupby("IncidentYear")["SiteID"].nunique().is_monotonic_increasing
    assert table.groupby("SiteID")["IncidentYear"].min().nunique() > 3
    assert (table["SexualOrientation"] == "Unknown").mean() > 0.8
    ticked = (table["DepressedMood_c"] == "Yes").groupby(deaths.mentions["depression"]).mean()
    assert 0 < ticked[False] < 0.05
    assert 0.7 < ticked[True] < 0.9


@pytest.mark.parametrize("records", [1, 2, 500])
def test_the_seed_decides_everything(records):
    first = generate_deaths(records=records, seed=3).table
    assert len(first) == records
    pd.testing.assert_frame_equal(first, generate_deaths(records=records, seed=3).table)
    assert not first.equals(generate_deaths(records=records, seed=4).table)


@pytest.mark.parametrize("options", [{"records": 0}, {"records": 10**9}, {"seed": -1}])
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        generate_deaths(**options)


def test_templates_agree_in_articles_and_never_repeat_a_word():
    grammar = compile_grammar(
        [(["{he} had a {x}, {x} and {x}."], {"x": ["apple", "pear", "fig", "plum"]})], [{"he": ["he", "she"]}]
    )
    rows = np.arange(200)
    written = write_texts(grammar, text=rows, family=rows * 0, facts=rows[:, None] % 2, rng=np.random.default_rng(0))
    for row, sentence in enumerate(written.to_pylist()):
        pronoun, article, *fruit = re.fullmatch(r"(\w+) had (an?) (\w+), (\w+) and (\w+)\.", sentence).groups()
        assert pronoun == ("He", "She")[row % 2]
        assert (article == "an") == (fruit[0] == "apple")
        assert len(set(fruit)) == 3
