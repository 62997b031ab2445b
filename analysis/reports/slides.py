"""The report as PowerPoint slides: a slide a scene, with the speaker's notes in the notes pane."""

import base64
import io
import re
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from ..errors import InputError
from ..figures.slides import abridged
from . import charts, pictures, seals
from .contents import CAUTION, Exhibit, Report
from .deck import (
    ACROSS,
    BODY,
    MARGIN,
    MUTED,
    ORANGE,
    SERIF,
    TEAL,
    Box,
    add_picture,
    add_slide,
    add_table,
    add_text,
    clean,
    depth,
    new_deck,
)
from .receipts import Receipts, read_receipts

# The finding goes above a wide figure, or beside a tall one.
_ABOVE = Box(MARGIN, 1.15, ACROSS, 0.95), Box(MARGIN, 2.2, ACROSS, 4.2)
_BESIDE = Box(MARGIN, 1.3, 2.95, 3.3), Box(3.8, 1.25, ACROSS - 3.2, 5.65)
_NOTES_BELOW, _NOTES_BESIDE = Box(MARGIN, 6.42, ACROSS, 0.52), Box(MARGIN, 4.7, 2.95, 2.2)
_FOOT = 7.02
_FEWEST_PIXELS = 68
"""To the inch: figures' 14-pixel type is then 15 points."""
_MAP = (960, 520)
_TABLE_ROWS = 11
_NAMESPACE = "urn:undertold:receipts"
_STORED = re.compile(rf'<receipts xmlns="{_NAMESPACE}">([^<]*)'.encode())


@dataclass(frozen=True)
class _Plan:
    frame: pictures.Frame
    beside: bool


def write(report: Report) -> tuple[bytes, list[str]]:
    """Write the deck, and say what it lacks. With no browser to draw the figures, each slide has a table instead."""
    plans = {exhibit.number: plan for exhibit in report.exhibits if (plan := _plan(exhibit))}
    try:
        taken, remarks = dict(zip(plans, pictures.take([plan.frame for plan in plans.values()]), strict=True)), []
    except pictures.NoPicturesError as error:
        taken, remarks = {}, [f"The slides have tables in place of figures. {error}"]

    deck = new_deck(report.title)
    _opening(deck, report)
    for exhibit in report.exhibits:
        _exhibit(deck, report, exhibit, plans.get(exhibit.number), taken.get(exhibit.number))
    _prose(deck, report, "Methods", [("", report.methods), ("Policy.", report.policy), ("Sharing.", report.audit)], 16)
    _prose(deck, report, "Data statement", [(f"{name}.", text) for name, text in report.statement.items()], 14)
    _prose(deck, report, "Receipts", list(_receipts(report)), 12)
    _store(deck, report.receipts)
    deck.core_properties.identifier = seals.BLANK
    deck.save(file := io.BytesIO())
    return seals.sealed_office(file.getvalue()), remarks


