"""The server dies while people type, and comes back with a new link."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import undertold
from analysis.study.concepts import own_concepts
from analysis.study.scenes import saved_scenes
from tests import dashboard

pytestmark = pytest.mark.browser
NEW_TOKEN = dashboard.TOKEN[::-1]


def press(tab, name):
    tab.page.get_by_role("button", name=name, exact=True).click()
    tab.settle()


def test_each_tab_says_so_and_then_saves_what_was_typed(study, visit):
    with dashboard.serving(study.folder) as server:
        scene = visit(server, "heatmap")
        press(scene, "Save as scene")
        scene.page.get_by_label("Speaker's notes").fill("Say hello.")
        statement = visit(server, "data-quality").click("Data statement").click("Add what only you know")
        statement.page.locator("textarea").first.fill("Gathered by hand.")
        concept = visit(server, "concepts")
        concept.page.get_by_label("Name", exact=True).fill("Near water")
        concept.click("Count rare misspellings").page.get_by_label("Words and phrases").fill("river, lake")
    tabs = [scene, statement, concept]
    for tab in tabs:
        expect(tab.page.locator(".ut-lost")).to_contain_text("Keep this tab open")

    restarted = dashboard.environment(UNDERTOLD_TOKEN=NEW_TOKEN)
    with dashboard.serving(study.folder, port=urlsplit(server.url).port, env=restarted) as server:
        for tab in tabs:
            tab.server = server
            tab.context.request.get(f"{server.url}/?token={NEW_TOKEN}")
        for tab in tabs:
            expect(tab.page.locator(".ut-lost")).to_have_count(0)
            tab.settle()
        scene.page.get_by_role("dialog").get_by_role("button", name="Save", exact=True).click()
        expect(scene.page.get_by_role("dialog")).to_have_count(0)
        press(statement, "Save")
        concept.page.get_by_label("Words and phrases").press("Control+Enter")
        press(concept, "Save")
        expect(concept.page.get_by_text("Its trend →")).to_be_visible()
        for tab in tabs:
            tab.assert_clean()
    assert [one.notes for one in saved_scenes(study)] == ["Say hello."]
    assert "Gathered by hand." in undertold.data_statement(study).table["from_the_owner"].tolist()
    kept = own_concepts(study)["near-water"]
    assert (kept.words, kept.misspellings) == (("river", "lake"), True)
