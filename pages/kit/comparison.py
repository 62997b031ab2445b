"""The Compare systems page's own pieces: the three sources of outputs, and its tables."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.released import Released
from analysis.views.comparison import across, significance
from analysis.views.comparison import entries as views
from analysis.views.comparison.entries import Columns, Entries, Tables

from . import choose, session, show, uploads

_Number = st.column_config.NumberColumn
_Text = st.column_config.TextColumn
_TESTS = {
    "test": "Test",
    "metric": _Text("Compares", help="Not every test can compare the metric that was chosen."),
    "difference": _Number("Difference", format="%+.3f", help="The first system's less the second's."),
    "statistic": _Number("Statistic", format="localized"),
    "p": _Text("p", alignment="right"),
}
_ADJUSTED = {"p_holm": _Text("Holm p", alignment="right", help="Adjusted for the number of pairs.")}
_COUNTS = {
    "at_least": _Number("On at least", alignment="left", help="The claim that so many data sets show an effect."),
    "p_bonferroni": _Text("p, however they depend", help="Bonferroni's partial conjunction p."),
    "p_fisher": _Text("p, if they are independent", help="Fisher's partial conjunction p."),
}
_KINDS = {"labelled": "Scores or classes", "results": "A result for each item", "answers": "Answers to questions"}


@lru_cache(maxsize=32)
def ask(view: Callable[..., Released], entries: Entries, **question: Hashable) -> Released:
    """Give `view(entries, **question)`, computed once."""
    return view(entries, **question)


def tests(result: Released) -> None:
    """Say why a pair's test is recommended, and list the others."""
    choices = result.details["choices"]
    heading, pair = st.container(), next(iter(choices))
    if len(choices) > 1:
        pair = st.selectbox("Pair", choices, format_func=" and ".join, width=420)
    test, reasons = choices[pair]
    heading.header(f"Recommended: {test}")
    st.markdown("\n".join(f"1. {show.inert(reason)}" for reason in reasons))
    show.table(significance.of_pair(result, pair), columns=_TESTS | (_ADJUSTED if len(choices) > 1 else {}))
    st.caption("Report the recommended test. Picking a test for its p value makes that p value meaningless.")


def counts(result: Released) -> None:
    """List the test of each count of data sets."""
    st.header("On how many data sets?")
    show.table(across.by_count(result), columns=_COUNTS)


def example() -> tuple[Entries, dict[str, Hashable]]:
    """Offer the synthetic examples. Also gives the choice, as `composed.comparison` takes it."""
    name = choose.one_of("Example", views.EXAMPLES, key="example", width=250)
    return views.example(name), {"example": name}


def stored_runs() -> tuple[Entries, dict[str, Hashable]]:
    """Offer the study's validated models, a data set at a time. Gives what `example` does."""
    study = session.study()
    if not (groups := {group[0].digest: group for group in views.comparable_runs(study)}):
        raise NoAnswerError(
            "No two stored runs share their items. Validate two models on one data set, then come back."
        )
    digest = st.selectbox("Scored on", groups, format_func=lambda digest: views.set_title(groups[digest][0]), width=480)
    titles = views.run_titles(groups[digest])
    newest = {one.system: one.key for one in reversed(groups[digest])}.values()
    usual = [key for key in titles if key in newest or len(newest) < 2][:3]
    keys = st.multiselect("Systems", titles, usual, format_func=titles.__getitem__, key=f"_runs_{digest}", width=720)
    if len(keys) < 2:
        raise NoAnswerError("Choose two or more systems.")
    return session.ask(views.from_runs, keys=tuple(keys)), {"runs": tuple(keys)}


def own_files() -> Entries:
    """Ask for files of outputs, and for what their columns hold."""
    left, right = st.columns([3, 2])
    kind = right.radio(
        "The outputs are",
        _KINDS,
        format_func=_KINDS.__getitem__,
        key="_kind",
        help="Scores and predicted classes are marked against a column of labels. A result is already marked, as "
        "BLEU or 1 for right is. Answers, A to D, are marked against questions in RACE's format.",
    )
    with left:
        files = uploads.files("Outputs", key="outputs")
        about = "One file, with the columns article, question, options and answer."
        questions = uploads.files("Questions", key="questions", about=about) if kind == "answers" else []
    if not files:
        raise NoAnswerError("Add one file with a column for each system, or a file for each system. A row is an item.")
    tables = uploads.remembered("outputs", tuple(files), lambda: views.read_files(files))
    if kind != "answers":
        columns = _columns(tables, tables, labelled=kind == "labelled")
        return uploads.remembered("entries", (*files, columns), lambda: views.from_tables(tables, columns))
    if len(questions) != 1:
        raise NoAnswerError(f"Add the questions. {about}")
    asked = uploads.remembered("questions", questions[0], lambda: views.read_files(questions))
    columns, table = _columns(tables, asked, labelled=False), asked[questions[0].name]
    return uploads.remembered(
        "entries", (*files, *questions, columns), lambda: views.from_answers(tables, table, columns)
    )


def _columns(tables: Tables, about_items: Tables, *, labelled: bool) -> Columns:
    names, facts = (
        list(dict.fromkeys(name for table in group.values() for name in table)) for group in (tables, about_items)
    )
    own = f"_{hash((*names, *facts))}"

    def optional(label: str, options: list[str], help: str) -> str | None:
        return st.selectbox(label, ["", *options], 0, lambda name: name or "None", f"{own} {label}", help) or None

    with st.container(horizontal=True):
        scores = st.multiselect("Systems' columns", names, key=f"{own} scores")
        label = optional("Labels", names, "The true classes.") if labelled else None
    with st.container(horizontal=True):
        cluster = optional("Shared source", facts, "A person, passage or document that several items come from.")
        by = optional("Data set", facts, "Test two systems on each data set, and count where one is ahead.")
        id = optional("Item id", names, "Matches rows between files. Otherwise their order does.")
        positive = threshold = None
        if labelled:
            positive = st.text_input("Positive class", placeholder="1 or yes", key=f"{own} positive").strip() or None
            threshold = st.number_input("Threshold", value=None, placeholder="0.5", format="%g", key=f"{own} threshold")
    if not scores or (labelled and not label):
        raise NoAnswerError("Choose the systems' columns" + " and the labels" * labelled + ".")
    return Columns(tuple(scores), label, id, cluster, by, positive, threshold)
