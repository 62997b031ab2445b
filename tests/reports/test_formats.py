"""The web page, the slides and the workbook."""

import io
import json
import os
import re
import shutil
import zipfile

import openpyxl
import pytest
from PIL import Image
from pptx import Presentation

import undertold
from analysis.reports import pictures
from analysis.reports.tables import readable
from tests.made_up import RARE_NAME
from tests.reports.typed import HOSTILE, NOTES


def everything_in(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist())


def debt_by_manner(records):
    """Count straight from the table of records."""
    told = records[~records["text"].isin(["", "No report on file", "N/A"])]
    return told["text"].str.contains(r"\b(?:rent|debt)\b").groupby(told["manner"]).sum()


def open_page(browser, file, width=1100):
    page, events = browser.new_page(viewport={"width": width, "height": 720}, offline=True), []
    page.on("request", lambda request: request.url.startswith(("blob:", file.as_uri())) or events.append(request.url))
    page.on("console", lambda message: message.type == "error" and events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(file.as_uri())
    page.wait_for_selector("html[data-drawn]", timeout=90_000)
    return page, events


@pytest.mark.parametrize("name", ["report.html", "slides.pptx", "tables.xlsx", "receipts.json"])
def test_no_file_holds_a_record_a_path_or_anothers_notes(name, written, talked, records):
    text = everything_in(written / name)
    assert RARE_NAME.lower() not in text.lower()
    assert str(talked.folder.parent) not in text
    assert not any(secret in text for secret in [*records["id"][:50], *records["text"][30:80]])
    assert (NOTES in text) == (name == "slides.pptx")
    assert os.name == "nt" or (written / name).stat().st_mode & 0o077 == 0
    if name != "receipts.json":
        said = ["Content notice", "988", "Counts of 1 to 9", "not audited together", "undertold publish"]
        said += ["discourse atoms", "logistic regression", "Who is described", "undertold regress STUDY --words"]
        assert [words for words in said if words not in text] == []


@pytest.mark.browser
def test_the_page_draws_offline_and_keeps_text_as_text(browser, written, records):
    page, events = open_page(browser, written / "report.html")
    assert page.locator("main h2").all_inner_texts()[:4] == ["Pills", "Debt", HOSTILE, "Topic 2"]
    assert page.locator("img, iframe, a:not([href^='#'])").count() == 0
    for figure in page.locator(".exhibit").all():
        assert figure.locator(".ut-plot .main-svg").count()
        assert figure.locator(".finding").inner_text() in figure.get_by_role("img").first.get_attribute("aria-label")
        assert figure.locator("table caption").count() == 1
    assert [page.get_by_role(role).count() for role in ("banner", "navigation", "main", "contentinfo")] == [1] * 4

    page.locator("#figure-2 summary").first.click()
    rows = [row.split("\t") for row in page.locator("#figure-2 tr").all_inner_texts()]
    shown = {row[0]: row[rows[0].index("Mentions")] for row in rows[1:]}
    assert shown == {name: str(n) if n >= 10 else "withheld" for name, n in debt_by_manner(records).items()}
    assert "withheld" in shown.values()

    page.emulate_media(media="print")
    assert page.locator(".on-paper > svg:visible").count() == 4
    assert page.locator(".ut-plot:visible").count() == 0
    assert events == []
    page.close()


@pytest.mark.browser
def test_the_demos_page_has_its_map_and_fits_a_phone(browser, demo_study, tmp_path):
    undertold.report(demo_study, file := tmp_path / "demo.html")
    page, events = open_page(browser, file, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert "Synthetic data" in page.locator("header .synthetic").text_content()
    assert page.locator(".exhibit .synthetic").count() == page.locator(".exhibit").count() > 6
    drawn = Image.open(io.BytesIO(page.locator(".ut-map").screenshot())).convert("RGB")
    assert {colour: count for count, colour in drawn.getcolors(10**6)}[0x0A, 0x4A, 0x57] > 500

    forest = page.locator("#figure-2")
    edges = forest.locator(".ut-plot text").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
    assert 300 < max(edges) <= 375
    trend = page.locator(".exhibit", has_text="Bands are 95% intervals").first
    assert not trend.locator(".ut-plot").is_visible()
    trend.get_by_role("button", name="Enlarge").click()
    assert trend.locator(".ut-chart").evaluate("chart => chart.scrollWidth") > 400
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert events == []
    page.close()


@pytest.mark.browser
@pytest.mark.skipif(not pictures.find_browser(), reason="slides' pictures need Chrome, Edge or Chromium")
def test_each_scene_is_a_slide_with_a_picture_and_notes(written):
    deck = Presentation(written / "slides.pptx")
    slides = list(deck.slides)[1:5]
    assert [slide.shapes.title.text for slide in slides] == ["Pills", "Debt", HOSTILE, "Topic 2"]
    seen = set()
    for number, slide in enumerate(slides, 1):
        shapes = {shape.name: shape for shape in slide.shapes}
        picture = shapes[f"Figure {number}"]
        assert shapes[f"Finding {number}"].text in picture.element.xpath(".//p:cNvPr/@descr")[0]
        assert len(Image.open(io.BytesIO(picture.image.blob)).getcolors(10**6)) > 100
        assert slide.notes_slide.notes_text_frame.text.startswith(NOTES)
        seen.add(picture.image.sha1)
    assert len(seen) == 4
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert shape.left + shape.width <= deck.slide_width
        assert shape.top + shape.height <= deck.slide_height
    assert (deck.core_properties.author, deck.core_properties.last_modified_by) == ("", "")


@pytest.mark.parametrize("program", ["no-such-browser", "true"])
def test_without_a_working_browser_slides_have_tables(program, talked, records, tmp_path, cli, monkeypatch):
    monkeypatch.setenv(pictures.BROWSER, program)
    result = cli("report", talked.folder, tmp_path / "deck.pptx")
    assert result.returncode == 0
    assert "tables in place of figures" in result.stderr
    assert "“A probe” is left out" in result.stderr
    table = next(shape for shape in Presentation(tmp_path / "deck.pptx").slides[2].shapes if shape.has_table).table
    suicide = next(row for row in table.rows if row.cells[0].text == "Suicide")
    assert suicide.cells[2].text == str(debt_by_manner(records)["Suicide"])


def test_the_workbook_has_the_numbers_and_no_formula(written, records):
    book = openpyxl.load_workbook(written / "tables.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"}
    assert {"=1+1", "<r><t>&</t></r> ", HOSTILE} <= {cell.value for cell in cells}
    assert not any(cell.hyperlink.target for cell in cells if cell.hyperlink)
    rows = list(book["2 Debt"].values)
    head = next(at for at, row in enumerate(rows) if "mentions" in row)
    found = {row[rows[head].index("group")]: row[rows[head].index("mentions")] for row in rows[head + 1 :]}
    assert found == {name: n if n >= 10 else None for name, n in debt_by_manner(records).items()}


def test_a_table_reads_as_its_values():
    names = ["group", "records", "share", "low", "high", "p", "status"]
    rows = [["A", 12345, 0.1234, 0.1, 0.15, 1e-9, "shown"], ["B", 40, None, None, None, None, "withheld"]]
    assert {column.heading: column.cells for column in readable(names, rows, titles={})} == {
        "Group": ["A", "B"],
        "Records": ["12,345", "40"],
        "Share": ["12.3%", "withheld"],
        "Interval": ["10.0% to 15.0%", "withheld"],
        "p": ["<0.001", "withheld"],
        "Status": ["shown", "withheld"],
    }


def test_only_an_untouched_file_of_ours_is_replaced(talked, written, tmp_path, cli):
    out = shutil.copytree(written, tmp_path / "out")
    for name in ("report.html", "tables.xlsx", "receipts.json"):
        assert cli("report", talked.folder, out / name).returncode == 0
    deck = Presentation(out / "slides.pptx")
    deck.slides[1].shapes.title.text = "An afternoon's work"
    deck.save(out / "slides.pptx")
    (out / "edited.html").write_bytes((out / "report.html").read_bytes().replace(b">Methods<", b">Our methods<"))
    openpyxl.Workbook().save(out / "theirs.xlsx")
    (out / "plain").write_text("theirs")
    before = {path: path.read_bytes() for path in out.iterdir()}
    for name in ("", "slides.pptx", "edited.html", "theirs.xlsx", "plain", "report.pdf"):
        result = cli("report", talked.folder, out / name)
        assert result.returncode == 2
        assert re.search("isn't lost|is a file|print the web page", result.stderr)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_study_of_counties_alone_has_a_report(demo_study, tmp_path):
    undertold.add_places(tmp_path / "study", counties=next(demo_study.folder.glob("county-data/*/*.csv")))
    undertold.report(tmp_path / "study", tmp_path / "receipts.json")
    figures = json.loads((tmp_path / "receipts.json").read_bytes())["figures"]
    assert [one["view"] for one in figures][:2] == ["county_map", "double_lasso"]
    assert all(one["data"]["counties"] and not one["data"]["records"] for one in figures[:2])
