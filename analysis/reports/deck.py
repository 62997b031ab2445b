"""A PowerPoint deck in the house style: real titles and placeholders, so that it can be edited and read aloud."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from PIL import Image
from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Inches, Pt

from ..figures import style
from .tables import Column


class Box(NamedTuple):
    """A place on the slide, in inches."""

    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[int]:
        """The same in PowerPoint's units."""
        return [Inches(side) for side in self]


WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6
ACROSS = WIDTH - 2 * MARGIN
INK, MUTED = MSO_THEME_COLOR.TEXT_1, MSO_THEME_COLOR.TEXT_2
TEAL, ORANGE = MSO_THEME_COLOR.ACCENT_1, MSO_THEME_COLOR.ACCENT_2
SERIF = "+mj-lt"
"""The theme's heading font."""

_TITLE = Box(MARGIN, 0.35, ACROSS, 0.75)
BODY = Box(MARGIN, 1.3, ACROSS, 5.5)
_COLOURS = {"dk1": style.INK, "lt1": style.PAPER, "dk2": style.MUTED, "lt2": style.GRID, "hlink": style.TEAL}
_COLOURS |= {f"accent{number}": colour for number, colour in enumerate(style.SERIES[:6], 1)}
_TITLE_ONLY = 5
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LIGHT_STYLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"


def new_deck(title: str) -> Any:
    """Start from python-pptx's template, made wide, recoloured, and rid of its author and spare layouts."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    about, now = deck.core_properties, datetime.now(UTC)
    about.title, about.author, about.last_modified_by, about.comments = clean(title)[:255], "", "", ""
    about.created, about.modified, about.language = now, now, "en-US"
    for owner, kind in (
        (deck.part.package, RELATIONSHIP_TYPE.THUMBNAIL),
        (deck.part, RELATIONSHIP_TYPE.PRINTER_SETTINGS),
    ):
        for key in [key for key, relation in owner._rels.items() if relation.reltype == kind]:
            owner._rels.pop(key)

    master, layout = deck.slide_master, deck.slide_layouts[_TITLE_ONLY]
    for spare in [one for one in deck.slide_layouts if one.name != layout.name]:
        deck.slide_layouts.remove(spare)
    for shape in [*list(master.placeholders)[2:], *list(layout.placeholders)[1:]]:
        shape.element.getparent().remove(shape.element)
    for shape, box in zip(master.placeholders, (_TITLE, BODY), strict=True):
        place(shape, box)
    heading = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")[0]
    heading.set("algn", "l")
    heading.find("{*}defRPr").attrib.update({"sz": "2800", "b": "1"})

    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = re.sub(r'(<a:majorFont>\s*<a:latin typeface=")[^"]*', r"\1Georgia", theme.blob.decode())
    for name, colour in _COLOURS.items():
        xml = re.sub(f"(?s)<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>', xml)
    theme.blob = xml.encode()
    return deck


def add_slide(deck: Any, title: str, *, notes: str = "", box: Box = _TITLE, size: float = 28) -> Any:
    """Add a slide with a title, and the speaker's `notes`."""
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    place(slide.shapes.title, box)
    frame = slide.shapes.title.text_frame
    frame.text, frame.vertical_anchor, frame.margin_left = clean(title), MSO_ANCHOR.BOTTOM, 0
    for run in frame.paragraphs[0].runs:
        run.font.size = Pt(fitting([title], box, size, spacing=0.58))
    if notes:
        slide.notes_slide.notes_text_frame.text = clean(notes)
    return slide


def add_text(
    slide: Any,
    paragraphs: Sequence[str | tuple[str, str]],
    box: Box,
    size: float,
    *,
    name: str,
    colour: Any = INK,
    font: str | None = None,
    bold: bool = False,
    align: Any = PP_ALIGN.LEFT,
    anchor: Any = MSO_ANCHOR.TOP,
) -> None:
    """Add paragraphs, or (lead-in, paragraph) pairs, as large as `size` if they fit."""
    pairs = [part if isinstance(part, tuple) else ("", part) for part in paragraphs if part]
    if not pairs:
        return
    shape = slide.shapes.add_textbox(*box.lengths)
    shape.name, frame = name, shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    size = fitting([" ".join(pair) for pair in pairs], box, size)
    for at, (lead, text) in enumerate(pairs):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = align, Pt(size / 2 * bool(at))
        for words, strong in [(f"{lead} ", True)] * bool(lead) + [(text, bold)]:
            run = paragraph.add_run()
            run.text = clean(" ".join(words.split("\n")))
            run.font.size, run.font.bold, run.font.name, run.font.color.theme_color = Pt(size), strong, font, colour


def add_picture(slide: Any, picture: Image.Image, box: Box, *, alt: str, name: str) -> None:
    """Add a picture, as large as the box allows, with its text alternative."""
    scale = min(box.width / picture.width, box.height / picture.height)
    width = scale * picture.width
    picture.save(file := io.BytesIO(), "PNG")
    shape = slide.shapes.add_picture(file, Inches(box.left + (box.width - width) / 2), Inches(box.top), Inches(width))
    _describe(shape, name, alt)


def add_table(slide: Any, columns: Sequence[Column], rows: int, box: Box, *, alt: str, name: str) -> None:
    """Add a table's first `rows`, under a header row."""
    texts = [[column.heading, *(style.shortened(cell, 60) for cell in column.cells[:rows])] for column in columns]
    needs = [max(*map(len, heading.split()), *map(len, cells), 3) + 3 for heading, *cells in texts]
    size = min(13, int(72 * box.width / (0.55 * sum(needs))))
    shape = slide.shapes.add_table(rows + 1, len(columns), *box._replace(height=0.3 * (rows + 1)).lengths)
    _describe(shape, name, alt)
    shape.element.xpath(".//a:tableStyleId")[0].text = _LIGHT_STYLE
    for at, (column, cells) in enumerate(zip(columns, texts, strict=True)):
        shape.table.columns[at].width = Inches(box.width * needs[at] / sum(needs))
        for row, text in enumerate(cells):
            cell = shape.table.cell(row, at)
            cell.text, cell.margin_left, cell.margin_right = clean(" ".join(text.split())), Inches(0.05), Inches(0.05)
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if column.numeric else PP_ALIGN.LEFT
            for run in paragraph.runs:
                run.font.size, run.font.bold = Pt(max(size, 7)), row == 0


def place(shape: Any, box: Box) -> None:
    """Move a shape to a box."""
    shape.left, shape.top, shape.width, shape.height = box.lengths


def depth(paragraphs: Sequence[str], width: float, size: float, *, spacing: float = 0.52) -> float:
    """Estimate the inches that paragraphs take, where a letter's mean width is `spacing` times the size."""
    letters = 72 * width / (spacing * size) - 4
    lines = sum(len(paragraph) // letters + 1 for paragraph in paragraphs)
    return (1.2 * lines + (len(paragraphs) - 1) / 2) * size / 72


def fitting(paragraphs: Sequence[str], box: Box, size: float, *, spacing: float = 0.52) -> float:
    """Give the largest size up to `size` that fits. PowerPoint shrinks text only when someone edits it."""
    while size > 7 and depth(paragraphs, box.width, size, spacing=spacing) > box.height:
        size -= 0.5
    return size


def clean(text: str) -> str:
    """Drop what XML can't hold."""
    return _UNWRITABLE.sub(" ", text)


def _describe(shape: Any, name: str, alt: str) -> None:
    shape.element.xpath(".//p:cNvPr")[0].attrib.update({"name": name, "descr": clean(alt)})
