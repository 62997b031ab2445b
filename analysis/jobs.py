"""Running a command in a process of its own, so that slow work neither stalls the dashboard nor dies with a tab.

The command reports through a small JSON file in the study's `jobs/` folder.
"""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .assets import ROOT
from .errors import StudyError

_REPORT_VARIABLE = "UNDERTOLD_JOB"


@dataclass(frozen=True)
class JobStatus:
    """How far a job has come."""

    state: Literal["running", "done", "failed", "cancelled"]
    step: str
    fraction: float
    message: str
    """Why it failed, or what it found; safe to show."""


@dataclass(eq=False)
class Job:
    """A running or finished command."""

    process: subprocess.Popen[bytes]
    report: Path
    cancelled: bool = False

    def status(self) -> JobStatus:
        """Look, without waiting."""
        code = self.process.poll()
        told: dict = {}
        with suppress(OSError):
            for line in self.report.read_bytes().splitlines():
                with suppress(ValueError):  # It is still being written, or a full disk cut it short.
                    told |= json.loads(line)
        step, fraction = told.get("step", "Starting"), min(told.get("fraction", 0.0), 1.0)
        if code is None:
            return JobStatus("running", step, fraction, "")
        if code == 0:
            return JobStatus("done", step, 1.0, told.get("outcome", ""))
        if self.cancelled:
            return JobStatus("cancelled", step, fraction, "Cancelled. The study is as it was.")
        unexplained = "The work was stopped, perhaps for lack of memory or disk space. The study is as it was."
        return JobStatus("failed", step, fraction, told.get("failure", unexplained))

    def cancel(self) -> None:
        """Stop the command. A build can be stopped at any point without harm."""
        self.cancelled = True
        self.process.kill()
        self.process.wait()


def start(study: Path, arguments: Sequence[str]) -> Job:
    """Start `undertold ARGUMENTS...`, with no shell between."""
    report = study / "jobs" / f"{secrets.token_hex(6)}.jsonl"
    try:
        report.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        report.touch()
        log = report.with_suffix(".log").open("wb")
    except OSError as error:
        raise StudyError(f"This needs to write in the study's folder, and can't: {error.strerror}.") from None
    environment = os.environ | {_REPORT_VARIABLE: str(report)}
    if (ROOT / "undertold").is_dir():
        # In a checkout, run this same code rather than an installed copy.
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", "undertold", *arguments]
    with log:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log
        )
    if hasattr(os, "setpriority"):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)  # Viewers come first.
    return Job(process, report)


def tell_page(**news: str | float) -> None:
    """From inside a job, pass on a `step` and `fraction`, an `outcome` or a `failure`. Elsewhere, do nothing."""
    if report := os.environ.get(_REPORT_VARIABLE):
        with suppress(OSError), Path(report).open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(news))
