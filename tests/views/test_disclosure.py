import csv
import io
import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undertold
from analysis.assets import ROOT
from analysis.disclosure.gate import release_counts, release_shares
from analysis.disclosure.policy import Policy
from analysis.released import Source
from analysis.topics.concepts import Concept
from analysis.views.concepts import concept_count, concept_shares
from analysis.views.export import to_csv, to_json
from analysis.views.overview import contents
from tests.made_up import RARE_NAME


def shares(mentions, records, policy=None):
    return release_shares({}, np.array([mentions]), np.array(records), Source("test"), policy or Policy())


@pytest.mark.parametrize(
    ("mentions", "records", "status"),
    [
        *((0, 500, "shown"), (1, 500, "withheld"), (9, 500, "withheld"), (10, 500, "shown"), (490, 500, "shown")),
        *((491, 500, "withheld"), (500, 500, "shown"), (0, 9, "withheld"), (0, 0, "withheld"), (10, 29, "unreliable")),
        *((20, 40, "unreliable"), (25, 50, "shown"), (0, 40, "unreliable")),
    ],
)
def test_the_rules_for_shares(mentions, records, status):
    row = shares([mentions], [records]).table.iloc[0]
    assert row["status"] == status
    assert row[["mentions", "share", "low", "high"]].isna().tolist() == [status == "withheld"] * 4
    assert pd.isna(row["records"]) == (records < 10)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 9))
def test_nothing_released_depends_on_a_withheld_value(small, short, tiny):
    def sent(mentions, records):
        table = shares(mentions, records).table
        # The buffers are what a browser would be sent, values under a null included.
        return [
            buffer and buffer.to_pybytes() for column in pa.table(table).columns for buffer in column.chunk(0).buffers()
        ]

    assert sent([small, 200 - short, tiny // 2, 40], [300, 200, tiny, 100]) == sent([5, 195, 0, 40], [300, 200, 1, 100])


def test_the_owner_sets_the_threshold_and_rates_are_flagged():
    table = pd.DataFrame({"deaths": [0, 4, 5, 20, None], "rate": [0, 0.4, 0.5, 2, None]})
    released = release_counts(table, Source("test"), Policy(min_count=5), count="deaths", derived=["rate"], rates=True)
    assert released.table["status"].tolist()[:4] == ["unreliable", "withheld", "unreliable", "shown"]
    assert released.table[["deaths", "rate"]].isna().all(axis=1).tolist() == [False, True, False, False, True]


def test_a_total_never_gives_away_a_lone_withheld_count(build, records):
    table = records.assign(group=np.repeat(["a", "b", "c", "d"], [700, 500, 295, 5]), text=records["text"] + " and so")
    table.loc[[*range(100, 160), *range(700, 730), *range(1200, 1203)], "text"] += " marker"
    table.loc[200:211, "text"] += ". No ketamine."
    table.loc[300:302, "text"] += " ketamine"
    table.loc[:4, "manner"], table.loc[5:, "manner"] = "Rare", table["manner"][5:].replace("Undetermined", "Suicide")
    study = build(table)
    rows = undertold.regress(study, words="marker", on="group", where={"group": ["a", "b", "c"]}).table.set_index(
        "level"
    )
    assert rows["events"].isna().tolist() == rows["unadjusted_odds_ratio"].isna().tolist() == [False, True, True]
    assert rows.loc["b", "odds_ratio"] > 0
    assert contents(study).table["records"].isna().sum() == 2
    assert not any("Not counted" in note for note in undertold.define(study, "K", words="ketamine").notes)
    for describe in (
        lambda: contents(study, where=(("group", "d"),)),
        lambda: undertold.regress(study, topic=1, on="sex", where={"group": "d"}),
    ):
        with pytest.raises(undertold.UndertoldError, match="Fewer than 10"):
            describe()


def test_only_the_gate_makes_a_released():
    sources = [path for folder in ("analysis", "pages") for path in (ROOT / folder).rglob("*.py")]
    assert {path.parent.name for path in sources if re.search(r"\bReleased\(", path.read_text())} == {"disclosure"}


def results(study):
    about = {"concept": "sedatives"}
    yield contents(study)
    yield from (
        undertold.heatmap(study, by="manner", measure=m, rows="unfolded") for m in ("ratio", "share", "standardised")
    )
    yield undertold.prevalence(study, by="manner", adjust_length=True, **about)
    yield undertold.prevalence(study, by="manner", words=RARE_NAME[:-1] + "," + "river")
    yield undertold.regress(study, on=["manner", "sex"], **about)
    yield undertold.differences(study, on="sex")
    yield undertold.paperwork(study, on="manner", **about)
    yield undertold.trend(study, split="manner", **about)
    yield undertold.movers(study)


def test_no_figure_or_export_has_a_rare_word_a_small_count_or_live_markup(build, records):
    hostile = '=HYPERLINK("x")<a href="//x">'
    study = build(records.replace({"manner": {"Accident": hostile}}))
    undertold.label(study, 1, hostile)
    for result in results(study):
        figure = go.Figure(undertold.figure(result).to_dict()).to_json()
        said = json.dumps([figure, to_json(result), result.finding, result.notes])
        assert RARE_NAME.lower() not in said.lower()
        assert "<a " not in json.dumps(json.loads(figure))
        counts = result.table.filter(["records", "mentions", "events"])
        assert not ((counts > 0) & (counts < 10)).any(axis=None)
        cells = [cell for row in csv.reader(io.StringIO(to_csv(result))) for cell in row]
        assert not any(cell.startswith("=") for cell in cells)
        assert "Counts of 1 to 9 are withheld" in cells


def test_the_demo_says_that_it_is_synthetic_everywhere(demo_study, cli, tmp_path):
    import pyarrow.parquet as pq

    for result in results(demo_study):
        assert "Synthetic data" in undertold.figure(result).layout.title.text
        assert "Synthetic data" in to_csv(result)
    cli("weights", demo_study.folder, "--out", tmp_path / "w.parquet")
    assert b"Synthetic data" in pq.read_schema(tmp_path / "w.parquet").metadata[b"undertold"]


def test_a_concepts_total_gives_no_groups_count_away(study):
    alone = undertold.prevalence(study, by="manner", words="river").table.set_index("group")
    assert alone.index[alone["mentions"].isna()].tolist() == ["Undetermined"]
    result = concept_shares(study, concept=Concept("River", ("river",)), by="manner")
    table, hidden = result.table.set_index("group"), ["Homicide", "Undetermined"]
    assert table.loc[hidden, ["mentions", "share", "low", "high"]].isna().all(axis=None)
    assert table["mentions"].drop(hidden).equals(alone["mentions"].drop(hidden))
    assert result.finding.startswith(f"{table['overall'].iloc[0] * table['records'].sum():.0f} of ")
    few = concept_shares(study, concept=Concept("River", ("river",)), by="manner", where=(("site", "South"),))
    assert few.table["records"].isna().sum() == 2


def test_a_words_count_does_not_give_away_the_few_that_deny_it(build, records):
    column = max(records.select_dtypes("str"), key=lambda name: records[name].str.len().mean())
    records = records.copy()
    records.loc[records.index[:40], column] += " They kept a kayak."
    records.loc[records.index[40:43], column] += " There was no kayak."
    study = build(records)
    denied, plain = (
        concept_count(study, concept=Concept("Kayak", ("kayak",), negation=negation)) for negation in (True, False)
    )
    assert denied.finding.startswith("40 of ")
    assert denied.table["mentions"].isna().all()
    assert plain.table["mentions"].tolist() == [43]
