import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import undertold
from analysis.demo import systems

pytestmark = pytest.mark.browser


def test_the_examples_say_which_test_and_why(demo_server, visit):
    tab = visit(demo_server, "compare")
    expect(tab.finding).to_contain_text("Encoder had the highest AUC")
    assert "Recommended: DeLong's test" in tab.text
    tab.choose("Compare on", "F1")
    expect(tab.finding).to_contain_text("paired bootstrap")
    assert "cochran_q" in set(pd.read_csv(io.BytesIO(tab.download("Download CSV")))["test"])
    for example, words in {"Rated": "paired t test", "Reading": "from 90 passages", "six sites": "3 of 6"}.items():
        expect(tab.choose("Example", example).finding).to_contain_text(words)
    tab.assert_clean()


def test_stored_runs(demo_server, demo_study, visit):
    tab = visit(demo_server, "compare").click("Stored runs")
    expect(tab.finding).to_contain_text("AUC")
    assert "task" in tab.text
    tab.assert_clean()


def test_uploaded_outputs_give_what_the_command_does(demo_server, visit, tmp_path):
    name = "![x](http://example.invalid/x.png) <b>new</b>"
    systems.classifier_scores(items=90).rename(columns={"Encoder": name}).to_csv(
        file := tmp_path / "a.csv", index=False
    )
    tab = visit(demo_server, "compare").click("My files")
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.choose("Systems' columns", "new").choose("Systems' columns", "Keywords").choose("Labels", "TF-IDF")
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("not binary")
    tab.choose("Labels", "label")
    expect(tab.finding).to_have_text(undertold.compare(file, label="label", scores=[name, "Keywords"]).finding)
    tab.assert_clean()


def test_one_systems_answers_are_marked(demo_server, visit, tmp_path):
    systems.reading_answers(passages=10).to_parquet(file := tmp_path / "race.parquet")
    tab = visit(demo_server, "compare").click("My files").click("Answers to questions")
    for place in (0, 1):
        tab.page.locator("input[type=file]").nth(place).set_input_files(file)
        tab.settle()
    expect(tab.choose("Systems' columns", "Large reader").finding).to_contain_text("On 40 questions from 10 passages")
    tab.assert_clean()
