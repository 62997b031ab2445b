"""The demo opens to anyone, who can change nothing and reach nothing else."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from analysis.assets import ROOT
from analysis.study.files import digest_of
from pages.kit.navigation import ENTRIES
from tests import dashboard
from tests.access.plain import UPGRADE, ask, cookie, draw, read, socket


@pytest.fixture(scope="module")
def home(demo_study, copy_restricted, tmp_path_factory):
    home = tmp_path_factory.mktemp("audience")
    shutil.copytree(demo_study.folder, home / "studies" / "demo", ignore=shutil.ignore_patterns("access.jsonl", "jobs"))
    copy_restricted(home / "studies" / "quillfeather")
    return home


@pytest.fixture(scope="module")
def server(home):
    env = {"UNDERTOLD_HOME": str(home), "HF_HUB_CACHE": str(home / "models"), "STREAMLIT_SERVER_ENABLE_AGENT_API": "1"}
    with dashboard.serving(env=dashboard.environment(**env)) as running:
        yield running


@pytest.fixture
def other(home):
    """The address of the restricted study beside the demo."""
    return f"study={digest_of(str(home / 'studies' / 'quillfeather'))[:8]}"


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_no_page_offers_a_viewer_a_path_a_file_or_a_change(server, home):
    owners_parts = {
        "agreement": "ratings=A+file",
        "compare": "from=My+files",
        "speech": "show=New+analysis",
        "word_probes": "left=A+file+or+folder%E2%80%A6",
    }
    before = files(home)
    for script, entry in ENTRIES.items():
        if script == "speech":
            continue  # Its example takes seconds to work out.
        sent = read(server, entry.address * (script != "overview"), owners_parts.get(script, ""))
        for unwanted in (str(home), str(ROOT), "quillfeather", "file_uploader", "Something went wrong"):
            assert unwanted not in sent, (script, unwanted)
        assert ("This page is for whoever runs" in sent) == bool(entry.needs), script
        assert not re.search(r'label: "(Save|Download|Draw the sample|New validation|Try other num.*)"', sent), script
    assert files(home) == before
    assert "file_uploader" in read(server, "agreement", owners_parts["agreement"], Cookie=cookie(server))


def test_a_viewer_gets_only_the_routes_that_a_page_needs(server):
    assert ask(server, "/heatmap").status == ask(server, "/_stcore/host-config").status == 200
    assert ask(server, "/_stcore/stream", **UPGRADE).status == 101
    for method, path in (
        ("GET", "/_stcore/metrics"),
        ("GET", "/_stcore/agent/openapi.json"),
        ("POST", "/_stcore/agent/interact"),
        ("POST", "/_stcore/agent/mcp"),
        ("PUT", "/_stcore/upload_file/x/x"),
    ):
        assert "isn't available to you" in ask(server, path, method).text
    assert "Go on without it" in ask(server, "/?token=old").text


def test_a_viewer_cannot_follow_the_owner_to_a_restricted_study(server, other):
    with socket(server, Cookie=cookie(server)) as owner:
        messages = draw(owner, query=other)
    assert "quillfeather" in str(messages)
    session = next(one.new_session.initialize.session_id for one in messages if one.HasField("new_session"))

    assert "quillfeather" not in read(server, query=other)
    for claimed in ({}, {"X-Undertold-Kind": "True True ''", "X-Undertold-Key": "0"}):
        resumed = read(server, query=other, resume=session, **claimed)
        assert session not in resumed
        assert "quillfeather" not in resumed
    assert session in read(server, query=other, resume=session, Cookie=cookie(server))


def test_nor_can_the_token_reach_it_or_any_file_from_another_computer(server, other):
    afar = {"Cookie": cookie(server), "X-Forwarded-For": "192.0.2.1"}
    assert "quillfeather" not in read(server, query=other, **afar)
    assert "needs sign-in" in read(server, "new-study", **afar)
    assert "Draw the sample" in read(server, "corrected-count", **afar)


@pytest.mark.browser
def test_a_viewer_has_the_demos_passages_and_downloads_but_not_the_owners(server, other, visit):
    owner = visit(server, f"regression?{other}")
    with owner.page.expect_download() as download:
        owner.page.get_by_role("button", name="Download CSV").first.click()
    path = download.value.url.removeprefix(server.url).partition("?")[0]
    assert ask(server, path).status == 403
    kept = ask(server, path, Cookie=cookie(server))
    assert "odds_ratio" in kept.text
    assert "Synthetic" not in kept.text
    assert kept.headers["Cache-Control"] == "no-store"

    # Getting a page to repeat the address doesn't make it theirs.
    viewer = visit(server, "pronouns?part=Counterfactual+copies", token=False)
    viewer.page.get_by_label("Text", exact=True).fill(path)
    viewer.page.keyboard.press("Control+Enter")
    expect(viewer.page.get_by_test_id("stHtml").filter(has_text=path)).to_be_visible()
    assert ask(server, path).status == 403

    viewer.open("atlas").click("Passages").click("Show passages")
    expect(viewer.page.locator(".ut-narrative")).to_have_count(8)
    assert b"Synthetic data" in viewer.click("By group").download("Download CSV")
    listed = viewer.pages.inner_text()
    assert [entry.script for entry in ENTRIES.values() if entry.needs and entry.title in listed] == []
    viewer.assert_clean()


def test_the_demo_closes_even_to_open_pages_once_it_holds_real_records(server, home):
    demo, real = home / "studies" / "demo", home / "studies" / "quillfeather"
    synthetic, build = (demo / "CURRENT").read_text(), (real / "CURRENT").read_text().strip()
    with socket(server) as viewer:
        assert "Demo study" in str(draw(viewer, "regression"))
        shutil.copytree(real / "builds" / build, demo / "builds" / build)
        (demo / "CURRENT").write_text(build)
        try:
            sent = str(draw(viewer, "regression"))
            assert "This study is restricted" in sent
            assert "ut-masthead" not in sent
            assert ask(server, "/").status == ask(server, "/_stcore/stream", **UPGRADE).status == 403
        finally:
            shutil.rmtree(demo / "builds" / build)
            (demo / "CURRENT").write_text(synthetic)
