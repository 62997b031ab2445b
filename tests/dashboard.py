"""Starting the real server, and visiting it in Chromium as a user would."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 90_000
TOKEN = "a-token-that-only-the-tests-know-0123456789"
expect.set_options(timeout=PATIENCE)


def environment(**extra):
    return os.environ | {"PYTHONPATH": str(ROOT), "STREAMLIT_SERVER_HEADLESS": "true"} | extra


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    token: str = TOKEN


@contextmanager
def serving(study=None, *, command=None, cwd=None, env=None, port=None):
    """Run `undertold serve` (or `command`, given a port) until the block ends."""
    port = port or free_port()
    serve = [sys.executable, "-m", "undertold", "serve", *([str(study)] if study else []), "--port", str(port)]
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch, "server.log")).open("wb") as output:
        process = subprocess.Popen(
            command(port) if command else serve,
            cwd=cwd or scratch,
            env={"UNDERTOLD_TOKEN": TOKEN} | (env or environment()),
            stdout=output,
            stderr=output,
        )
        try:
            server = Server(f"http://127.0.0.1:{port}", process, log)
            _wait_for(server)
            yield server
        finally:
            process.kill()
            process.wait()


def _wait_for(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE / 1000
    while time.monotonic() < deadline and server.process.poll() is None:
        try:
            return direct.open(f"{server.url}/_stcore/health", timeout=5).close()
        except OSError:
            time.sleep(0.03)
    raise AssertionError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def chromium(*, thrifty=False):
    """Start a browser that can reach only this computer.

    A `thrifty` one draws the same pages with less work, so it is for tests and not for timing: it has no windows
    if that build is installed, and doesn't optimise scripts that will run only once.
    """
    names = ["chromium-headless-shell"] * thrifty + ["chromium", "chromium-browser", "google-chrome"]
    path = os.environ.get("UNDERTOLD_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    options = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    options += ["--js-flags=--max-lazy --no-opt --no-maglev"] * thrifty
    with sync_playwright() as playwright:
        # With no path, Playwright uses the browser that `playwright install chromium` fetched.
        browser = playwright.chromium.launch(executable_path=path, args=options)
        yield browser
        browser.close()


class Visitor:
    """One browser tab, which notes every outside request, script error and websocket message.

    It has followed the server's link, and so holds the token, unless `token` is false.
    """

    def __init__(self, browser, server, *, token=True, dark=False, width=1280, height=720):
        self.server = server
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(PATIENCE)
        if token:
            self.context.request.get(f"{server.url}/?token={server.token}")
        self.page = self.context.new_page()
        self.outside, self.errors, self.received = [], [], []
        self.context.on("request", self._note_request)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note_violation)
        self.page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: self.received.append(frame)))

    def _note_request(self, request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            self.outside.append(request.url)

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.outside.append(message.text)

    def open(self, path=""):
        self.page.goto(f"{self.server.url}/{path}")
        self.page.locator("h1:visible").first.wait_for()
        return self.settle()

    def settle(self):
        """Wait until the script has run and every chart has been painted."""
        idle = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
            && !document.querySelector('[data-testid=stSkeleton]')
            && [...document.querySelectorAll('.ut-chart')].every(chart => chart.dataset.paints || !chart.clientWidth)"""
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_function(idle)
        return self

    def go(self, title):
        """Follow the sidebar's link to a page."""
        self.pages.get_by_role("link", name=title, exact=True).click()
        return self.settle()

    def filter(self, title, *levels):
        """Tick, or untick, levels of one of the sidebar's filters."""
        self.filters.get_by_role("button", name=f"{title}:").click()
        for level in levels:
            self.filters.get_by_role("group", name=title).get_by_label(level, exact=True).click()
        if self.page.locator(":popover-open").count():
            self.page.keyboard.press("Escape")
        return self.settle()

    def choose(self, label, option):
        """Pick an option of the selectbox or multiselect with this label."""
        widgets = self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
        field = widgets.filter(has=self.page.get_by_text(label, exact=True)).first.locator("input").first
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option).filter(has_not_text="Select ").first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).first.click()
        return self.settle()

    def download(self, button, nth=0):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button).nth(nth).click()
        return Path(download.value.path()).read_bytes()

    @property
    def pages(self):
        return self.page.get_by_role("navigation", name="Pages")

    @property
    def filters(self):
        return self.page.get_by_role("group", name="Filters")

    @property
    def finding(self):
        return self.page.locator(".ut-finding").first

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def assert_clean(self):
        """No error on the page, in its scripts or in the server's log, and no request to anywhere else."""
        assert self.page.get_by_test_id("stException").count() == 0
        assert self.page.get_by_test_id("stAlertContentError").all_inner_texts() == [], self.server.log.read_text()
        assert self.errors == []
        assert self.outside == []
        assert "Traceback" not in self.server.log.read_text()
