"""Commands that write a report, and prove its numbers later."""

from pathlib import Path

from ..api import reports as api
from ..errors import InputError
from ..reports.commands import read_choices
from .narratives import StudyFolder
from .terminal import Format, print_result, progress_bar, tell

NOT_REPRODUCED, CHANGED_SINCE = 1, 3


def report(study: StudyFolder, out: Path, /) -> None:
    """Write the study's talk as a web page, slides and a workbook, with a receipt for every figure.

    Args:
        out: A name ending in .html, .pptx, .xlsx or .json (the receipts), or a folder for all four.
    """
    with progress_bar() as progress:
        written = api.report(study, out, progress=progress)
    tell(f"Wrote {written.figures} figure{'s' * (written.figures > 1)} to {', '.join(map(str, written.files))}.")
    for note in written.notes:
        tell(note)


def verify(
    study: StudyFolder, receipt: Path, /, *, cells: bool = False, as_made: bool = False, format: Format = "table"
) -> int:
    """Recompute a report's numbers, and say what differs and why.

    Exits 1 if they can't be reproduced, and 3 if they can but the study now gives others.

    Args:
        receipt: The report's .html, .pptx, .xlsx or .json file, or its folder.
        cells: Give a row for each cell that differs, instead of a row a figure.
        as_made: Exit 0 if the numbers are reproduced, whatever the study gives now.
    """
    with progress_bar() as progress:
        result = api.verify(study, receipt, cells=cells, progress=progress)
    left_off = ["title", "why"] if cells else ["example", "why", "finding_now"]
    print_result(result, format, brief=result.table.columns.drop(left_off))
    if format == "table" and not cells:
        for reason in result.details["reasons"]:
            tell(reason)
    if not result.details["reproduced"]:
        return NOT_REPRODUCED
    return 0 if as_made or result.details["unchanged"] else CHANGED_SINCE


def ask(
    study: StudyFolder,
    view: str,
    /,
    *choices: str,
    build: str | None = None,
    revision: int | None = None,
    format: Format = "table",
) -> None:
    """Print the table behind any figure. A figure's receipt has the command to copy.

    Args:
        view: The view's name, such as heatmap.
        choices: NAME=VALUE, where a value is text or JSON.
        build: Use this earlier build, which a receipt names.
        revision: Use labels, concepts and coding as they stood at this revision, which a receipt names.
    """
    question = read_choices(choices)
    if question.keys() & {"build", "revision"}:
        raise InputError("Write the build and the revision as options: --build ID --revision N.")
    print_result(api.ask(study, view, build=build, revision=revision, **question), format)
