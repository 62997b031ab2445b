import re

import pytest
from playwright.sync_api import expect

import undertold
from analysis.study.coding import batches
from analysis.study.coding.sheets import add_coder
from analysis.views.coding.records import read_card
from tests import dashboard

pytestmark = pytest.mark.browser

REPLY = """(desk, turn) => new Promise((replied, failed) => {
    const look = () => desk.dataset.turn !== turn && replied()
    new MutationObserver(look).observe(desk, { attributes: true })
    look()
    setTimeout(failed, 90000)
})"""


def press(tab, key):
    """Press a key, and wait for the server's reply."""
    desk = tab.page.locator(".ut-desk")
    turn = desk.get_attribute("data-turn")
    tab.page.keyboard.press(key)
    desk.evaluate(REPLY, turn)


def showing(tab):
    return tab.page.locator(".ut-desk").get_attribute("data-record")


def join(tab, name):
    tab.click("Add a coder")
    tab.page.get_by_label("Name or initials").fill(name)
    tab.page.get_by_role("button", name="Add", exact=True).click()
    tab.settle().page.keyboard.press("Escape")
    return tab


def test_two_coders_go_from_a_concept_to_the_sentence(team, deaths, visit):
    truth = dict(zip(team.truth.index, deaths.mentions["sedatives"], strict=True))
    # The page draws at random, and 48 narratives may hold fewer cases than the default rule lets a finding rest on.
    settings = team.folder / "study.toml"
    settings.write_text(settings.read_text().replace("min_count = 10", "min_count = 3"))
    with dashboard.serving(team.folder) as server:
        first = join(visit(server, "coding?concept=sedatives"), "Coder A")
        first.page.get_by_label("Name", exact=True).fill("Sedatives")
        first.page.get_by_label("Definition").fill("A sedative or pain medication is named.")
        first.click("Save the code sheet").click("Batches").click("Sample")
        first.page.get_by_role("spinbutton", name="Narratives").fill("48")
        first.click("Draw the sample").click("Read")
        second = join(visit(server, "coding?step=Read"), "Coder B")

        assert first.page.locator(".ut-narrative").count() == 0
        for tab in (first, second):
            tab.click("Show the text")
        disputed, marked = showing(second), 0
        for _ in range(48):
            for tab in (first, second):
                marked += tab.page.locator(".ut-narrative mark").count()
                press(tab, "1" if truth[showing(tab)] != (tab is second and showing(tab) == disputed) else "2")
        assert marked
        expect(second.page.locator(".ut-desk")).to_contain_text("Nothing left for you")
        assert not any(
            b"Coder A: " in frame or b"score" in frame for frame in second.received if isinstance(frame, bytes)
        )

        count = visit(server, "corrected-count?by=Overall+only")
        expect(count.finding).to_contain_text("Provisionally")
        first.click("Disagreements")
        assert "1 to settle" in first.text
        first.click("Show the text").click("Decide: Present" if truth[disputed] else "Decide: Absent")
        assert "0 to settle" in first.text
        expect(first.open("agreement").finding).to_contain_text("same answer 98% of the time on 48 shared records")

        result = undertold.count(team.folder)
        expect(count.open("corrected-count?by=Overall+only").finding).to_have_text(result.finding)
        assert re.search(
            r"“Sedatives” is documented for an estimated .*95% interval.*keyword search finds", result.finding
        )
        assert count.download("Download CSV").decode("utf-8-sig") == undertold.to_csv(result)
        assert count.download("Download PNG").startswith(b"\x89PNG")
        for tab in (first, second, count):
            tab.assert_clean()


def test_nothing_is_lost_to_a_break_a_reload_or_a_restart(team, visit):
    add_coder(team.log, "Coder A")
    batch = batches.random_batch(team.log, (team.write_sheet().key,), size=6, team=batches.Team(readers=1))
    address = "coding?step=Read&coder=Coder+A"
    with dashboard.serving(team.folder) as server:
        tab = visit(server, address).click("Show the text")
        card = read_card(team.log, batch, 1, batch.records[0], batch.codes[0])
        assert tab.page.locator(".ut-narrative").all_inner_texts() == list(card.narratives.values())
        press(tab, "1")
        press(tab, "b")
        assert showing(tab) == batch.records[0]
        press(tab, "2")

        # A held key answers once.
        tab.page.keyboard.down("3")
        tab.settle().page.keyboard.down("3")
        tab.page.keyboard.up("3")
        assert showing(tab.settle()) == batch.records[2]

        press(tab, "h")
        expect(tab.page.locator(".ut-narrative")).to_have_count(0)
        tab.page.keyboard.press("1")
        tab.page.reload()
        assert showing(tab.settle().click("Show the text")) == batch.records[2]
        press(tab, "1")
        tab.assert_clean()

        server.process.kill()
        tab.page.keyboard.press("2")
        expect(tab.page.locator(".ut-desk")).to_contain_text("Not saved yet")
    with dashboard.serving(team.folder) as server:
        tab = visit(server, address)
        assert showing(tab.click("Show the text")) == batch.records[3]
        assert "coder=Coder+A" in tab.go("Agreement").go("Coding").click("Read").page.url
    assert undertold.answers(team.folder).table["value"].tolist() == ["absent", "unclear", "present"]


def test_the_demo_opens_on_a_finished_example(demo_server, visit, tmp_path):
    tab = visit(demo_server, "corrected-count")
    expect(tab.finding).to_contain_text("In this simulated example")
    assert "Simulated coders" in tab.text
    assert "2015" in tab.click("Each year").page.locator(".ut-chart").inner_text()
    expect(tab.choose("By", "Overall only").finding).not_to_contain_text("it rose")
    assert "Simulated coder 6 agrees with the others least" in tab.open("agreement").text
    tab.open("coding?step=Batches").click("How well does each ranking find cases?")
    expect(tab.finding).to_contain_text("the classifier finds")

    (tmp_path / "ratings.csv").write_text("A,B\n1,1\n0,0\n1,0\n0,0\n")
    tab.open("agreement").click("A file").page.locator("input[type=file]").set_input_files(tmp_path / "ratings.csv")
    expect(tab.finding).to_contain_text("75% of the time on 4 shared records")
    tab.assert_clean()
