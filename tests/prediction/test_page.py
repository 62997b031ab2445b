import pytest
from playwright.sync_api import expect

from tests import dashboard

pytestmark = pytest.mark.browser


def test_the_demo_shows_every_result(visit, demo_server):
    tab = visit(demo_server, "validation")
    expect(tab.finding).to_contain_text("It beats the single-task network")
    findings = {
        "Calibration": "too high",
        "Net benefit": "flagging everyone",
        "Subgroups": "AUC varies most",
        "Features": "High scores",
        "Telling words": "stand out by",
        "Drift": "sandbags",
        "Thresholds": "a threshold of",
    }
    for result, words in findings.items():
        expect(tab.click(result).finding).to_contain_text(words)
        expect(tab.page.locator(".ut-chart .trace").first).to_be_attached()
    tab.page.get_by_role("spinbutton", name="Prevalence").fill("2")
    tab.page.keyboard.press("Enter")
    expect(tab.finding).to_contain_text("Where 2.0% are cases")
    tab.page.get_by_role("radio", name="Report").click()
    assert b"Synthetic data" in tab.settle().download("Download the TRIPOD-style summary")
    tab.assert_clean()


def test_an_upload_is_validated_in_the_background_and_stored(visit, study, saved, interviews):
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "validation")
        tab.page.locator("input[type=file]").set_input_files(saved(interviews.assign(site="One")))
        tab.choose("Internal validation", "Leave one site out").click("Validate")
        expect(tab.page.get_by_test_id("stAlert")).to_contain_text("a single site")
        tab.choose("Internal validation", "K-fold").choose("External validation", "A later period").click("Validate")
        expect(tab.finding).to_contain_text(f"On {(interviews['year'] == 2024).sum()} external texts")
        (run,) = (study.folder / "runs").iterdir()
        assert f"run={run.stem}" in tab.page.url
        tab.click("New validation").click("This study's narratives").click("Validate")
        expect(tab.finding).to_contain_text("held-out texts")
        assert not any("keep thinking about" in str(frame) for frame in tab.received)
        tab.assert_clean()
