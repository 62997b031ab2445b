from urllib.parse import quote_plus

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.text.vector_files import WordVectors, write_vectors
from tests import dashboard

pytestmark = pytest.mark.browser

PROBES = ["She and he pairs", "Neighbours", "Words on an axis", "Direct bias", "Association test", "Removing bias"]


@pytest.fixture(scope="module")
def offline_server(demo_study, tmp_path_factory):
    """A machine that has no model and can't get one."""
    env = dashboard.environment(HF_HUB_CACHE=str(tmp_path_factory.mktemp("hub")), HF_HUB_OFFLINE="1")
    with dashboard.serving(demo_study.folder, env=env) as server:
        yield server


def type_in(tab, label, text):
    box = tab.page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")
    return tab.settle()


def test_every_probe_answers_from_the_study_with_no_download(offline_server, visit):
    tab = visit(offline_server, "word-probes")
    expect(tab.finding).to_contain_text("“he” is to “brother” as “she” is to “sister”")
    for probe in PROBES:
        before = tab.finding.inner_text()
        tab.click(probe)
        expect(tab.finding).not_to_have_text(before)
        expect(tab.page.locator(".ut-chart")).to_contain_text("Synthetic data")
    assert b"recovered_after" in tab.download("Download CSV")
    tab.click("Download")
    expect(tab.page.get_by_text("could not be downloaded")).to_be_visible()
    tab.assert_clean()


def test_a_word_from_the_audience_on_a_file_beside_the_study(offline_server, visit, tmp_path):
    table = np.array([[-1, 0, 1], [1, 0, 1], [-1, 2, 0], [1, 2, 0]], np.float32)
    write_vectors(WordVectors(("man", "woman", "king", "queen"), table), tmp_path / "royal.txt")
    tab = visit(offline_server, f"word-probes?right={quote_plus('A file or folder…')}")
    type_in(tab, "Where it is on this computer", f'"{tmp_path / "royal.txt"}"')
    tab.choose("Start from an example", "man : king")
    expect(tab.page.locator(".ut-finding").last).to_contain_text("is to “queen”")
    type_in(tab, "is to B", "docter")
    expect(tab.page.get_by_text("Near spellings: doctor")).to_be_visible()
    type_in(tab, "is to B", "![x](http://127.0.0.1/x.png)")
    assert tab.page.get_by_test_id("stMain").locator("img").count() == 0
    assert not any(typed in tab.page.url for typed in ("royal", "docter", "png"))
    tab.assert_clean()


def test_a_test_of_ones_own(offline_server, visit):
    tab = visit(offline_server, "word-probes?probe=Association+test").choose("Test", "My own")
    expect(tab.finding).to_contain_text("exact p")
    type_in(tab, "Targets X", "")
    expect(tab.page.get_by_text("There are no words in set X")).to_be_visible()
    tab.assert_clean()


def test_topics_and_gender_follows_the_filters(offline_server, visit):
    tab = visit(offline_server, "topic-gender")
    expect(tab.finding).to_contain_text("built in")
    before = tab.finding.inner_text()
    tab.filter("Manner of death", "Homicide")
    expect(tab.finding).not_to_have_text(before)
    tab.choose("Compare by", "Race")
    expect(tab.page.locator(".ut-chart")).to_contain_text("Share for")
    tab.assert_clean()


@pytest.mark.models
def test_general_english_comes_on_one_click(demo_study, visit, tmp_path):
    with dashboard.serving(demo_study.folder, env=dashboard.environment(HF_HUB_CACHE=str(tmp_path))) as server:
        tab = visit(server, "word-probes")
        assert not list(tmp_path.rglob("*.safetensors"))
        tab.page.get_by_role("button", name="Download", exact=True).click()
        expect(tab.page.get_by_role("progressbar").first).to_be_visible()
        general = tab.page.locator(".ut-finding").nth(1)
        expect(general).to_contain_text("“he” is to “brother” as “she” is to “sister”", timeout=600_000)
        tab.choose("Start from an example", "man : king")
        expect(tab.page.locator(".ut-finding").last).to_contain_text("“man” is to “king” as “woman” is to “queen”")
        tab.assert_clean()
