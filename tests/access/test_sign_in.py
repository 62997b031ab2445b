"""Beyond this computer, a restricted study needs sign-in and a place on the list."""

import json
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from analysis.errors import InputError
from analysis.study.access_log import read_log
from analysis.study.coding import batches
from analysis.study.coding.entries import Sheet
from analysis.study.coding.log import open_log
from analysis.study.coding.sheets import save_sheet
from analysis.views.coding.search import with_search
from analysis.views.subjects import Subject
from pages.kit.door import address, sign_in, token
from tests import dashboard
from tests.access.plain import UPGRADE, ask, cookie
from tests.access.provider import providing

CODER, PUBLIC = "coder@agency.example", "https://deaths.agency.example"
# Streamlit's look-ups are replaced, so that a failure here sends nothing anywhere.
WATCHED = (
    "from streamlit import net_util; from streamlit.web import cli; "
    "net_util.get_external_ip = net_util.get_internal_ip = lambda: print('looked up', flush=True); cli.main()"
)


@pytest.fixture(scope="module")
def provider():
    with providing() as running:
        yield running


@pytest.mark.parametrize(
    "launch",
    [
        "undertold serve STUDY --port PORT --host 0.0.0.0",
        f"undertold serve STUDY --port PORT --url {PUBLIC}",
        "uvicorn app:app --port PORT --host 0.0.0.0",
    ],
)
def test_a_restricted_study_refuses_to_start_beyond_loopback(restricted, launch, tmp_path):
    filled = {"STUDY": str(restricted.folder), "PORT": str(dashboard.free_port())}
    result = subprocess.run(
        [sys.executable, "-m", *(filled.get(word, word) for word in launch.split())],
        env=dashboard.environment(UNDERTOLD_STUDY=filled["STUDY"]),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert result.returncode
    assert "only with sign-in" in result.stderr
    assert "Traceback" not in result.stderr
    assert "token=" not in result.stdout


def test_the_demo_is_served_to_a_network_without_looking_up_its_address(demo_study):
    def run(port):
        options = [f"--server.port={port}", "--server.address=0.0.0.0"]
        return [sys.executable, "-c", WATCHED, "run", str(dashboard.ROOT / "app.py"), *options]

    env = dashboard.environment(UNDERTOLD_STUDY=str(demo_study.folder), UNDERTOLD_URL=PUBLIC)
    with dashboard.serving(command=run, env=env) as server:
        for host in (urlsplit(PUBLIC).hostname, "192.0.2.1:8501"):
            assert ask(server, "/_stcore/stream", Host=host, Origin=f"https://{host}", **UPGRADE).status == 101
            assert ask(server, "/_stcore/stream", Host=host, Origin="https://other.example", **UPGRADE).status == 403
        assert ask(server, "/", Host="rebound.example").status == 403
        assert "Secure" in ask(server, f"/?token={server.token}", Host="deaths.agency.example").headers["Set-Cookie"]
        assert f"change nothing, at {PUBLIC}" in server.log.read_text()
        assert "looked up" not in server.log.read_text()


@pytest.mark.browser
def test_someone_on_the_list_signs_in_and_codes_under_their_own_name(restricted, provider, visit, tmp_path):
    log = open_log(restricted)
    sheet = with_search(restricted, Sheet("Water", "Water is named."), Subject(words=("river",)))
    batches.random_batch(log, (save_sheet(log, sheet, author="A").key,), size=5, team=batches.Team("A", 1, ()))
    settings = tmp_path / "sign-in.toml"

    def serve(port):
        settings.write_text(provider.settings(f"http://127.0.0.1:{port}", CODER.upper()))
        return [sys.executable, "-m", "undertold", "serve", restricted.folder, f"--port={port}", "--sign-in", settings]

    with dashboard.serving(command=serve) as server:
        tab = visit(server, "coding?coder=A", token=False, wait=False)
        tab.page.get_by_role("link", name="Sign in").wait_for()
        provider.claims = {"email": "other@agency.example"}
        tab.page.get_by_role("link", name="Sign in").click()
        expect(tab.page.locator("main")).to_contain_text("You signed in as other@agency.example")
        assert tab.received == []

        provider.claims = {"email": CODER, "email_verified": True}
        tab.page.get_by_role("link", name="Use another account").click()
        expect(tab.page.get_by_text(f"Coding as {CODER}".replace("@", "@\u2060"))).to_be_visible()
        tab.settle().click("Show the text")
        expect(tab.page.locator(".ut-narrative").first).to_be_visible()
        tab.page.keyboard.press("1")
        expect(tab.page.locator(".ut-desk")).to_contain_text("1 done")
        assert "Code sheets" not in tab.text
        assert "New study" not in tab.pages.inner_text()
        assert list(open_log(restricted).coders) == [CODER]
        assert {(one.who, one.action) for one in read_log(restricted)[0]} == {(CODER, "Read a narrative in coding")}
        tab.assert_clean()

        signed_in = "; ".join(f"{one['name']}={one['value']}" for one in tab.context.cookies())
        afar = {"X_Forwarded_For": "192.0.2.1"}
        assert ask(server, "/", Cookie=signed_in, **afar).status == 200
        assert "Sign in to continue" in ask(server, "/", Cookie=cookie(server), **afar).text
        assert ask(server, "/_stcore/metrics", Cookie=signed_in, **afar).status == 403
        assert ask(server, "/_stcore/metrics", Cookie=f"{signed_in}; {cookie(server)}", **afar).status == 200
        forged = json.dumps({"email": CODER, "is_logged_in": True, "origin": server.url, "iat": time.time()})
        assert ask(server, "/", Cookie=f"_streamlit_user={forged}").status == 403

        settings.write_text(provider.settings(server.url, "other@agency.example"))
        deadline = time.monotonic() + 60
        while ask(server, "/", Cookie=signed_in).status == 200 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert ask(server, "/", Cookie=signed_in).status == 403
        if tab.page.locator(".ut-desk").count():
            tab.page.keyboard.press("1")
        expect(tab.page.locator(".ut-narrative")).to_have_count(0)
        assert len(read_log(restricted)[0]) == 2


@pytest.fixture
def settings(monkeypatch):
    tables = {
        "auth": {
            "redirect_uri": f"{PUBLIC}/oauth2callback",
            "cookie_secret": "s" * 40,
            "server_metadata_url": "https://login.agency.example/metadata",
        },
        "undertold": {"allow": [CODER, "kim@agency.example"]},
    }
    monkeypatch.setattr(sign_in, "_table", tables.__getitem__)
    monkeypatch.setattr("streamlit.auth_util.validate_auth_credentials", lambda provider: None)
    return tables


@pytest.mark.parametrize(
    "change",
    [
        {"email_verified": False},
        {"email_verified": "false"},
        {"iat": 0},
        {"email": None},
        {"email": f"{CODER}.other.example"},
        {"email": "\N{KELVIN SIGN}im@agency.example"},
    ],
    ids=str,
)
def test_an_unverified_stale_or_lookalike_address_is_not_on_the_list(settings, change):
    said = {"email": CODER.title(), "iat": time.time()}
    assert sign_in.allowed_email(said) == CODER
    assert sign_in.allowed_email(said | change) == ""


@pytest.mark.parametrize(
    ("table", "name", "value"),
    [
        ("undertold", "allow", []),
        ("undertold", "allow", CODER),
        ("undertold", "allow", ["@agency.example"]),
        ("auth", "cookie_secret", "xxx"),
        ("auth", "redirect_uri", "http://deaths.agency.example/oauth2callback"),
        ("auth", "redirect_uri", PUBLIC),
        ("auth", "server_metadata_url", "https://login.agency.example/common/v2.0/metadata"),
    ],
)
def test_unsafe_settings_are_refused_by_name(settings, table, name, value):
    sign_in.check(address.LOOPBACK)
    settings[table][name] = value
    with pytest.raises(InputError, match=name):
        sign_in.check(address.LOOPBACK)


@pytest.mark.parametrize("fixed", ["short", "a b" * 20])
def test_a_fixed_token_must_be_long_and_fit_in_a_link(monkeypatch, fixed):
    monkeypatch.setenv("UNDERTOLD_TOKEN", fixed)
    with pytest.raises(InputError, match="32 or more"):
        token.token.__wrapped__()
