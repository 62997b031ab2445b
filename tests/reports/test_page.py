"""The Report page."""

import json
import zipfile
from io import BytesIO

import pytest

import undertold
from tests.dashboard import expect

pytestmark = pytest.mark.browser


def test_the_owner_downloads_a_report_and_checks_it(visit, demo_server, demo_study, tmp_path):
    visitor = visit(demo_server, "report")
    assert "not audited together" in visitor.text
    (workbook := tmp_path / "tables.xlsx").write_bytes(visitor.download("Download the workbook"))
    visitor.click("Make the slides")
    assert "ppt/presentation.xml" in zipfile.ZipFile(BytesIO(visitor.download("Download the slides"))).namelist()

    visitor.click("Check a report")
    visitor.page.locator("input[type=file]").set_input_files(workbook)
    expect(visitor.page.get_by_test_id("stAlertContentSuccess")).to_contain_text("are reproduced")
    receipts = json.loads(undertold.report(demo_study, tmp_path / "r.json").files[0].read_bytes())
    receipts["figures"][0]["rows"][0][1] += 1
    (tmp_path / "r.json").write_text(json.dumps(receipts))
    visitor.page.locator("input[type=file]").set_input_files(tmp_path / "r.json")
    expect(visitor.page.get_by_test_id("stAlertContentWarning")).to_contain_text("figure 1 could not be reproduced")
    assert "Each cell that differs" in visitor.settle().text
    visitor.assert_clean()


def test_a_viewer_gets_the_web_page_but_no_slides_or_upload(visit, demo_server):
    visitor = visit(demo_server, "report?task=Check+a+report", token=False)
    assert b"undertold-receipts" in visitor.download("Download the web page")
    assert visitor.page.get_by_role("button", name="slides").count() == 0
    assert visitor.page.locator("input[type=file]").count() == 0
    visitor.assert_clean()


def test_a_pages_receipt_shows_its_command_and_verifies(visit, demo_server, demo_study, tmp_path):
    visitor = visit(demo_server, "trends?concept=firearms", token=False).click("How this was computed")
    assert "undertold trend STUDY --concept firearms" in visitor.text
    assert demo_study.build.id in visitor.text
    (file := tmp_path / "receipt.json").write_bytes(visitor.download("Download the receipt"))
    checked = undertold.verify(demo_study, file).table
    assert checked[["as_made", "finding_now"]].to_numpy().tolist() == [["same", visitor.finding.inner_text()]]
