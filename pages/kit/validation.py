"""The validation page's choice of run, its assumptions and its column headings."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from analysis.released import Released
from analysis.views.comparison.entries import comparable_runs
from analysis.views.validation.results import run_titles

from . import access, choose, navigation, progress, session

JOB = "validation"
_NEW, _RUN = "_validation_new", "_validation_run"
_Number = st.column_config.NumberColumn

SUMMARY_COLUMNS = {
    "validation": "Set",
    "n": _Number("Items", format="localized"),
    "cases": _Number("Cases", format="localized"),
    "auc": _Number("AUC", format="%.3f", help="The chance that a case outscores a non-case. 0.5 is a coin toss."),
    "cohen_d": _Number("Cohen's d", format="%.2f", help="The AUC as a gap in standard deviations."),
    "brier": _Number("Brier", format="%.3f", help="The probabilities' mean squared error. Lower is better."),
    "no_model_brier": _Number("No model", format="%.3f", help="The Brier score of giving everyone the same chance."),
    "length_auc": _Number("Length alone", format="%.3f", help="The AUC of the number of words."),
    "length_p": _Number("p", format="%.4f", help="DeLong's paired test of the model against length alone."),
    "single_task_auc": _Number("Single-task", format="%.3f", help="The AUC of the same network without its tiers."),
    "single_task_p": _Number("p", format="%.4f", help="DeLong's paired test of the two networks."),
}
_HEADINGS = {"validation": "Set", "n": "Items", "auc": "AUC", "ppv": "PPV", "npv": "NPV"}


def chosen_run() -> str | None:
    """Offer the stored runs, or give None while a new one is being set up. The address holds only a run's id."""
    if not (titles := run_titles(session.study())):
        return None
    if st.session_state.get(_NEW) and access.can_use_files():
        st.button("Back to the results", on_click=_set_new, args=[False], type="tertiary", icon=":material/arrow_back:")
        return None
    follow_job()
    linked = st.query_params.get("run")
    if linked and linked not in titles:
        st.warning("This study has no such run. The link may be from another study.")
    st.session_state[_RUN] = linked if linked in titles else next(iter(titles))
    with st.container(horizontal=True, vertical_alignment="center"):
        run = st.selectbox(
            "Run",
            list(titles),
            format_func=titles.__getitem__,
            key=_RUN,
            on_change=lambda: st.query_params.update(run=st.session_state[_RUN]),
            label_visibility="collapsed",
        )
        if access.can_use_files():
            st.button("New validation", on_click=_set_new, args=[True])
        if any(one.key.startswith(f"{run}.") for group in comparable_runs(session.study()) for one in group):
            navigation.link("compare", "Compare →", {"from": "Stored runs"})
    return run


def follow_job() -> bool:
    """Show how the study's validation is going, and open its run when it is done. Says whether it is running."""
    status = progress.watch(session.folder(), JOB)
    if status and status.state == "done":
        progress.forget(session.folder(), JOB)
        _set_new(False)
        st.query_params["run"] = next(iter(run_titles(session.study())), "")
        st.rerun()
    return bool(status and status.state == "running")


def assumptions(result: str, headline: Released) -> dict[str, Hashable]:
    """Offer the set, the prevalence and the threshold, for the results that depend on them."""
    chosen: dict[str, Hashable] = {}
    if result not in ("thresholds", "benefit", "subgroups", "markers"):
        return chosen
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if len(headline.table) > 1:
            sets = {"external": "External set", "internal": "Cross-validation"}
            chosen["validation"] = choose.buttons("Set", sets, key="set", label_visibility="collapsed")
        if result in ("thresholds", "subgroups"):
            why = "An item is flagged at this probability or above. It starts at the development set's share of cases."
            chosen["threshold"] = _share("Threshold, %", "threshold", "Automatic", why)
        if result in ("thresholds", "benefit"):
            why = "The share of cases where the model would be used. Where cases are rare, most flags are false alarms."
            chosen["prevalence"] = _share("Prevalence, %", "prevalence", "As in this set", why)
    return chosen


def columns_of(result: Released) -> dict[str, Any]:
    """Head a result's columns in plain words."""
    headings = {name: _HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in result.table}
    fractions = result.table.select_dtypes("float")
    return {name: _Number(text, format="%.3f") if name in fractions else text for name, text in headings.items()}


def _share(label: str, key: str, placeholder: str, why: str) -> float | None:
    percent = st.number_input(
        label, 0.001, 99.9, None, 1.0, "%g", key=key, help=why, placeholder=placeholder, width=190, bind="query-params"
    )
    return percent and round(percent / 100, 8)


def _set_new(wanted: bool) -> None:
    st.session_state[_NEW] = wanted
