"""The report's tables as a workbook: a sheet a figure, at full precision."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import xlsxwriter

from ..errors import InputError
from ..figures import style
from . import seals
from .contents import CAUTION, Exhibit, Report
from .receipts import Cell, Receipt, Receipts, read_receipts
from .tables import as_cell, is_share

_STORE = "For undertold verify"
_PIECE = 30_000
"""A cell holds 32,767 characters."""
_HEAD = {"bold": True, "font_color": "#ffffff", "bg_color": style.TEAL}
# The indent keeps a heading clear of its filter's arrow.
_RIGHT = {"align": "right", "indent": 2}
_FORMATS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15, "font_color": style.INK},
    "label": {"bold": True, "valign": "top", "text_wrap": True},
    "prose": {"text_wrap": True, "valign": "top"},
    "small": {"text_wrap": True, "valign": "top", "font_color": style.MUTED, "font_size": 10},
    "mark": {"bold": True, "text_wrap": True, "valign": "top", "font_color": style.ORANGE},
    "link": {"font_color": style.TEAL, "underline": 1, "valign": "top"},
    "head": _HEAD,
    "head of numbers": _HEAD | _RIGHT,
    "share": {"num_format": "0.0%"} | _RIGHT,
    "p": {"num_format": "[<0.001]0.0E+00;0.000"} | _RIGHT,
    "count": {"num_format": "#,##0"} | _RIGHT,
    "real": {"num_format": "#,##0.000"} | _RIGHT,
    "text": {},
}


class _Book:
    """A workbook whose text goes in by `write_string` alone, so that no cell can be a formula or a link."""

    def __init__(self, file: io.BytesIO) -> None:
        # In memory, so that no table lies in a temporary folder. `merge_range` writes by guessing, hence the rest.
        options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        self.book = xlsxwriter.Workbook(file, options)
        self.formats = {name: self.book.add_format(look) for name, look in _FORMATS.items()}

    def text(self, sheet: Any, row: int, column: int, text: str, look: str = "text") -> None:
        # XlsxWriter takes a string wrapped in <r> tags for rich text's own XML, and would not escape it.
        sheet.write_string(row, column, f"{text} " if text.startswith("<r>") else text, self.formats[look])

    def pairs(self, name: str, title: str, pairs: Iterable[tuple[str, str]]) -> tuple[Any, int]:
        """Add a sheet of labelled paragraphs, and give its next free row."""
        sheet, row = self.book.add_worksheet(name), 2
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 26)
        sheet.set_column(1, 1, 110)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        self.text(sheet, 0, 0, title, "title")
        for label, text in pairs:
            if text:
                self.text(sheet, row, 0, label, "label")
                self.text(sheet, row, 1, text, "mark" if label == "Synthetic" else "prose")
                sheet.set_row(row, _height(text, 110) + 6)
                row += 1
        return sheet, row + 1


def write(report: Report) -> bytes:
    """Write the workbook. Speaker's notes are not in it."""
    book = _Book(file := io.BytesIO())
    book.book.set_properties({"title": report.title, "comments": report.synthetic})
    about = {
        "Synthetic": report.synthetic,
        "Content notice": report.notice,
        "The data": f"{report.summary} {CAUTION}",
        "Policy": f"{report.policy} A withheld value is an empty cell.",
        "Sharing": report.audit,
        "Methods": report.methods,
        "Made": report.date,
    }
    front, row = book.pairs("About", report.title, about.items())
    for exhibit in report.exhibits:
        name, at = _sheet_name(exhibit), row + exhibit.number - 1
        front.write_url(at, 0, f"internal:'{name}'!A1", book.formats["link"], f"Figure {exhibit.number}")
        book.text(front, at, 1, exhibit.heading)
        _table(book, name, exhibit, report)
    book.pairs("Data statement", "Data statement", [("Short form", report.summary), *report.statement.items()])
    book.pairs("Receipts", "Methods and receipts", [pair for one in report.exhibits for pair in _receipt(one)])

    store, text = book.book.add_worksheet(_STORE), _without_rows(report.receipts)
    book.text(
        store, 0, 0, "`undertold verify STUDY THIS-FILE` reads this sheet, and checks the others' cells.", "label"
    )
    store.set_column(0, 0, 100)
    for row, start in enumerate(range(0, len(text), _PIECE), 1):
        # Editors trim a cell's outer spaces.
        book.text(store, row, 0, f"|{text[start : start + _PIECE]}|")
    book.book.set_custom_property("Seal", seals.BLANK)
    book.book.close()
    return seals.sealed_office(file.getvalue())