def read(data: bytes) -> tuple[Receipts, set[int]]:
    """Give a deck's receipts, and the numbers of the figures whose finding was reworded. Slides may be deleted."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        items = (archive.read(name) for name in archive.namelist() if name.startswith("customXml/item"))
        stored = next((found[1] for item in items if (found := _STORED.search(item))), b"")
    try:
        receipts = read_receipts(base64.b64decode(stored))
        shapes: list[Any] = [shape for slide in Presentation(io.BytesIO(data)).slides for shape in slide.shapes]
    except (ValueError, KeyError, SyntaxError):
        raise InputError("These slides can't be read. They may be damaged.") from None
    shown = [(shape.name, shape.text_frame.text.split()) for shape in shapes if shape.has_text_frame]
    return receipts, {
        number
        for number, one in enumerate(receipts.figures, 1)
        if any(name == f"Finding {number}" and words != clean(one.finding).split() for name, words in shown)
    }


def _plan(exhibit: Exhibit) -> _Plan | None:
    """Choose the layout that gives the figure the larger type, and the size to draw it at."""
    result = abridged(exhibit.result)
    if not (chart := charts.chart(result, **exhibit.options)):
        return None
    if "paint" in chart:
        return _Plan(pictures.Frame(chart, *_MAP), False)
    layout = chart["figure"]["layout"]
    height = layout["height"] = min(int(layout["height"]), pictures.TALLEST)
    # A figure that states a least width has long labels beside it, and is cramped at that width.
    narrowest = 800 if "minWidth" in (layout.get("meta") or {}) else 700

    def pixels(box: Box) -> float:
        return max(height / box.height, narrowest / box.width, _FEWEST_PIXELS)

    beside = pixels(_BESIDE[1]) < 0.93 * pixels(_ABOVE[1])
    box = (_BESIDE if beside else _ABOVE)[1]
    layout["height"] = max(height, int(min(box.height * pixels(box), 1.4 * height)))
    return _Plan(pictures.Frame(chart, min(round(box.width * pixels(box)), 1_600), layout["height"]), beside)


def _opening(deck: Any, report: Report) -> None:
    slide = add_slide(deck, report.title, box=Box(MARGIN, 0.8, ACROSS, 1.7), size=46)
    facts = "   ·   ".join([*(f"{name}: {value}" for name, value in report.facts.items()), report.date])
    add_text(slide, [facts], Box(MARGIN, 2.6, ACROSS, 0.4), 16, name="Facts", colour=TEAL, bold=True)
    add_text(slide, [f"{report.summary} {CAUTION}"], Box(MARGIN, 3.3, 10.5, 1.6), 20, name="The data", font=SERIF)
    add_text(slide, [("Content notice.", report.notice)], Box(MARGIN, 5.15, 10.5, 0.75), 17, name="Content notice")
    add_text(slide, [report.audit], Box(MARGIN, 6.1, 10.5, 0.7), 12, name="Sharing", colour=MUTED)
    _foot(deck, slide, report.synthetic, "")


def _exhibit(deck: Any, report: Report, exhibit: Exhibit, plan: _Plan | None, picture: Image.Image | None) -> None:
    result, name = exhibit.result, f"Figure {exhibit.number}"
    notes = [exhibit.speaker_notes, *exhibit.notes, result.method, f"To reproduce it: {exhibit.receipt.command}"]
    slide = add_slide(deck, exhibit.heading, notes="\n\n".join(filter(None, notes)))
    beside = bool(plan and picture and plan.beside)
    words, box = _BESIDE if beside else _ABOVE
    add_text(slide, [result.finding], words, 18, name=f"Finding {exhibit.number}", font=SERIF)
    if not result.finding and not beside:
        box = box._replace(top=words.top + 0.2)
    if plan and picture:
        add_picture(slide, picture, box, alt=exhibit.alt, name=name)
        remark = ""
    else:
        total = len(exhibit.receipt.rows)
        if total:
            add_table(slide, exhibit.table, min(total, _TABLE_ROWS), box, alt=exhibit.alt, name=name)
        cut = f"The first {_TABLE_ROWS} of {total:,} rows; the workbook has them all. " * (total > _TABLE_ROWS)
        remark = f"{cut}{'. '.join(filter(None, [f'Source: {result.source.name}', result.source.selection]))}."
    small = [*filter(None, [remark]), *exhibit.notes]
    room = _NOTES_BESIDE if beside else _NOTES_BELOW
    add_text(slide, [_as_many_as_fit(small, room)], room, 11, name="Notes", colour=MUTED, anchor=MSO_ANCHOR.BOTTOM)
    about = [name, result.title * (result.title != exhibit.heading), result.source.policy]
    _foot(deck, slide, result.source.synthetic, ". ".join(filter(None, about)) + ".")


def _as_many_as_fit(notes: Sequence[str], room: Box) -> str:
    """Join the leading notes. The notes pane has them all."""
    for count in range(len(notes), 0, -1):
        text = " ".join(notes[:count]) + " More in the notes." * (count < len(notes))
        if count == 1 or depth([text], room.width, 10) <= room.height:
            return text
    return ""


def _receipts(report: Report) -> Iterator[tuple[str, str]]:
    yield "", "To check every number, run “undertold verify STUDY FILE” on this file. STUDY is the study's folder."
    for exhibit in report.exhibits:
        lines = " ".join(f"{name}: {text}." for name, text in exhibit.receipt_lines.items())
        yield f"Figure {exhibit.number}.", lines
        yield "", exhibit.receipt.command


def _prose(deck: Any, report: Report, title: str, paragraphs: Sequence[tuple[str, str]], size: float) -> None:
    """Run paragraphs over as many slides as they need, keeping one with no lead-in beside the one before."""
    groups: list[list[tuple[str, str]]] = []
    for pair in paragraphs:
        groups += [[]] * bool(pair[0] or not groups)
        groups[-1].append(pair)
    pages: list[list[tuple[str, str]]] = []
    for group in groups:
        if not pages or depth([" ".join(pair) for pair in pages[-1] + group], ACROSS, size) > BODY.height:
            pages.append([])
        pages[-1] += group
    for at, page in enumerate(pages):
        slide = add_slide(deck, title + ", continued" * bool(at))
        add_text(slide, page, BODY, size, name=title)
        _foot(deck, slide, report.synthetic, report.title)


def _foot(deck: Any, slide: Any, synthetic: str, words: str) -> None:
    right: dict[str, Any] = {"align": PP_ALIGN.RIGHT}
    add_text(slide, [words], Box(MARGIN, _FOOT, 7.6, 0.35), 10, name="Footer", colour=MUTED)
    add_text(slide, [synthetic], Box(8.3, _FOOT, 3.9, 0.35), 10, name="Synthetic", colour=ORANGE, bold=True, **right)
    add_text(slide, [str(len(deck.slides))], Box(12.2, _FOOT, 0.53, 0.35), 10, name="Slide", colour=MUTED, **right)


def _store(deck: Any, receipts: Receipts) -> None:
    """Keep the receipts as custom XML, which PowerPoint carries along when it saves."""
    encoded = base64.b64encode(receipts.model_dump_json().encode()).decode()
    package, schema = deck.part.package, "http://schemas.openxmlformats.org/officeDocument/2006/customXml"
    body = f'<receipts xmlns="{_NAMESPACE}">{encoded}</receipts>'
    about = f'<ds:datastoreItem xmlns:ds="{schema}" ds:itemID="{{{str(uuid.uuid4()).upper()}}}"/>'
    item = Part(PackURI("/customXml/item1.xml"), CONTENT_TYPE.XML, package, body.encode())
    properties = Part(
        PackURI("/customXml/itemProps1.xml"), CONTENT_TYPE.OFC_CUSTOM_XML_PROPERTIES, package, about.encode()
    )
    item.relate_to(properties, RELATIONSHIP_TYPE.CUSTOM_XML_PROPS)
    deck.part.relate_to(item, RELATIONSHIP_TYPE.CUSTOM_XML)
