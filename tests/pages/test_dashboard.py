"""The dashboard in Chromium."""

import http.client
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import undertold
from pages.kit.navigation import ENTRIES
from tests import dashboard, made_up

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("page", ["overview", "heatmap", "regression"])
def test_a_deep_link_as_the_first_request_then_a_filter(demo_study, visit, page):
    with dashboard.serving(demo_study.folder) as server:
        tab = visit(server, f"{page}?sex=Female")
        expect(tab.page.locator(".ut-synthetic")).to_be_visible()
        expect(tab.page.locator(".ut-plot .gtitle").first).to_contain_text("Sex: Female")
        before = tab.finding.inner_text()
        tab.filter("Manner of death", "Suicide")
        expect(tab.finding).not_to_have_text(before)
        expect(tab.page).to_have_url(re.compile("manner=Suicide"))
        expect(tab.page.get_by_text("988")).to_be_visible()
        tab.assert_clean()


def test_filters_last_through_every_page(demo_server, visit):
    tab = visit(demo_server, "?sex=Female&year=2012&year=2020&in.DepressedMood_c=Yes")
    # The atlas would add a build to the shared study; it has a test of its own.
    for entry in [*(entry for entry in ENTRIES.values() if entry.script != "atlas"), ENTRIES["heatmap"]]:
        tab.go(entry.title).assert_clean()
        assert "sex=Female" in tab.page.url
    expect(tab.page.locator(".ut-plot .gtitle")).to_contain_text(
        re.compile("Sex: Female.*2012.*2020.*Depressed mood: Yes")
    )
    tab.click("Clear")
    assert "sex=" not in tab.page.url


def test_hover_click_and_downloads_on_the_heatmap(demo_server, visit):
    tab = visit(demo_server, "heatmap?by=Sex")
    assert tab.download("Download PNG").startswith(b"\x89PNG")
    assert re.search(rb"Synthetic data.*Counts of 1 to 9 are withheld", tab.download("Download SVG"))
    assert b"Synthetic data" in tab.download("Download CSV")
    cells = tab.page.locator(".ut-plot .draglayer .xy .nsewdrag")
    cells.hover(position={"x": 30, "y": 120}, force=True)
    expect(hover := tab.page.locator(".hovertext")).to_contain_text(
        re.compile(r"topic \d+.* of [\d,]+ deaths.* to .*adjusted")
    )
    label = hover.text_content().partition(" (topic")[0]
    cells.click(position={"x": 30, "y": 120}, force=True)
    expect(tab.page).to_have_url(re.compile(r"/regression\?.*topic=\d+"))
    expect(tab.finding).to_contain_text(label)
    tab.settle().assert_clean()


def test_own_words_reference_levels_and_empty_results(study, visit):
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "regression?against.sex=Female")
        tab.choose("Subject", "My own list")
        tab.page.get_by_label("Words or phrases").fill("tramadol, ![x](//127.0.0.2/x)")
        tab.page.keyboard.press("Enter")
        expect(tab.finding).to_contain_text(re.compile("“tramadol”.* for male decedents as for female"))
        assert "tramadol" not in tab.page.url
        tab.open("heatmap?site=East&year=2015&year=2016")
        assert "No deaths with a narrative match" in tab.text
        tab.assert_clean()


def test_an_open_browser_keeps_its_build_and_markup_stays_text(build, records, visit):
    hostile = "![x](http://127.0.0.2/x) <img src=//127.0.0.2/y> :red[z]"
    study = build(records.rename(columns={"site": hostile}).replace({"sex": {"Female": hostile}}))
    undertold.label(study, 1, hostile)
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "regression?topic=1")
        expect(tab.finding).to_contain_text(hostile)
        before = tab.finding.inner_text()
        build(records[:900])
        tab.click("Adjust for length").click("Adjust for length")
        expect(tab.finding).to_have_text(before)
        tab.click("Use the newer build")
        expect(tab.finding).not_to_have_text(before)
        assert tab.page.get_by_test_id("stMain").locator("img").count() == 0
        tab.assert_clean()


