import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undertold
from analysis.disclosure.policy import Policy
from analysis.errors import InputError
from analysis.intake.choices import RecordChoices
from analysis.intake.lengths import quartiles_by_group
from analysis.intake.records import read_records
from analysis.released import Source
from analysis.views.quality import named_parts
from analysis.views.statement import as_text


@pytest.fixture(scope="module")
def study(exports, built_once):
    def make(folder):
        undertold.build(folder, records=exports / "deaths.csv", topics=12, mask=["Zebedee"], quick=True)
        undertold.apply(folder, records=exports / "later.csv")
        return undertold.open_study(folder)

    return built_once("intake", make)


@pytest.fixture(scope="module")
def records(exports):
    """The same deaths, with their words counted by pandas."""
    parts = []
    for name, start in (("deaths.csv", 0), ("later.csv", 20)):
        read = read_records(RecordChoices(file=exports / name))
        words = sum(text.fillna("").str.count(r"[A-Za-z0-9]+") for _, text in read.narratives.to_pandas().items())
        parts.append(read.factors.astype(str).assign(words=words)[start:])
    return pd.concat(parts, ignore_index=True)


def test_the_rows_add_up(study, records):
    rows = undertold.quality(study).table.set_index("reason")["rows"]
    assert rows.to_dict() == {
        "Rows below the header": 1_504,
        "Blank rows": 2,
        "Notes and totals": 2,
        "Ids that the study already had": 20,
        "Records": 1_480,
        "With a narrative": (records["words"] > 0).sum(),
        "Without a narrative": (records["words"] == 0).sum(),
    }
    assert "Left out, as it names people: LastName." in undertold.quality(study).notes


def test_each_narrative_column_is_split_into_text_placeholders_and_blanks(study):
    result = undertold.quality(study, check="missing")
    assert result.table.groupby("column")["records"].sum().to_dict() == {"NarrativeCME": 1_500, "NarrativeLE": 1_500}
    bars = go.Figure(undertold.figure(result).to_dict()).data
    assert [bar.name for bar in bars] == ["Text", "Placeholder", "Empty"]
    np.testing.assert_allclose(np.sum([bar.x for bar in bars], axis=0), 1)


def test_lengths_agree_with_pandas_and_small_groups_are_withheld(study, records):
    result = undertold.quality(study, by="unit")
    table = result.table.set_index("group")
    expected = records[records["words"] > 0].groupby("Unit")["words"].quantile([0.25, 0.5, 0.75]).unstack()
    quartiles = table[["lower_quartile", "median", "upper_quartile"]]
    np.testing.assert_array_equal(quartiles.drop("Rare"), expected.loc[quartiles.index].drop("Rare"))
    assert table.loc["Rare"].drop("status").isna().all()
    assert list(go.Figure(undertold.figure(result).to_dict()).data[0].x) == table["median"].dropna().tolist()


def test_sites_by_year_agree_with_a_crosstab(study, records):
    result = undertold.quality(study, check="sites", where={"sex": "Male"})
    men = records[records["sex"] == "Male"]
    expected = pd.crosstab(men["site"], men["year"]).stack()
    found = result.table.set_index(["site", "year"])["records"].astype(float)
    np.testing.assert_array_equal(found[expected.index], expected.mask(expected.between(1, 9)))
    shown, withheld = (np.array(cells.z, float) for cells in go.Figure(undertold.figure(result).to_dict()).data)
    assert (np.nansum(shown), np.isfinite(withheld).sum()) == (found.sum(), found.isna().sum())


@given(st.lists(st.tuples(st.integers(0, 5_000), st.integers(0, 4)), min_size=1))
def test_quartiles_are_numpys(pairs):
    words, groups = np.array(pairs).T
    for group, found in enumerate(quartiles_by_group(words, groups, 5).T):
        own = words[groups == group]
        np.testing.assert_allclose(found, np.quantile(own, [0.25, 0.5, 0.75]) if len(own) else np.nan)


@given(st.lists(st.integers(0, 30), min_size=2, max_size=5).filter(lambda counts: sum(counts) >= 10))
def test_a_total_never_gives_away_a_lone_withheld_part(counts):
    released = named_parts(dict(zip("abcde", counts, strict=False)), Source(""), Policy()).table["records"]
    assert released.isna().sum() != 1
    assert not released.between(1, 9).any()


def test_the_statement_is_filled_from_the_data_and_keeps_the_owners_words(study, tmp_path, exports):
    text = as_text(undertold.data_statement(study))
    assert "1,480 deaths from 14 sites" in text
    assert "deaths.csv and later.csv" in text
    assert "1 word is masked" in text
    assert "zebedee" not in text.lower()

    own = undertold.build(tmp_path / "own", records=exports / "later.csv", topics=5, quick=True)
    undertold.write_statement(own, "short form", "Our own words.")
    assert undertold.data_statement(undertold.build(own, topics=6, quick=True)).finding == "Our own words."
    undertold.write_statement(own, "short form", "")
    assert "300 deaths" in undertold.data_statement(own).finding
    with pytest.raises(InputError, match="no section"):
        undertold.write_statement(own, "colour", "Blue")


def test_the_commands(study, cli, markup):
    assert json.loads(cli("quality", study.folder, "--format", "json").stdout)[0]["rows"] == 1_504
    assert f"'{markup}" in cli("quality", study.folder, "--by", "unit", "--format", "csv").stdout
    assert "Curation rationale" in cli("data-statement", study.folder).stdout
    assert cli("data-statement", study.folder, "--short").stdout == undertold.data_statement(study).finding + "\n"
    for wrong in (["--check", "lengths"], ["--by", "colour"], ["--where", "sex=Male"]):
        assert cli("quality", study.folder, *wrong).returncode == 2
