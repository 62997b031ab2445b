"""Writing a report, and proving its numbers later."""

from os import PathLike
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ..progress import Progress, silent
from ..released import Released
from ..reports import files
from ..reports.past import as_of
from ..study.study import StudyLike, open_study
from ..views.asking import Asked, answer

File = str | PathLike[str]


def report(study: StudyLike, out: File, *, progress: Progress = silent) -> files.Written:
    """Write the study's talk as `.html`, `.pptx`, `.xlsx` or receipts in `.json`; or all four, if `out` is a folder."""
    return files.write(open_study(study), Path(out).expanduser(), progress=progress)


def verify(study: StudyLike, receipt: File, *, cells: bool = False, progress: Progress = silent) -> Released:
    """Recompute a report from the study as it stood and as it is. Gives a row a figure, or the `cells` that differ.

    `details["reproduced"]` says whether the report's numbers were proved, and `details["unchanged"]` whether the study
    still gives them.
    """
    from ..reports import verdicts

    result = verdicts.verify(open_study(study), files.read_file(Path(receipt).expanduser()), progress=progress)
    return result.details["cells"] if cells else result


def ask(
    study: StudyLike, view: str, /, *, build: str | None = None, revision: int | None = None, **choices: Any
) -> Released:
    """Give the table of any view that a receipt names, from the current build and workspace unless told."""
    opened = open_study(study, build=build)
    return answer(opened if revision is None else as_of(opened, revision), Asked(view, to_jsonable_python(choices)))
