import pytest
from playwright.sync_api import expect

from tests import dashboard

pytestmark = pytest.mark.browser


def test_the_example_then_a_file_in_the_background(own_study, small, visit):
    with dashboard.serving(own_study) as server:
        tab = visit(server, "speech")
        expect(tab.finding).to_contain_text("With their words shuffled")
        assert "Semantic density is experimental" in tab.text
        expect(tab.click("Latent content").page.locator(".ut-chart")).to_contain_text("whisper")
        expect(tab.click("Model").finding).to_contain_text("On held-out speakers")
        assert "Wald tests" in tab.text

        tab.click("New analysis").page.locator("input[type=file]").first.set_input_files(small.file)
        tab.choose("Text", "text").choose("Speaker", "speaker").choose("Column of groups or ratings", "group")
        tab.page.get_by_role("combobox", name="Word vectors").click()
        tab.page.get_by_role("option", name="A file or folder").click()
        for label, value in {"Where it is on this computer": str(small.vectors), "The cases are": "case"}.items():
            tab.page.get_by_label(label).fill(value)
            tab.page.get_by_label(label).press("Enter")
            tab.settle()
        tab.page.get_by_role("button", name="Analyse").click()
        expect(tab.finding).to_contain_text("in 24 speakers with group “case”")
        expect(tab.page.locator(".ut-chart")).to_contain_text("talk.csv")
        tab.assert_clean()
        expect(visit(server, "speech").finding).to_contain_text("in 24 speakers")
