"""The report as one HTML file that asks for nothing else."""

import hashlib
import re

from markupsafe import Markup

from . import charts, seals
from .contents import CAUTION, Report
from .receipts import Receipts, read_receipts

PRINTED_ROWS = 40
"""A longer table would bury its figure on paper, so it is on screen and in the workbook alone."""

_RECEIPTS = '<script type="application/json" id="undertold-receipts">'
_FIGURE = re.compile(r'<section class="exhibit" id="figure-(\d{1,4})" data-digest="(\w+)"[^<>]*>')


def write(report: Report) -> bytes:
    """Write the page. Speaker's notes are not in it."""
    drawn = [charts.chart(exhibit.result, **exhibit.options) for exhibit in report.exhibits]
    bodies = [
        charts.render("exhibit.html", exhibit=exhibit, chart=chart, printed_rows=PRINTED_ROWS)
        for exhibit, chart in zip(report.exhibits, drawn, strict=True)
    ]
    text = charts.page(
        "report.html",
        drawn,
        report=report,
        sections=[(one, Markup(body), _digest(body)) for one, body in zip(report.exhibits, bodies, strict=True)],
        receipts=report.receipts.model_dump(mode="json"),
        caution=CAUTION,
        seal=seals.BLANK,
    )
    return seals.sealed(text.encode())


def read(data: bytes) -> tuple[Receipts, set[int]]:
    """Give a page's receipts, and the numbers of the figures whose part of the page was edited or removed."""
    text = data.decode(errors="replace")
    receipts = read_receipts(text.partition(_RECEIPTS)[2].partition("</script>")[0])
    intact = {
        int(found[1])
        for part in text.split("</section>")
        if (found := _FIGURE.search(part)) and _digest(part[found.end() :]) == found[2]
    }
    return receipts, set(range(1, len(receipts.figures) + 1)) - intact


def _digest(body: str) -> str:
    # Mail and version control change line endings.
    return hashlib.sha256(" ".join(body.split()).encode()).hexdigest()[:32]
