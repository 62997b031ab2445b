"""The list of pages and the filters, which keep everything in the address."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def address(tab):
    return parse_qs(urlsplit(tab.page.url).query)


def selection(tab):
    return tab.page.locator(".ut-plot .gtitle").first


def test_filters_reach_the_chart_the_address_and_the_history(demo_server, visit):
    tab = visit(demo_server, "heatmap?by=Sex")
    tab.page.get_by_label("Find a word").fill("alcohol")
    tab.page.keyboard.press("Enter")
    rows = tab.settle().page.locator(".ytick").count()
    tab.filter("Age", "25-34", "35-44")
    tab.filters.get_by_label("Year to").select_option("2015")
    tab.filters.get_by_label("Year from").select_option("2018")
    expect(selection(tab)).to_contain_text("Age: 25-34 or 35-44; Year: 2018")
    assert address(tab) == {"by": ["Sex"], "age": ["25-34", "35-44"], "year": ["2018", "2018"]}
    assert tab.page.locator(".ytick").count() <= rows
    expect(tab.page.get_by_label("Find a word")).to_have_value("alcohol")

    tab.filters.get_by_role("button", name="Clear").click()
    expect(selection(tab)).not_to_contain_text("Age:")
    assert address(tab) == {"by": ["Sex"]}
    tab.page.go_back()
    expect(selection(tab)).to_contain_text("Age: 25-34 or 35-44; Year: 2018")
    expect(tab.filters.get_by_role("button", name="Age:")).to_have_text("Age: 25-34, 35-44")
    tab.settle().assert_clean()


def test_another_column_by_keyboard_and_then_along_a_pages_own_link(demo_server, visit):
    tab = visit(demo_server)
    keys = tab.page.keyboard
    tab.filters.get_by_role("button", name="Filter by another column").press("Enter")
    tab.filters.get_by_role("button", name="Depressed mood").press("Enter")
    expect(tab.filters.get_by_role("group", name="Depressed mood")).to_be_visible()
    for key in ("Tab", "ArrowDown", "Space", "Escape"):
        keys.press(key)
    expect(tab.filters.get_by_role("button", name="Depressed mood:")).to_be_focused()
    expect(selection(tab)).to_contain_text("Depressed mood: ")
    chosen = address(tab)["in.DepressedMood_c"]
    tab.settle().page.get_by_test_id("stPageLink").first.click()
    expect(tab.pages.get_by_role("link", name="Overview")).not_to_have_attribute("aria-current", "page")
    assert address(tab.settle())["in.DepressedMood_c"] == chosen
    tab.assert_clean()


def test_quick_ticks_and_a_control_used_at_once_all_count(demo_server, visit):
    tab = visit(demo_server, "heatmap")
    tab.filters.get_by_role("button", name="Age:").click()
    tab.page.evaluate(
        """async () => {
            for (const at of [0, 1, 2, 3]) {
                document.querySelectorAll(':popover-open [type=checkbox]')[at].click()
                await new Promise(done => setTimeout(done, 25 * (3 - at)))
            }
            document.querySelectorAll('.st-key-measure button[role=radio]')[1].click()
        }"""
    )
    expect(tab.page.locator(".ut-chart")).to_contain_text("Share of narratives")
    expect(selection(tab)).to_contain_text("45-54")
    assert address(tab.settle()) == {"age": ["15-24", "25-34", "35-44", "45-54"], "measure": ["Share"]}
    expect(tab.page.locator(":popover-open :checked")).to_have_count(4)
    tab.assert_clean()


def test_a_long_list_is_searched_by_typing(demo_server, visit):
    tab = visit(demo_server, "heatmap")
    tab.filters.get_by_role("button", name="Site:").click()
    tab.page.keyboard.type("ohi\n")
    expect(selection(tab)).to_contain_text("Site: Ohio")
    tab.filters.get_by_label("Find in Site").fill("ma")
    tab.filters.get_by_role("button", name="Tick all", exact=True).click()
    assert address(tab) == {"site": ["Maryland", "Massachusetts", "Ohio"]}


def test_what_a_stale_link_asks_for_is_left_off_and_said(demo_server, visit):
    tab = visit(demo_server, "heatmap?sex=Female&sex=Gone&year=1900&year=2015&in.gone=1&orientation=x")
    assert "a filter that doesn't fit" in tab.text
    assert address(tab) == {"sex": ["Female"]}
    expect(selection(tab)).to_contain_text("Sex: Female")
    assert "doesn't fit" not in tab.go("Trends").text


def test_a_choice_or_a_scene_that_has_gone_is_said(demo_server, visit):
    tab = visit(demo_server, "heatmap?by=Sex&measure=Share")
    said = tab.page.get_by_test_id("stToast")
    assert said.count() == 0
    for link, words in {
        "heatmap?by=Gone": "choice for “Compare by” isn't on offer",
        "heatmap?edit=gone": "no longer in the talk. You can save",
        "heatmap?scene=gone": "no longer in the talk, so this is its start",
    }.items():
        tab.open(link)
        expect(said).to_contain_text(words)
    tab.assert_clean()


def test_on_a_phone_a_link_closes_the_sidebar(demo_server, visit):
    tab = visit(demo_server, "?sex=Male", width=390)
    tab.page.get_by_test_id("stExpandSidebarButton").click()
    expect(tab.pages.get_by_role("link", name="Trends")).to_have_attribute("href", f"{demo_server.url}/trends?sex=Male")
    tab.go("Trends")
    expect(tab.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    expect(tab.page).to_have_title("Trends")
