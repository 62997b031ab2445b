"""What verifying found, as a table and a sentence."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..disclosure.gate import release_public
from ..progress import Progress, silent
from ..released import Released, Source
from ..study.published import is_release_of
from ..study.study import Study
from ..text.prose import plural
from .comparing import Difference, Table
from .files import open_report
from .methods import figures_in_words, made_up
from .receipts import Cell
from .verifying import DIFFERS, REWORDED, SAME, UNCHECKED, Check, check

_AGREED = (SAME, REWORDED)
_STILL = "The study still gives the same."
_FIGURES = ["figure", "title", "numbers", "as_made", "now", "differing", "example", "why", "finding_now"]
_CELLS = ["figure", "title", "check", "row", "column", "reported", "recomputed", "change", "why"]


def verify(study: Study, report: bytes, *, progress: Progress = silent) -> Released:
    """Give a row a figure. `details` has `reproduced`, `unchanged`, `reasons` in words, and the `cells` that differ."""
    opened = open_report(report)
    checks = check(study, opened, progress=progress)
    source = Source(study.title, made_up(opened.receipts.figures), study.policy.sentence)
    # Each value has just passed the gate, or is the report's own under a policy that is still in force.
    figures = pd.DataFrame([_figure(number, one) for number, one in enumerate(checks, 1)], columns=_FIGURES)
    rows = [row for number, one in enumerate(checks, 1) for row in _cells(number, one)]
    notes = opened.notes
    if not all(one.may_quote for one in checks):
        notes += ("The policy is stricter than the report's, so the report's own values are not repeated here.",)
    about: dict[str, Any] = {
        "title": f"Verification of the report of {opened.receipts.made[:10]}",
        "finding": _finding(checks),
        "notes": notes,
        "reproduced": all(map(_is_proved, checks)),
        "unchanged": all(one.now.verdict in _AGREED for one in checks),
    }
    reasons = tuple(
        f"Figure {row.figure}: {row.why}." + f" For example, {row.example}." * bool(row.example)
        for row in figures[figures["why"] != ""].itertuples()
    )
    cells = release_public(pd.DataFrame(rows, columns=_CELLS, dtype=object), source)
    cells = cells.described(**about)
    return release_public(figures, source).described(**about, cells=cells, reasons=reasons)


def of_release(verified: Released, release: Study, *, beside: Study) -> Released:
    """Reword a verdict from a published study for someone who has another study open, which it doesn't speak for."""
    finding = verified.finding.replace(_STILL, "The published study that it came from still gives the same.")
    if not beside.published and not is_release_of(release, beside):
        finding += " That release is fixed, and was not made from the open study as it is now."
    return verified.described(finding=finding, notes=(f"The published study is in the folder {release.folder.name}.",))


def _is_proved(one: Check) -> bool:
    """A reviewer who built the study afresh lacks the report's build, but may well get its numbers."""
    return (one.now if one.as_made.verdict == UNCHECKED else one.as_made).verdict in _AGREED


def _figure(number: int, one: Check) -> list[Cell]:
    receipt, outcome = one.receipt, one.as_made if one.as_made.verdict == DIFFERS else one.now
    example = _example(max(outcome.differences, key=lambda cell: cell.weight), one) if outcome.differences else ""
    for change in ("added", "gone"):
        rows = {cell.row for cell in outcome.differences if cell.change == f"row {change}"}
        if rows and "→" in example:
            example += f"; {plural(len(rows), 'row')} {change}"
    why = "; ".join(dict.fromkeys([*one.as_made.why, *one.now.why]))
    return [
        *(number, receipt.title, Table(receipt.columns, receipt.rows).numbers(), one.as_made.verdict, one.now.verdict),
        *(sum(cell.matters for cell in outcome.differences), example, why, one.finding_now),
    ]


def _cells(number: int, one: Check) -> list[list[Cell]]:
    return [
        [
            *(number, one.receipt.title, name, cell.row, cell.column),
            *(cell.before if one.may_quote else None, cell.after, cell.change, "; ".join(outcome.why)),
        ]
        for name, outcome in (("as_made", one.as_made), ("now", one.now))
        for cell in outcome.differences
    ]


def _example(cell: Difference, one: Check) -> str:
    if cell.change != "changed":
        return f"{cell.row or cell.column}: {cell.change}"
    for digits in range(3, 17):
        before, after = (_short(value, digits) for value in (cell.before, cell.after))
        # How many digits it takes to tell two values apart would itself hint at the one that is not repeated.
        if before != after or not one.may_quote:
            break
    where = f"{cell.row}: " * bool(cell.row) + cell.column.replace("_", " ")
    return f"{where} {before} → {after}" if one.may_quote else f"{where} is now {after}"


def _short(value: Cell, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}"
    if isinstance(value, int) and abs(value) >= 10_000:  # A year takes no comma.
        return f"{value:,}"
    return "withheld or empty" if value is None else f"“{value[:40]}”" if isinstance(value, str) else str(value)


def _finding(checks: Sequence[Check]) -> str:
    numbers = sum(Table(one.receipt.columns, one.receipt.rows).numbers() for one in checks)
    proved = [_is_proved(one) for one in checks]
    if all(proved):
        whole = f"the report's {len(checks)} figures" if len(checks) > 1 else "the figure"
        first = f"All {numbers:,} numbers in {whole} are reproduced."
    else:
        first = f"The report's {figures_in_words([not flag for flag in proved])} could not be reproduced."
    if changed := figures_in_words(
        [one.now.verdict not in _AGREED and flag for one, flag in zip(checks, proved, strict=True)]
    ):
        return f"{first} The study has changed since, and no longer gives the same for {changed}."
    return f"{first} {_STILL}" if all(proved) else first
