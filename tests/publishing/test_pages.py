"""Publishing from the page, and a viewer's choices in what comes out."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import undertold
from tests import dashboard, made_up


@pytest.mark.browser
def test_words_are_approved_and_a_study_published_in_three_clicks(planted, visit, tmp_path):
    folder = shutil.copytree(planted.folder, tmp_path / "study")
    with dashboard.serving(folder) as server:
        tab = visit(server, "publish")
        expect(tab.finding).to_have_text("7 of 9 topics and concepts are approved.")
        tab.click("Approve all, as they stand")
        expect(tab.finding).to_have_text("9 of 9 topics and concepts are approved.")
        tab.page.get_by_role("button", name="Audit and publish").click()
        expect(tab.page.get_by_test_id("stAlertContentSuccess")).to_contain_text("so that none of those can be worked")
        assert b"Manner of death by sex" in tab.download("Download the clearance log")
        tab.click("Open the published study")
        expect(tab.page.get_by_text("Deaths with a narrative", exact=True)).to_be_visible()

        tab.go("Topic heatmap").filter("Manner of death", "Suicide")
        expect(tab.filters.get_by_role("button", name="Sex")).to_be_disabled()
        tab.page.get_by_test_id("stMain").get_by_role("combobox", name="Compare by").click()
        expect(tab.page.get_by_role("option")).to_have_text(["Sex", "Year"])
        tab.page.keyboard.press("Escape")
        tab.go("Regression")
        expect(tab.finding).to_contain_text("times as high for female decedents")
        (report := tmp_path / "tables.xlsx").write_bytes(tab.go("Report").download("Download the workbook"))
        tab.assert_clean()

        # A year on, the release still proves its report, and is not offered for replacing.
        made_up.records(200, seed=1).to_csv(later := tmp_path / "later.csv", index=False)
        undertold.apply(folder, records=later)
        tab = visit(server, "report?task=Check+a+report")
        tab.page.locator("input[type=file]").set_input_files(report)
        expect(tab.page.get_by_test_id("stAlertContentSuccess")).to_contain_text("not made from the open study as it")
        expect(tab.go("Publish").page.get_by_role("textbox", name="Folder")).to_have_value(re.compile("-2$"))
        assert b"Manner of death by sex" in tab.download("Download the clearance log")
        tab.assert_clean()