def read(data: bytes) -> tuple[Receipts, set[int]]:
    """Give a workbook's receipts, with the numbers that its sheets hold now, and the figures that lost their table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = filter(_is_ours, book.sheet_names)
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    except CalamineError:
        raise InputError("This workbook can't be read. It may be damaged.") from None
    receipts = read_receipts("".join(str(row[0])[1:-1] for row in sheets.get(_STORE, [])[1:]))
    by_number = {name.partition(" ")[0]: rows for name, rows in reversed(sheets.items())}
    figures, lost = [], set()
    for number, one in enumerate(receipts.figures, 1):
        sheet = by_number.get(str(number), [])
        rows = _rows(one, sheet)
        figures.append(one.model_copy(update={"rows": rows or []}))
        if rows is None or (one.finding and one.finding not in (str(row[0]).strip() for row in sheet)):
            lost.add(number)
    return receipts.model_copy(update={"figures": figures}), lost


def _table(book: _Book, name: str, exhibit: Exhibit, report: Report) -> None:
    sheet, source = book.book.add_worksheet(name), exhibit.result.source
    columns, rows = exhibit.receipt.columns, [list(map(as_cell, row)) for row in exhibit.receipt.rows]
    widths = [_width(column, [row[place] for row in rows]) for place, column in enumerate(columns)]
    widths += [12] * 10
    span = next(place for place in range(1, len(widths)) if sum(widths[: place + 1]) >= 110)
    for place, width in enumerate(widths):
        sheet.set_column(place, place, width)
    book.text(sheet, 0, 0, f"Figure {exhibit.number}. {exhibit.result.title}", "title")
    stamps = ". ".join(filter(None, [f"Source: {source.name}", source.selection, source.policy]))
    lines = [(source.synthetic, "mark"), (exhibit.result.finding, "prose")]
    lines += [
        (" ".join([*exhibit.notes, f"{stamps}."]), "small"),
        (report.summary * bool(exhibit.receipt.data.records), "small"),
    ]
    top = 1
    for text, look in filter(lambda line: line[0], lines):
        sheet.merge_range(top, 0, top, span, "", book.formats[look])
        book.text(sheet, top, 0, text, look)
        sheet.set_row(top, _height(text, 110))
        top += 1
    top += 1
    for place, column in enumerate(columns):
        has_text = any(isinstance(row[place], str) for row in rows)
        book.text(sheet, top, place, column, "head" if has_text else "head of numbers")
        for at, row in enumerate(rows, top + 1):
            if isinstance(value := row[place], str):
                book.text(sheet, at, place, value)
            elif isinstance(value, bool):
                sheet.write_boolean(at, place, value)
            elif isinstance(value, int | float):
                sheet.write_number(at, place, value, book.formats[_look(value, column, columns)])
    sheet.autofilter(top, 0, top + len(rows), len(columns) - 1)
    sheet.repeat_rows(top)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _rows(receipt: Receipt, sheet: Sequence[Sequence[Any]]) -> list[list[Cell]] | None:
    width = len(receipt.columns)
    top = next(
        (at for at, row in enumerate(sheet) if [str(cell).strip() for cell in row[:width]] == receipt.columns), None
    )
    if top is None:
        return None
    rows = [[_value(cell) for cell in row[:width]] for row in sheet[top + 1 :]]
    return [row for row in rows if any(cell is not None for cell in row)]


def _value(cell: Any) -> Cell:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return as_cell(cell if isinstance(cell, bool | int | float) else str(cell))


def _receipt(exhibit: Exhibit) -> list[tuple[str, str]]:
    lines = "\n".join(f"{name}: {text}" for name, text in exhibit.receipt_lines.items())
    label = f"Figure {exhibit.number}"
    return [
        (f"{label}: method", exhibit.result.method),
        (f"{label}: receipt", lines),
        (f"{label}: command", exhibit.receipt.command),
    ]


def _without_rows(receipts: Receipts) -> str:
    """The sheets hold the rows, so that it is the numbers people see that are checked."""
    figures = [one.model_copy(update={"rows": []}) for one in receipts.figures]
    return json.dumps(receipts.model_copy(update={"figures": figures}).model_dump(mode="json"))


def _is_ours(name: str) -> bool:
    return name == _STORE or name.partition(" ")[0].isdecimal()


def _sheet_name(exhibit: Exhibit) -> str:
    """Excel allows 31 characters, and few marks."""
    name = " ".join([str(exhibit.number), *re.findall(r"[^\W\U00010000-\U0010ffff]+", exhibit.heading)])
    return name if len(name) <= 31 else name[:32].rpartition(" ")[0]


def _look(value: float, column: str, columns: Sequence[str]) -> str:
    if column in ("p", "q", "p_holm"):
        return "p"
    return "share" if is_share(column, columns) else "count" if isinstance(value, int) else "real"


def _width(column: str, values: Sequence[Cell]) -> int:
    longest = max((len(value) for value in values if isinstance(value, str)), default=12)
    return min(max(longest + 1, len(column) + 5), 48)


def _height(text: str, width: int) -> int:
    """Excel doesn't fit a merged or generated row to its text."""
    return min(15 * sum(len(line) // width + 1 for line in text.split("\n")), 400)
