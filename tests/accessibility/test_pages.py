"""axe-core on every page."""

import shutil

import pytest
from playwright.sync_api import expect

import undertold
from analysis.publishing.clearance import LOG
from analysis.views.talk import suggested
from pages.kit.door import notices
from pages.kit.navigation import ENTRIES
from tests import dashboard
from tests.publishing.conftest import planted, published  # noqa: F401

pytestmark = pytest.mark.browser

# The list of pages is the same on each, and a chart's own marks are hidden from screen readers.
SEEN = [".ut-pages", ".ut-plot"]
UNTABLED = """() => [...document.querySelectorAll('[data-figure]')]
    .filter(chart => !chart.ariaLabel || !document.querySelector(`.st-key-table_${chart.dataset.figure}`))
    .map(chart => chart.dataset.figure)"""
SPILLS = "() => Math.max(...[...document.querySelectorAll('html, main')].map(one => one.scrollWidth - one.clientWidth))"


def go(tab, entry):
    # A phone's sidebar is closed, so its links can't be pointed at.
    link = tab.page.locator(".ut-pages").get_by_text(entry.title, exact=True)
    link.dispatch_event("click")
    expect(tab.page).to_have_title(entry.title)
    return tab.settle().page


def check(tab, faults, entry):
    page = go(tab, entry)
    tab.assert_clean()
    assert (faults(page, exclude=SEEN), page.evaluate(UNTABLED), page.evaluate(SPILLS)) == ([], [], 0), entry.title


def test_every_page_of_the_demo(demo_server, visit, faults):
    tab = visit(demo_server)
    assert faults(tab.page) == []
    # For the study's owner, the atlas would add a build to the shared study.
    for entry in [entry for entry in ENTRIES.values() if entry.script != "atlas"]:
        check(tab, faults, entry)


def test_the_dark_theme_with_panels_and_a_dialog_open(demo_server, visit, faults):
    tab = visit(demo_server, "regression", dark=True).click("The numbers").click("How this was computed")
    expect(tab.page.get_by_role("table")).to_be_visible()
    assert faults(tab.click("Levels").page) == []
    tab.page.keyboard.press("Escape")
    tab.filters.get_by_role("button", name="Site:").click()
    assert faults(tab.page, exclude=SEEN) == []
    tab.page.keyboard.press("Escape")
    tab.click("Save as scene")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    assert faults(tab.page, exclude=SEEN) == []


def test_the_talk_and_its_console(demo_server, demo_study, visit, faults):
    tab = visit(demo_server, "present", dark=True).click("Start the talk")
    expect(tab.page.locator(".ut-card")).to_be_visible()
    assert faults(tab.page) == []
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator(".st-key-slide h1")).to_have_text(suggested(demo_study)[0].title)
    assert faults(tab.settle().page) == []
    tab.page.keyboard.press("c")
    assert faults(tab.settle().page) == []
    assert faults(tab.open("present?console=open").page) == []


def test_a_published_study_its_log_and_its_report_on_a_phone(faults, published, tmp_path, visit):  # noqa: F811
    out = shutil.copytree(published.folder, tmp_path / "published")
    undertold.report(out, report := tmp_path / "report.html")
    with dashboard.serving(out) as server:
        tab = visit(server, token=False, dark=True, width=320)
        for script in ("overview", "heatmap", "atlas", "trends"):
            check(tab, faults, ENTRIES[script])
        for file in (out / LOG, report):
            page = tab.context.browser.new_page(viewport={"width": 320, "height": 720})
            page.goto(file.as_uri())
            page.wait_for_selector("html[data-drawn]" if file == report else "h1")
            page.evaluate("document.querySelectorAll('details').forEach(panel => panel.open = true)")
            assert (faults(page), page.evaluate(SPILLS)) == ([], 0), file.name
            page.close()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_notices_that_stand_in_for_the_dashboard(browser, faults, theme):
    page = browser.new_page(color_scheme=theme, viewport={"width": 320, "height": 720})
    for notice in (notices.needs_token(), notices.needs_sign_in(), notices.not_listed("someone@example.org")):
        page.set_content(notice.body.decode())
        assert (faults(page), page.evaluate(SPILLS)) == ([], 0)
    page.close()


def test_a_fault_of_ours_is_not_taken_for_one_of_streamlits(browser, faults):
    page = browser.new_page()
    page.set_content(notices.needs_token().body.decode().replace("</main>", "<ul><div>Astray</div></ul></main>"))
    assert [fault.partition(":")[0] for fault in faults(page)] == ["list"]
    page.close()
