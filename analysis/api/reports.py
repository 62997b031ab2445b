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
from ..views.wording import listed

File = str | PathLike[str]


def report(study: StudyLike, out: File, *, progress: Progress = silent) -> files.Written:
    """Write the study's talk as `.html`, `.pptx`, `.xlsx` or receipts in `.json`; or all four, if `out` is a folder."""
    return files.write(open_study(study), Path(out).expanduser(), progress=progress)


def verify(study: StudyLike, receipt: File, *, cells: bool = False, progress: Progress = silent) -> Released:
    """Recompute a report from the study as it stood and as it is. Gives a row a figure, or the `cells` that differ.

    `details["reproduced"]` says whether the report's numbers were proved, and `details["unchanged"]` whether the study
    still gives them. For a folder, the answer is that of the file which fares worst.
    """
    from ..reports import verdicts

    opened, paths = open_study(study), files.to_verify(Path(receipt).expanduser())
    checked = {path.name: verdicts.verify(opened, files.read_file(path), progress=progress) for path in paths}
    worst = min(checked, key=lambda name: (checked[name].details["reproduced"], checked[name].details["unchanged"]))
    result = checked[worst].details["cells"] if cells else checked[worst]
    return result.described(notes=(f"Checked: {listed(checked)}. This is the result for {worst}.",) * (len(paths) > 1))


def ask(
    study: StudyLike, view: str, /, *, build: str | None = None, revision: int | None = None, **choices: Any
) -> Released:
    """Give the table of any view that a receipt names, from the current build and workspace unless told."""
    opened = open_study(study, build=build)
    return answer(opened if revision is None else as_of(opened, revision), Asked(view, to_jsonable_python(choices)))
