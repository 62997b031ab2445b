"""Starting a command in the background and showing how far it has come."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import streamlit as st

from analysis import jobs

from . import show

_jobs: dict[tuple[Path, str], jobs.Job] = {}
"""Shared by all browsers, so that a reload finds the work still running and doesn't start it twice."""
_starting = Lock()


def start(study: Path, name: str, arguments: Sequence[str]) -> None:
    """Run `undertold ARGUMENTS...`, unless the study's job of this name is running already."""
    with _starting:
        if not is_running(study, name):
            _jobs[study, name] = jobs.start(study, arguments)


def is_running(study: Path, name: str) -> bool:
    """Say whether the study's job of this name is running."""
    return (study, name) in _jobs and _jobs[study, name].status().state == "running"


def watch(study: Path, name: str, *, can_cancel: bool = True) -> jobs.JobStatus | None:
    """Show a running job's bar, rerunning the page when it ends, or why it failed. None if there is no such job."""
    if not (job := _jobs.get((study, name))):
        return None
    status = job.status()
    if status.state == "running":
        _bar(job, name, can_cancel)
    elif status.state != "done":
        (st.info if status.state == "cancelled" else st.warning)(show.inert(status.message))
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
    if can_cancel:
        st.button("Cancel", key=f"cancel_{name}", on_click=job.cancel)
