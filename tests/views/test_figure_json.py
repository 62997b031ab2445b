"""The quick ways in which figures reach a page give what the plain ways do."""

import json

import pandas as pd
import pytest

import undertold
from analysis.figures.heatmap import _row_name, heatmap
from analysis.figures.regression import forest
from analysis.figures.style import as_json, rows_of
from analysis.figures.trends import mover_arrows


@pytest.mark.parametrize(
    ("draw", "ask"),
    [
        (heatmap, lambda study: undertold.heatmap(study, by="race", where={"sex": "Female"})),
        (forest, lambda study: undertold.regress(study, concept="sedatives", on=["sex", "race"])),
        (mover_arrows, undertold.movers),
    ],
)
def test_a_page_gets_the_figure_that_python_does(demo_study, draw, ask):
    result = ask(demo_study)
    assert json.loads(as_json(draw, result)) == json.loads(draw(result).to_json())


def test_rows_keep_their_names_and_what_is_withheld():
    table = pd.DataFrame({"name": ["a", "b"], "count": pd.array([1, None], "Int64"), "share": [0.5, 2.0]})
    assert repr([row._asdict() for row in rows_of(table)]) == repr(
        [{"name": "a", "count": 1, "share": 0.5}, {"name": "b", "count": pd.NA, "share": 2.0}]
    )


def test_a_topic_known_only_by_number_has_it_once():
    assert _row_name("16", "Topic 16").count("16") == _row_name("16", "pills, bottle").count("16") == 1
