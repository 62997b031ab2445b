import tomllib

import pytest
from playwright.sync_api import expect

import undertold
from tests import dashboard

pytestmark = pytest.mark.browser


@pytest.fixture
def server(demo_study, tmp_path):
    with dashboard.serving(demo_study.folder, env=dashboard.environment(UNDERTOLD_HOME=str(tmp_path))) as server:
        yield server


def upload(visitor, path):
    visitor.page.locator("input[type=file]").first.set_input_files(path)


def fill(visitor, label, text):
    field = visitor.page.get_by_role("textbox", name=label).first
    field.fill(text)
    field.blur()
    visitor.settle()


def test_from_an_upload_to_the_heatmap_then_another_year_and_back(server, visit, exports, tmp_path, markup):
    visitor = visit(server, "new-study")
    page = visitor.page
    upload(visitor, exports / "deaths.csv")
    expect(visitor.finding).to_have_text("deaths.csv has 1,200 records in the NVDRS layout.")
    assert "Left out, as it names people: LastName." in visitor.settle().text

    visitor.choose("Site", "Unit")
    assert "<b>bold</b>" in visitor.text.replace("\u2060", "")
    visitor.click("Rename or merge levels").choose("These values", "Legal intervention")
    page.get_by_role("combobox", name="Belong to the level").click()
    page.get_by_role("option", name="Homicide").click()
    visitor.click("Regroup")
    fill(visitor, "Name", "My deaths")
    fill(visitor, "Words to mask", "male, female")
    fill(visitor, "Your own abbreviations", "lkw = last known well")

    page.get_by_role("button", name="Build the study").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    visitor.settle()
    assert list((tmp_path / "studies").iterdir()) == []

    page.get_by_role("button", name="Build the study").click()
    expect(page.locator("h1")).to_have_text("Which topics set each group apart?")
    expect(page.locator(".ut-masthead")).to_have_text("My deaths")
    expect(page.locator(".ut-chart")).to_contain_text("Homicide")
    assert "Legal intervention" not in visitor.settle().text
    folder = tmp_path / "studies" / "my-deaths"
    saved = tomllib.loads((folder / "study.toml").read_text(encoding="utf-8"))
    assert saved["records"]["roles"]["site"] == "Unit"
    assert (saved["model"]["mask"], saved["model"]["abbreviations"]) == (["male", "female"], {"lkw": "last known well"})
    built, rebuilt = undertold.open_study(folder), undertold.build(folder, quick=True)
    assert rebuilt.build.stages["atoms"].facts["model"] == built.build.stages["atoms"].facts["model"]

    visitor.click("New study").click("Add records to this study")
    upload(visitor, exports / "later.csv")
    page.get_by_role("button", name="Add these records").click()
    expect(page.get_by_text("Added 280 records under the same topics. Skipped 20")).to_be_visible()

    visitor.click("Data quality")
    expect(visitor.finding).to_contain_text("Of 1,504 rows read, 1,480 are records")
    visitor.click("Length").choose("Compare by", "Site")
    expect(page.locator(".ut-chart")).to_contain_text(markup[:30])
    visitor.click("Sites and years").filter("Site", "North")
    assert b"North" in visitor.download("Download CSV")
    visitor.click("Data statement").click("Add what only you know")
    fill(visitor, "Why were these records gathered?", markup)
    assert markup in visitor.click("Save").text
    assert markup.encode() in visitor.download("Download the statement")

    visitor.click("New study").click("Open another study")
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.locator(".ut-masthead")).to_contain_text("Demo study")
    expect(page.get_by_text("30,000").first).to_be_visible()
    visitor.settle().assert_clean()


def test_a_file_that_cannot_be_used_is_explained_and_can_be_put_right(demo_server, visit, tmp_path):
    visitor = visit(demo_server, "new-study")
    fill(visitor, "its path on this computer", str(tmp_path / "absent.csv"))
    assert "There is no file" in visitor.text

    (tmp_path / "short.csv").write_text("id,finding,sex\n1,fall,M\n1,burn,F\n")
    fill(visitor, "its path on this computer", f'"{tmp_path / "short.csv"}"')
    assert "Choose the column or columns that hold the narratives" in visitor.text
    assert "duplicate ids" in visitor.choose("Narratives", "finding").text
    assert "real records can't join it" in visitor.click("Add records to this study").text
    visitor.assert_clean()
