from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import undertold
from analysis.places.covid_study import FILE_NAME, MIRROR
from tests import dashboard

pytestmark = pytest.mark.browser


def test_the_map_is_recoloured_in_place_and_keeps_its_zoom(visit, demo_server):
    tab = visit(demo_server, "county-map?state=Illinois")
    frame = tab.page.locator(".ut-map")
    expect(tab.finding).to_contain_text("Cook County, IL (0.435)")
    tab.page.get_by_label("Zoom in").click()
    tab.settle()
    zoom, picture = frame.get_attribute("data-zoom"), frame.screenshot()
    tab.choose("Outcome or control", "% in poverty")
    expect(tab.finding).to_contain_text("% in poverty")
    assert (frame.get_attribute("data-zoom"), frame.screenshot() != picture) == (zoom, True)
    fetched = "performance.getEntriesByType('resource').filter(entry => entry.name.endsWith('shapes.json')).length"
    assert tab.page.evaluate(fetched) == 1

    frame.hover(position={"x": 300, "y": 240})
    county = tab.page.locator(".ut-map-tip").inner_text().partition(",")[0]
    frame.click(position={"x": 300, "y": 240})
    expect(tab.page.get_by_role("heading", name=f"{county}, Illinois")).to_be_visible()
    assert tab.download("Download PNG").startswith(b"\x89PNG")
    assert "Simulated" in "".join(ElementTree.fromstring(tab.download("Download SVG")).itertext())

    tab.choose("State", "Georgia").choose("Outcome or control", "A topic's share")
    expect(tab.finding).to_contain_text("Share that mention")
    tab.assert_clean()


def test_a_choice_refits_the_model_and_carries_over_to_sensitivity(visit, demo_server):
    tab = visit(demo_server, "double-lasso", dark=True)
    expect(tab.finding).to_contain_text("illness deaths")
    tab.choose("Outcome", "Simulated injury deaths")
    expect(tab.finding).to_contain_text("consistent with no difference")
    assert "specifications" in tab.click("Other choices").text
    assert "leaves out" in tab.click("Counties left out").text
    tab.click("Sensitivity").click("Not significant")
    expect(tab.finding).to_contain_text("already not significant")
    assert tab.page.locator(".ut-chart[data-paints]").count() == 2
    assert "No confounder can be more than" in tab.open("sensitivity?multiple=90").text
    tab.assert_clean()


def upload(tab, file):
    tab.page.locator("input[type=file]").set_input_files(file)
    return tab.settle()


def test_a_table_added_in_the_browser_is_mapped_through_the_gate(visit, mock, small_counts, tmp_path):
    (tmp_path / "other.csv").write_text("fips,x\n01001,1.5\n")
    undertold.add_places(tmp_path / "study", counties=tmp_path / "other.csv")
    with dashboard.serving(tmp_path / "study", env=dashboard.environment(**{MIRROR: mock.address})) as server:
        tab = visit(server, "county-data").click("Download the COVID-19 study")
        assert "offline" in tab.text
        upload(tab, small_counts).click("Add the table")
        expect(tab.finding).to_contain_text("2 county tables")
        tab.click("County map").click("Outcome").choose("Find a county", "Bibb County, AL")
        expect(tab.finding).to_contain_text("Overdose deaths per 100,000")
        sent = b"".join(frame if isinstance(frame, bytes) else frame.encode() for frame in tab.received)
        assert (b"101.9" in sent, b"31.42" in sent) == (True, False)
        assert "needs 10 rows" in tab.click("Double lasso").text
        tab.assert_clean()


def test_the_published_study_then_homicide_through_the_same_pages(visit, mock, simulated, public_data):
    mock.content = (public_data / "as-saved" / FILE_NAME).read_bytes()
    with dashboard.serving(simulated.folder, env=dashboard.environment(**{MIRROR: mock.address})) as server:
        tab = visit(server, "double-lasso").choose("Outcome", "Simulated injury deaths")
        tab.click("County data").click("Download the COVID-19 study")
        expect(tab.finding).to_contain_text("COVID-19 deaths was 8.1% higher")

        upload(tab.click("County data"), public_data / "as-saved" / "wonder_homicide_raw.txt")
        tab.page.get_by_label("What it measures").fill("Homicide")
        tab.page.keyboard.press("Enter")
        tab.settle().click("Add the table")
        expect(tab.finding).to_contain_text("2 county tables")
        assert "Recoded 46113 into 46102" in tab.text
        tab.click("Double lasso").choose("Outcome", "Homicide deaths per")
        expect(tab.finding).to_contain_text("homicide deaths was 14.5% higher")
        assert "selects on its outcome" in tab.click("Counties left out").text
        expect(tab.click("Sensitivity").finding).to_contain_text("from +14.5%")
        expect(tab.click("County map").click("Both").finding).to_contain_text("Homicide deaths per 100,000")
        tab.assert_clean()
