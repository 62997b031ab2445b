"""Starting a command in the background and showing how far it has come."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import streamlit as st

from analysis import jobs

from . import access, show

_jobs: dict[tuple[Path, str], jobs.Job] = {}
"""Shared by all browsers, so that a reload finds the work still running and doesn't start it twice."""
_starting = Lock()
_DEMO = "demo"
"""The server's own job, which takes no choices and so starts for whoever comes first."""


def start(study: Path, name: str, arguments: Sequence[str]) -> None:
    """Run `undertold ARGUMENTS...`, unless the study's job of this name is running already."""
    access.require(name == _DEMO or access.can_change(), "Starting this work")
    with _starting:
        if not is_running(study, name):
            _jobs[study, name] = jobs.start(study, arguments)


def is_running(study: Path, name: str) -> bool:
    """Say whether the study's job of this name is running."""
    return (study, name) in _jobs and _jobs[study, name].status().state == "running"


def watch(study: Path, name: str, *, can_cancel: bool = True) -> jobs.JobStatus | None:
    """Show a running job's bar, rerunning the page when it ends, or why it failed. None if there is no such job.

    Only those who can start a job see it, since its steps and failures name files.
    """
    if not (job := _jobs.get((study, name))) or not (name == _DEMO or access.can_change()):
        return None
    status = job.status()
    if status.state == "running":
        _bar(job, name, can_cancel)
    elif status.state != "done":
        message = status.message if access.can_change() else "The work did not finish."
        (st.info if status.state == "cancelled" else st.warning)(show.inert(message))
    return status


def forget(study: Path, name: str) -> None:
    """Drop a finished job once the page has acted on it."""
    _jobs.pop((study, name), None)


@st.fragment(run_every=0.4)
@show.faults()
def _bar(job: jobs.Job, name: str, can_cancel: bool) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    st.progress(status.fraction, show.inert(status.step))
    if can_cancel and access.can_change():
        st.button("Cancel", key=f"cancel_{name}", on_click=job.cancel)
