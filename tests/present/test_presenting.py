"""Giving a talk in a real browser."""

from dataclasses import asdict

import pytest
from playwright.sync_api import expect

import undertold
from analysis.study import scenes
from analysis.study.scenes import Scene
from analysis.views.asking import asked
from analysis.views.prevalence import prevalence
from analysis.views.subjects import Subject
from analysis.views.talk import result_of, suggested, talk
from analysis.views.trends import trend
from pages.kit.navigation import ENTRIES
from tests import dashboard, made_up

NOTE = "Pause here for Quillfeather"
MEASURE = """() => {
    const [slide, room] = ['.st-key-slide', '.st-key-figure'].map(name => document.querySelector(name))
    const texts = [...room.querySelectorAll('.ytick text, .xtick text')].filter(text => text.textContent)
    const size = text => parseFloat(text.style.fontSize) * text.getScreenCTM().a
    const box = room.querySelector('.ut-plot, canvas').getBoundingClientRect()
    return {
        spills: Math.max(slide.scrollHeight - slide.clientHeight, box.right - innerWidth,
            box.bottom - document.querySelector('.ut-bar').getBoundingClientRect().top),
        height: box.height,
        smallest: Math.min(99, ...texts.map(size)),
        finding: parseFloat(getComputedStyle(slide.querySelector('.ut-finding, dl')).fontSize),
    }
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Vaultroom")
    made_up.records().to_csv(folder / "records.csv", index=False)
    study = undertold.build(folder / "study", records=folder / "records.csv", quick=True, topics=8)
    with dashboard.serving(study.folder) as server:
        yield server, study


@pytest.fixture
def restricted(served):
    """A restricted study and its server, with no scene saved."""
    for scene in scenes.saved_scenes(served[1]):
        scenes.delete_scene(served[1], scene.key)
    return served


def title(tab):
    return tab.page.locator(".st-key-slide h1")


def finding(tab):
    return tab.page.locator(".st-key-slide .ut-finding")


def step(tab, key, to):
    tab.page.locator(".ut-bar").wait_for()
    tab.page.keyboard.press(key)
    expect(title(tab)).to_have_text(to)


def sent(tab):
    return b"".join(frame if isinstance(frame, bytes) else frame.encode() for frame in tab.received)


def press(tab, name, nth=0):
    tab.page.get_by_role("button", name=name, exact=True).nth(nth).click()


def test_a_viewer_steps_through_the_demos_talk_in_large_type_that_fits(visit, demo_server, demo_study):
    tab = visit(demo_server, "present", token=False)
    assert tab.page.get_by_role("button", name="Adopt and edit").count() == 0
    press(tab, "Start the talk")
    for words in ("Content notice", "988", "Synthetic data", "30,000 deaths"):
        expect(tab.page.locator(".ut-card")).to_contain_text(words)

    offered = suggested(demo_study)
    for scene, key in zip(offered, ["ArrowRight", "PageDown", " ", "ArrowDown"] * 3, strict=False):
        step(tab, key, scene.title)
        if words := result_of(demo_study, scene).finding:
            expect(finding(tab)).to_have_text(words)
        seen = tab.settle().page.evaluate(MEASURE)
        assert seen["spills"] <= 1, scene.key
        assert seen["height"] > 400, scene.key
        assert min(seen["smallest"], seen["finding"]) >= 16, scene.key
    step(tab, "PageDown", "Thank you")
    # A clicker can outrun the server.
    for key in ["PageUp"] * 5 + ["PageDown"] * 4:
        tab.page.keyboard.press(key, delay=30)
    expect(title(tab.settle())).to_have_text(offered[-1].title)

    tab.page.keyboard.press("b")
    expect(tab.page.locator(".ut-blank")).to_be_visible()
    step(tab, "PageDown", offered[-1].title)
    expect(tab.page.locator(".ut-blank")).to_be_hidden()
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("button", name=f"Resume at scene {len(offered)}")).to_be_visible()

    tab.assert_clean()
    assert tab.open("present?console=open").page.get_by_text("Presenter's console").count() == 0
    assert offered[0].title.encode() in sent(tab)
    assert not any(scene.notes[:40].encode() in sent(tab) for scene in offered)
    tab.page.get_by_role("link", name="Topic heatmap").click()
    expect(tab.page.get_by_role("button", name="Download SVG")).to_be_visible()
    assert tab.settle().page.get_by_role("button", name="Save as scene").count() == 0


def test_a_saved_view_comes_back_with_its_controls_live(visit, restricted):
    server, study = restricted
    tab = visit(server, "heatmap")
    tab.page.get_by_label("Find a word").fill("mortgage")
    tab.page.get_by_role("link", name="Trends").click()
    tab.settle().filter("Sex", "Female").choose("Subject", "My own list")
    tab.page.get_by_label("Words or phrases").fill("river, lake")
    tab.page.keyboard.press("Enter")
    expect(tab.finding).to_contain_text("river")
    saved = tab.settle().finding.inner_text()
    press(tab, "Save as scene")
    tab.page.get_by_label("Title").fill("<b>Water</b>")
    tab.page.get_by_label("Speaker's notes").fill(NOTE)
    press(tab, "Save")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    (scene,) = talk(study)
    assert (scene.notes, scene.typed, result_of(study, scene).finding) == (NOTE, {"_words": "river, lake"}, saved)

    tab.received.clear()
    tab.page.get_by_role("link", name="Present").click()
    press(tab, "Start the talk")
    expect(title(tab)).to_have_text(study.title)
    step(tab, "ArrowRight", "<b>Water</b>")
    expect(finding(tab)).to_have_text(saved)

    # The saved title was about other numbers, and keys typed in a box are only text.
    tab.page.keyboard.press("c")
    box = tab.page.get_by_label("Words or phrases")
    expect(box).to_have_value("river, lake")
    box.fill("")
    box.press_sequentially("bridge , boat")
    box.press("ArrowLeft")
    box.press("Enter")
    expect(title(tab)).to_contain_text("“bridge” or “boat”")
    tab.settle().filter("Sex", "Male")
    both = (("sex", "Female"), ("sex", "Male"))
    expect(finding(tab)).to_have_text(trend(study, subject=Subject(words=("bridge", "boat")), where=both).finding)
    step(tab, "PageDown", "Thank you")
    step(tab, "ArrowLeft", "<b>Water</b>")
    expect(finding(tab)).to_have_text(saved)

    tab.page.reload()
    expect(title(tab)).to_have_text("<b>Water</b>")
    expect(finding(tab)).to_have_text(saved)
    assert NOTE.encode() not in sent(tab)
    tab.assert_clean()


def test_the_suggested_talk_is_adopted_reordered_retitled_and_restored(visit, restricted):
    server, study = restricted
    first, second, *rest = (scene.title for scene in suggested(study))
    tab = visit(server, "present")
    listed = tab.page.locator(".ut-scene b")
    press(tab, "Adopt and edit")
    press(tab, "Down")
    expect(listed).to_have_text([second, first, *rest])
    press(tab.settle(), "Edit")
    tab.page.get_by_label("Title").fill("Mine")
    press(tab, "Save")
    expect(listed).to_have_text(["Mine", first, *rest])
    press(tab.settle(), "Delete")
    expect(listed).to_have_text([first, *rest])
    press(tab.settle(), "Undo")
    expect(listed).to_have_text(["Mine", first, *rest])
    assert [scene.title for scene in talk(study)] == ["Mine", first, *rest]
    tab.assert_clean()


def test_the_console_holds_the_notes_and_shows_a_word_only_when_told(visit, restricted):
    server, study = restricted
    question = asdict(asked(prevalence, by="sex", subject=Subject(words=("smoke",))))
    # The Concepts page can't restore its draft, so this one is drawn from its question.
    scenes.add_scenes(study, [Scene("one", "Fire", NOTE, "concepts", asked=question, result="concept")])
    tab = visit(server, "present")
    with tab.context.expect_page() as opened:
        press(tab, "Open the presenter's console")
    console = opened.value
    press(tab, "Start the talk")
    console.get_by_role("button", name="Next").click()
    expect(finding(tab)).to_have_text(result_of(study, talk(study)[0]).finding)
    expect(console.locator(".ut-speaker")).to_have_text(NOTE)
    expect(console.get_by_text("Next: Thank you")).to_be_visible()

    for word, answer in (("bitch", "a slur"), ("gondola", "“gondola”"), ("campus", "“campus”")):
        console.get_by_label("Word or words").fill(word)
        console.keyboard.press("Enter")
        expect(console.get_by_test_id("stColumn").last).to_contain_text(answer)
    previewed = console.locator(".ut-finding").last.inner_text()
    assert previewed.encode() not in sent(tab)
    console.get_by_role("button", name="Show to the audience").click()
    expect(finding(tab)).to_have_text(previewed)
    expect(console.get_by_text("The audience sees their word")).to_be_visible()
    console.get_by_role("button", name="Return to the scene").click()
    expect(title(tab)).to_have_text("Fire")
    assert not any(secret.encode() in sent(tab) for secret in (NOTE, "bitch", "gondola"))
    tab.assert_clean()


def test_no_page_sends_a_narrative_or_a_path_during_a_talk(visit, restricted):
    server, _ = restricted
    # Any four words in a row from a narrative: a topic's own words are listed with commas between them.
    runs = {" ".join(words[1:5]) for text in made_up.records()["text"] for words in map(str.split, text.split("."))}
    secrets = [run.encode() for run in runs if run.count(" ") == 3] + [b"Vaultroom", made_up.RARE_NAME.encode()]

    def leaks(tab):
        text = sent(tab).replace(b"<mark>", b"").replace(b"</mark>", b"")
        return [secret for secret in secrets if secret in text]

    def read_passages(tab):
        for offer in (tab.page.get_by_role("tab", name="Passages"), tab.page.get_by_text("Show passages")):
            if offer.count():
                offer.click()
                tab.settle()

    tab = visit(server, "atlas?scene=opening")
    tab.page.get_by_role("button", name="Controls").click()
    expect(tab.page.get_by_role("tab", name="Words")).to_be_visible()
    read_passages(tab)
    for entry in ENTRIES.values():
        # A link within the tab, with no scene in it, as the Back button would give.
        address = f"/{entry.address}".replace("overview", "")
        tab.page.evaluate(
            "to => (history.pushState({}, '', to), dispatchEvent(new PopStateEvent('popstate')))", address
        )
        tab.page.wait_for_url(lambda url: "scene=opening" in url)
        tab.page.locator("[data-test-script-state=notRunning]").wait_for()
    tab.assert_clean()

    # An address typed mid-talk starts a new session, which knows of the talk only from the browser.
    read_passages(tab.open("atlas"))
    assert "A talk is running in this browser" in tab.text
    assert leaks(tab) == []
    press(tab, "This tab isn't shared: show them")
    read_passages(tab.settle())
    assert leaks(tab), "outside a talk the owner can read passages, and this test can see that"
