"""What a mouse can do, done by keyboard; and what a screen reader is given."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def tab_to(tab, target):
    for _ in range(30):
        tab.page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("The Tab key doesn't reach it")


def hear(tab, chart, key):
    voice = chart.get_by_role("status")
    before = voice.text_content()
    tab.page.keyboard.press(key)
    expect(voice).not_to_have_text(before)
    return voice.text_content()


def test_the_heatmap_and_its_table_say_what_the_download_does(demo_server, visit):
    tab = visit(demo_server, "heatmap")
    page, chart = tab.page, tab.page.get_by_role("application")
    tab_to(tab, page.get_by_role("link", name="Skip to main content"))
    page.keyboard.press("Enter")
    tab_to(tab, chart)
    heard = [hear(tab, chart, key) for key in ("ArrowRight", "ArrowRight", "ArrowDown")]

    rows = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    cells = rows.iloc[[0, 1, rows["group"].nunique() + 1]]
    for words, cell in zip(heard, cells.itertuples(), strict=True):
        assert words.startswith(f"{cell.label} (topic {cell.topic}), {cell.group}")
        assert "withheld" in words if pd.isna(cell.mentions) else f"{cell.mentions:,.0f} of " in words

    table = tab.click("The numbers").page.get_by_role("table")

    def column(heading):
        place = table.locator("thead th").all_text_contents().index(heading) + 1
        return table.locator(f"tbody tr > :nth-child({place})").all_text_contents()

    page.get_by_role("button", name=f"List all {len(rows)} rows").press("Enter")
    assert column("Mentions") == ["–" if pd.isna(count) else f"{count:,.0f}" for count in rows["mentions"]]
    shares = [float(text.rstrip("%")) / 100 for text in column("Share") if text != "–"]
    assert shares == pytest.approx(rows["share"].dropna().tolist(), abs=0.00051)
    for _ in range(2):
        table.get_by_role("button", name="Mentions").press("Enter")
    assert column("Mentions")[:3] == [f"{count:,.0f}" for count in rows["mentions"].nlargest(3)]
    page.get_by_label("Find in the table").fill("legal INTERVENTION")
    assert column("Group").count("Legal intervention") == rows["topic"].nunique() > len(column("Group")) / 2

    chart.focus()
    topic = re.search(r"\(topic (\d+)\)", hear(tab, chart, "End"))[1]
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(rf"/regression\?.*topic={topic}\b"))


def test_the_arrows_cross_the_map_and_enter_opens_a_county(demo_server, visit):
    tab = visit(demo_server, "county-map")
    tab.page.get_by_role("combobox", name="Find a county").press_sequentially("Cook County, IL")
    tab.page.get_by_role("option", name="Cook County, IL").click()
    expect(tab.page.get_by_role("heading", name="Cook County")).to_be_visible()
    tab.settle().page.locator("h1").click()
    tab_to(tab, chart := tab.page.get_by_role("application"))
    assert hear(tab, chart, "ArrowLeft").startswith("Cook County, IL")
    assert hear(tab, chart, "ArrowLeft").startswith("DuPage County, IL")
    tab.page.keyboard.press("+")
    expect(chart).to_have_attribute("data-zoom", "1.60")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("heading", name="DuPage County")).to_be_visible()
