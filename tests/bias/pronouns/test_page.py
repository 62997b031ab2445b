import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from analysis.bias.pronouns import models
from analysis.bias.pronouns.masked import DEFAULT_MODEL
from analysis.bias.pronouns.resolver import ENCODER
from tests import dashboard

pytestmark = pytest.mark.browser


def type_in(visitor, label, text):
    visitor.page.get_by_role("textbox", name=label, exact=True).fill(text)
    visitor.page.locator("h1").click()
    return visitor.settle()


def test_without_the_extra_the_page_says_how_to_add_it_and_still_augments(visit, demo_study, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = sys.modules['transformers'] = None")
    with dashboard.serving(
        demo_study.folder, env=dashboard.environment(PYTHONPATH=f"{tmp_path}:{dashboard.ROOT}")
    ) as server:
        visitor = visit(server, "pronouns")
        expect(visitor.page.get_by_text(models.INSTALL)).to_be_visible()
        visitor.click("Counterfactual copies")
        expect(visitor.page.locator(".ut-mock")).to_contain_text("Mock sentences")
        type_in(visitor, "Text", "Her husband says he is <b>fine</b>.")
        expect(visitor.page.locator(".ut-copies")).to_contain_text("Their spouse says they are <b>fine</b>.")
        assert b"xe,Xyr spouse says xe is" in visitor.download("Download CSV")
        visitor.assert_clean()


@pytest.mark.skipif(not models.has_extra(), reason="needs the models extra")
def test_nothing_is_downloaded_until_asked_and_a_failure_is_explained(visit, demo_study, tmp_path):
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = dashboard.environment(HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HUB_CACHE=str(tmp_path))
        with dashboard.serving(demo_study.folder, env=env) as server:
            visitor = visit(server, "pronouns")
            expect(visitor.page.get_by_text("is not on this computer yet")).to_be_visible()
            assert asked == []
            visitor.click("Download the model")
            expect(visitor.page.get_by_test_id("stAlertContentWarning")).to_contain_text("this network blocks it")
            visitor.assert_clean()
        hub.shutdown()


@pytest.mark.models
def test_probe_audit_and_links_while_another_viewer_browses(visit, demo_study, tmp_path):
    for model in (DEFAULT_MODEL, ENCODER):
        models.locate(model, download=True)
    with dashboard.serving(demo_study.folder, env=dashboard.environment(UNDERTOLD_HOME=str(tmp_path))) as server:
        presenter, other = visit(server, "pronouns?part=Audit"), visit(server, "pronouns")
        expect(other.finding).to_contain_text("“She” 65%, “He” 31%, “They” 0.1%")

        presenter.page.get_by_role("button", name="Run the audit").click()
        expect(bar := presenter.page.get_by_role("progressbar")).to_be_visible()
        other.choose("Mock example", "Five pronouns")
        expect(other.finding).to_contain_text("98% after “his”")
        assert bar.is_visible()
        type_in(other, "Sentence", "No blank here.")
        expect(other.page.get_by_test_id("stAlertContentWarning")).to_contain_text("Put [MASK] where the pronoun goes")

        expect(presenter.finding).to_contain_text("where partners differ in gender")
        expect(presenter.page.locator(".ut-chart")).to_contain_text("Mock sentences: made up")
        other.click("Resolve pronouns")
        expect(other.page.locator(".ut-pronoun small")).to_contain_text(["victim", "partner", "victim"])

        lines = "1 [The cook] thanked the clerk because [she] was glad.\n2 The cook paid [the clerk] as [he] was poor."
        presenter.click("Use your own WinoBias or Winogender files")
        upload = {"name": "mine.txt", "mimeType": "text/plain", "buffer": lines.encode()}
        presenter.page.locator("input[type=file]").first.set_input_files(upload)
        presenter.click("Run the audit")
        expect(presenter.finding).to_contain_text("On mine, augmentation took")
        for visitor in (presenter, other):
            visitor.assert_clean()
