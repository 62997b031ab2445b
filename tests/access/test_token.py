"""A request without the token gets nothing from a restricted study, however the server was launched."""

import re
import sys
import time
from unittest.mock import MagicMock

import pytest
from playwright.sync_api import expect
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes

from pages.kit.navigation import ENTRIES
from pages.kit.server import ROUTES
from tests import dashboard
from tests.access.plain import UPGRADE, ask, cookie, read

EVERY_ROUTE = {
    f"STREAMLIT_SERVER_{name}": "true"
    for name in ("ENABLE_AGENT_API", "ENABLE_STATIC_SERVING", "SCRIPT_HEALTH_CHECK_ENABLED")
}


@pytest.fixture(scope="module")
def server(copy_restricted, tmp_path_factory):
    study = copy_restricted(tmp_path_factory.mktemp("token") / "quillfeather")
    (study.folder / "jobs").touch()  # In place of the folder, so that no visit sets off the slow atlas.
    with dashboard.serving(study.folder, env=dashboard.environment(**EVERY_ROUTE)) as running:
        yield running


def test_a_request_without_the_token_gets_nothing_from_a_restricted_study(server):
    routes = {re.sub(r"\{.*?\}", "x", route.path) for route in (*ROUTES, *create_streamlit_routes(MagicMock()))}
    assert {"/_stcore/metrics", "/media/x", "/_stcore/upload_file/x/x", "/_stcore/agent/mcp"} <= routes
    paths = routes - {"/_stcore/health"} | {f"/{entry.address}" for entry in ENTRIES.values()}
    paths |= {"/app/static/x", "/_stcore/script-health-check", "/_stcore/health/../metrics", "/index.html", "//"}
    name, _, value = cookie(server).partition("=")
    wrong = ["", f"{name}=", f"{name}={value[:-1]}", f"{name}={server.token}", f"undertold-1={value}", f"{name}=é"]
    refusal = ask(server, "/").text
    assert "Open this with your link" in refusal
    assert "quillfeather" not in refusal
    for path in sorted(filter(None, paths)):
        for method, offered in zip(("GET", "POST", "PUT", "DELETE", "OPTIONS", "GET"), wrong, strict=True):
            answer = ask(server, path, method, Cookie=offered)
            assert (answer.status, answer.text) == (403, refusal), (method, path)
    for offered in wrong:
        assert ask(server, "/_stcore/stream", Cookie=offered, **UPGRADE).status == 403
    assert ask(server, "/_stcore/health").text == "ok"

    assert ask(server, "/_stcore/metrics", Cookie=cookie(server)).status == 200
    assert "quillfeather" in read(server, Cookie=cookie(server))


def test_the_link_is_swapped_for_a_cookie_on_this_server_alone(server):
    answer = ask(server, f"/heatmap?sex=Female&token={server.token}&by=Age+group")
    assert (answer.status, answer.headers["Location"]) == (303, "/heatmap?sex=Female&by=Age+group")
    port = server.url.rpartition(":")[2]
    assert re.fullmatch(rf"undertold-{port}=\w{{64}}; HttpOnly; Path=/; SameSite=lax", answer.headers["Set-Cookie"])
    for path in ("//other.example/", "/\\other.example", "/%2Fother.example", "/%09/other.example"):
        assert re.match(r"/[\w%]", ask(server, f"{path}?token={server.token}").headers["Location"])


@pytest.mark.parametrize("offered", ["", "old", "%E2%82%AC", dashboard.TOKEN[:-1], "<script>"])
def test_a_stale_link_says_what_to_do(server, offered):
    answer = ask(server, f"/?token={offered}")
    assert (answer.status, answer.headers["Set-Cookie"]) == (403, None)
    assert "This link no longer works" in answer.text
    assert "<script>" not in answer.text
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize("header", ["X_Forwarded_For", "Forwarded", "Via", "X_Real_IP"])
def test_the_token_is_not_enough_through_a_proxy_that_was_never_declared(server, header):
    passed_on = {"Cookie": cookie(server), header: "192.0.2.1"}
    assert "opens only on the computer that runs it" in ask(server, "/", **passed_on).text
    assert ask(server, "/_stcore/stream", **passed_on, **UPGRADE).status == 403


@pytest.mark.browser
def test_a_browser_follows_the_link_reads_passages_and_is_logged(server, visit):
    tab = visit(server, "heatmap", token=False, wait=False)
    expect(tab.page.locator("h1")).to_have_text("Open this with your link")
    tab.open(f"access-log?token={server.token}")
    assert "token" not in tab.page.url
    assert "Nobody has read" in tab.text
    tab.open("atlas?topic=2").click("Passages").click("Show passages").click("Show the whole record as its topics")
    passage = tab.page.locator(".ut-narrative").first.inner_text()
    log = tab.open("access-log").download("Download CSV").decode()
    assert re.search(r'Link holder .*dashboard,Opened passages,"topic 2, rows \d+, \d+', log)
    assert (log.count("Opened passages"), log.count("Opened a whole record")) == (1, 1)
    assert passage[:20] not in log
    assert not re.search(r"0-\d{5}\b", log)
    assert server.token not in server.log.read_text()
    tab.assert_clean()


def test_uvicorn_prints_a_new_token_once_and_opens_a_browser_with_another(restricted, tmp_path):
    (opener := tmp_path / "opener.py").write_text(
        f"import pathlib, sys; pathlib.Path({str(opened := tmp_path / 'opened')!r}).write_text(sys.argv[1] + ' ')"
    )
    env = dashboard.environment(
        UNDERTOLD_STUDY=str(restricted.folder),
        UNDERTOLD_TOKEN="",
        STREAMLIT_SERVER_HEADLESS="false",
        BROWSER=f"{sys.executable} {opener} %s",
    )

    def uvicorn(port):
        return [sys.executable, "-m", "uvicorn", "app:app", "--port", str(port)]

    with dashboard.serving(command=uvicorn, env=env) as server:
        server.token = re.search(rf"URL: {server.url}/\?token=(\w{{48}})\n", server.log.read_text())[1]
        assert ask(server, "/heatmap").status == 403
        # The theme's colour shows that the app's own settings, and so the private ones too, were read.
        assert "#fcfbf8" in read(server, "new-study", Cookie=cookie(server))
        deadline = time.monotonic() + 60
        while not (opened.exists() and opened.read_text().endswith(" ")) and time.monotonic() < deadline:
            time.sleep(0.05)
        link = opened.read_text().strip().removeprefix(server.url)
        assert server.token not in link
        assert [ask(server, link).status for _ in range(2)] == [303, 403]
        log = server.log.read_text()
    assert "303" in log
    assert (log.count(server.token), log.count("token=")) == (1, 1)