def test_a_name_and_a_concept_outlive_a_restart_and_a_rebuild(study, visit):
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "concepts")
        tab.page.get_by_label("Name", exact=True).fill("Near water")
        tab.page.get_by_label("Words and phrases").fill("river, lake")
        tab.page.keyboard.press("Control+Enter")
        expect(tab.finding).to_contain_text(re.compile("narratives mention “Near water”"))
        tab.click("boat")
        expect(tab.page.get_by_label("Words and phrases")).to_have_value("river, lake, boat")
        tab.click("Save")
        expect(tab.page.get_by_text("Its trend →")).to_be_visible()

        tab.page.goto(f"{server.url}/atlas?topic=2")
        expect(tab.page.locator('[data-figure="atlas"] .point').first).to_be_visible(timeout=240_000)
        expect(tab.page.get_by_text(re.compile(r"Stability \d"))).to_be_visible()
        tab.settle().click("Name and notes")
        for name in ("My topic", "A slip"):
            tab.page.get_by_label("New name").fill(name)
            tab.click("Rename")
            expect(tab.page.get_by_role("heading", name=name)).to_be_visible()
        tab.click("Undo")
        expect(tab.page.get_by_role("heading", name="My topic")).to_be_visible()

        tab.click("Passages")
        assert not any(b'ut-narrative">' in frame for frame in tab.received)
        tab.click("Show passages").click("Show the whole record as its topics")
        expect(tab.page.locator(".ut-narrative mark")).to_have_count(8)
        expect(tab.page.locator(".ut-sequence .ut-chosen").first).to_contain_text("My topic")
        tab.assert_clean()

    file = study.folder.with_suffix(".csv")
    file.write_text(file.read_text().replace("South", "West"))
    assert undertold.build(study, quick=True).build.id != study.build.id
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "heatmap")
        for name in ("My topic", "Near water"):
            expect(tab.page.locator(".ytick", has_text=name)).to_be_visible()
        for page in ("trends", "regression"):
            for name in ("My topic", "Near water"):
                expect(tab.open(page).choose("Subject", name).finding).to_contain_text(name)
        tab.assert_clean()


def test_a_reload_stays_on_the_study_that_was_switched_to(study, build, records, visit):
    other = build(records[:700], "other")
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "new-study?task=Open+another+study")
        tab.page.get_by_label("Or the path of a study's folder").fill(str(other.folder))
        tab.page.keyboard.press("Enter")
        expect(tab.page).to_have_url(re.compile(r"study=\w{8}"))
        tab.page.get_by_role("link", name="Regression", exact=True).click()
        tab.settle().page.reload()
        expect(tab.page.locator(".ut-masthead")).to_have_text("other")
        assert "isn't open here" in tab.open("?study=12345678").text
        expect(tab.page.locator(".ut-masthead")).to_have_text("study")


def test_a_point_on_the_volcano_leads_to_its_paperwork(demo_server, visit):
    tab = visit(demo_server, "regression?question=Every+topic")
    tab.page.locator(".ut-plot .point").first.click(force=True)
    expect(tab.page.locator("h1")).to_have_text("Is the difference only paperwork?")
    expect(tab.page.locator(".ytick", has_text="+ site")).to_be_visible()
    tab.assert_clean()


def test_the_first_start_builds_the_demo_behind_a_progress_bar(browser, tmp_path):
    def streamlit_run(port):
        return [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", str(port)]

    with dashboard.serving(
        command=streamlit_run, cwd=dashboard.ROOT, env=dashboard.environment(UNDERTOLD_HOME=str(tmp_path))
    ) as server:
        tab = dashboard.Visitor(browser, server)
        tab.page.goto(f"{server.url}/heatmap")
        expect(tab.page.get_by_role("progressbar")).to_be_visible()
        expect(tab.page.locator(".heatmaplayer image").first).to_be_visible(timeout=240_000)
        tab.assert_clean()
        tab.context.close()


def test_the_server_answers_only_its_own_pages_on_loopback(demo_server):
    port = urlsplit(demo_server.url).port

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    assert "default-src 'self'" in get("/").getheader("Content-Security-Policy")
    assert get("/", Host="rebound.example").status == 403
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    assert get("/_stcore/stream", Origin=demo_server.url, **upgrade).status == 101
    # Streamlit itself would let in another page on this computer.
    assert get("/_stcore/stream", Origin="http://127.0.0.1:1", **upgrade).status == 403
    assert f"URL: {demo_server.url}/?token=" in demo_server.log.read_text()
    assert "Network URL" not in demo_server.log.read_text()


def test_an_unforeseen_error_reaches_neither_the_page_nor_the_log(study, visit):
    labels = study.build.stages["atoms"].folder / "topics.json"
    labels.write_text(f'{{"words": [["{made_up.RARE_NAME}"]], "labels": ["x"], "filler": 1}}')
    with dashboard.serving(study.folder) as server:
        tab = visit(server, "heatmap")
        assert "Something went wrong" in tab.text
        assert "message is left out" in server.log.read_text()


def test_the_server_loads_nothing_that_only_a_build_needs():
    script = (
        "import sys, app, pages.kit.frame, analysis.views.headlines; print({'numba', 'gensim', 'umap', 'sklearn'} & "
        "set(sys.modules))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=dashboard.ROOT, capture_output=True, text=True, check=True
    )
    assert result.stdout.strip() == "set()"


def test_a_draw_that_comes_after_the_chart_has_left_the_page_does_nothing(demo_server, visit):
    chart = visit(demo_server, "regression").page.locator(".ut-chart").first
    late = "async frame => { const was = frame.drawn; frame.remove(); await frame.draw(); return frame.drawn === was }"
    assert chart.evaluate(late)
