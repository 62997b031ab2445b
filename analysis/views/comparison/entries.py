"""Where systems' outputs come from: files, a study's stored runs, or the synthetic examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from ...comparison.columns import read_outputs, scored
from ...comparison.metrics import Outputs
from ...comparison.race import one_row_a_question, read_answers
from ...demo import systems as demo
from ...errors import InputError
from ...intake.tables import read_table
from ...released import Source
from ...study.runs import EXTERNAL, HeldOut, held_out
from ...study.study import Study
from ...text.cells import find_column, plain_name
from ...text.labels import as_classes
from ..wording import listed

MOST_SYSTEMS = 12
EXAMPLES = {
    "classifiers": "Three classifiers",
    "sites": "Two classifiers at six sites",
    "summaries": "Rated summaries",
    "reading": "Reading questions",
}
_SYNTHETIC = Source("Example", "Synthetic data: no real systems")

Tables = Mapping[str, pd.DataFrame]
"""Tables by their files' names."""


@dataclass(frozen=True)
class Columns:
    """What the columns hold. Every one but `scores` is optional."""

    scores: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    cluster: str | None = None
    by: str | None = None
    positive: str | None = None
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Entries:
    """Systems' outputs, ready to compare."""

    outputs: Outputs
    source: Source
    notes: tuple[str, ...] = ()
    data_sets: pd.Categorical | None = None
    """Each item's data set, where there are several."""
    items: str = "items"
    clusters: str = "clusters"


def read_files(paths: Sequence[Path]) -> Tables:
    """Read files of outputs."""
    if not 1 <= len(paths) <= MOST_SYSTEMS:
        raise InputError(f"Give 1 to {MOST_SYSTEMS} files of outputs.")
    names = [path.name for path in paths]
    names = names if len(set(names)) == len(names) else [f"{path.resolve().parent.name}/{path.name}" for path in paths]
    if len(set(names)) < len(names):
        raise InputError("Two of the files have the same name. Give each system's file a name of its own.")
    return {name: read_table(path) for name, path in zip(names, paths, strict=True)}


def from_tables(tables: Tables, columns: Columns, *, source: Source | None = None) -> Entries:
    """Take outputs from one table, or from several whose rows match by id, or else by order."""
    tables = _aligned(tables, columns.id)
    systems = _systems(tables, columns)
    label, cluster, by = (_shared(tables, name) for name in (columns.label, columns.cluster, columns.by))
    if by is not None and by.isna().any():
        raise InputError(f"Column {by.name!r} is blank in {by.isna().sum():,} rows. Give every item its data set.")
    outputs, kept, guess = read_outputs(systems, label, cluster, positive=columns.positive, threshold=columns.threshold)
    notes = [] if kept.all() else [f"Left out {(~kept).sum():,} of {len(kept):,} items that lack a label or an output."]
    if len(tables) > 1 and not columns.id:
        notes.append("The files' rows were matched by their order.")
    notes += [guess] * bool(guess) + _threshold_note(outputs, columns.threshold)
    data_sets = None if by is None else pd.Categorical(by[kept].astype("str"))
    return Entries(outputs, source or Source(listed(tables)), tuple(notes), data_sets)


def from_answers(tables: Tables, questions: pd.DataFrame, columns: Columns, *, source: Source | None = None) -> Entries:
    """Mark answers to questions in RACE's format. A passage's questions are one cluster."""
    if columns.label:
        raise InputError("The file of questions has the right answers, so leave out the label column.")
    source, asked = source or Source(listed(tables)), one_row_a_question(questions)
    key, *aligned = _aligned(
        {"the questions": asked, **{f" {name}": tables[name] for name in tables}}, columns.id
    ).values()
    answers = _systems(dict(zip(tables, aligned, strict=True)), columns)
    chosen = pd.DataFrame({name: read_answers(cells, key["options"].tolist()) for name, cells in answers.items()})
    unread = (chosen < 0).sum()
    if (unread == len(chosen)).any():
        raise InputError(f"No answer from {unread.idxmax()} is a letter from A to D, or an option's text.")
    marked = chosen.eq(key["answer"], axis=0).astype(float)
    cluster = _shared({"the questions": key}, columns.cluster or "passage")
    by = _shared({"the questions": key}, columns.by)
    outputs, kept, _ = read_outputs(dict(marked.items()), None, cluster)
    notes = [f"{name} named no option for {n:,} questions, which count as wrong." for name, n in unread.items() if n]
    notes += [] if columns.id else ["Answers were matched to questions by their order."]
    data_sets = None if by is None else pd.Categorical(by[kept].astype("str").fillna("Unknown"))
    return Entries(outputs, source, tuple(notes), data_sets, "questions", "clusters" if columns.cluster else "passages")


def comparable_runs(study: Study) -> list[list[HeldOut]]:
    """Group the stored systems that were scored on the same items, where there are two or more.

    The newest come first and, of one run's sets, the external one, which is the harder test.
    """
    groups: dict[str, list[HeldOut]] = {}
    for _, run in groupby(held_out(study), lambda system: system.key.partition(".")[0]):
        for system in sorted(run, key=_is_external, reverse=True):
            groups.setdefault(system.digest, []).append(system)
    return [group for group in groups.values() if len(group) > 1]


def set_title(system: HeldOut) -> str:
    """Say what a stored system was scored on."""
    return f"{'External set' if _is_external(system) else 'Cross-validation'}: {system.data.rpartition(', ')[0]}"


def run_titles(systems: Sequence[HeldOut]) -> dict[str, str]:
    """Title stored systems by key, with the run's name where a model comes twice."""
    titles = [system.system for system in systems]
    return {
        system.key: title if titles.count(title) == 1 else f"{title} ({system.key.partition('.')[0]})"
        for system, title in zip(systems, titles, strict=True)
    }


def from_runs(study: Study, *, keys: tuple[str, ...], threshold: float | None = None) -> Entries:
    """Take the held-out scores of stored runs, each named by its key or by a start that only some keys share."""
    stored = held_out(study)
    found = [[one for one in stored if f"{one.key}.".startswith(f"{key}.")] for key in keys]
    if not found or not all(found):
        known = ", ".join(one.key for group in comparable_runs(study) for one in group[:MOST_SYSTEMS])
        raise InputError(
            f"Name the stored runs to compare (--runs). These can be: {known}."
            if known
            else "This study has no two runs on the same items. Validate two models on one data set first."
        )
    first, *_ = chosen = list(dict.fromkeys(one for group in found for one in group))
    if len({one.digest for one in chosen}) > 1:
        raise InputError(
            "These runs were not scored on the same items, so no paired test applies. "
            f"Choose among runs of one data set: {', '.join(one.key for one in chosen)}."
        )
    _check_count(len(chosen))
    units, scores = np.unique(first.clusters, return_inverse=True)[1], np.column_stack([one.scores for one in chosen])
    outputs = scored(tuple(run_titles(chosen).values()), units, first.labels.astype(int), scores, threshold)
    source, items = replace(first.source, selection=set_title(first)), "external " * _is_external(first) + "texts"
    return Entries(outputs, source, tuple(_threshold_note(outputs, threshold)), items=items, clusters="people")


@cache
def example(name: str) -> Entries:
    """Give one of `EXAMPLES`, read just as a file would be."""
    if name == "reading":
        table = demo.reading_answers()
        entries = from_answers({name: table}, table, Columns(("Large reader", "Small reader")), source=_SYNTHETIC)
        return replace(entries, notes=())
    make, columns = {
        "classifiers": (demo.classifier_scores, Columns(("Encoder", "TF-IDF", "Keywords"), "label")),
        "sites": (demo.scores_by_site, Columns(("Encoder", "Keywords"), "label", by="site")),
        "summaries": (demo.summary_ratings, Columns(("Revised", "Original"))),
    }[name]
    return from_tables({name: make()}, columns, source=_SYNTHETIC)


def _is_external(system: HeldOut) -> bool:
    return system.key.split(".")[1] == EXTERNAL


def _threshold_note(outputs: Outputs, threshold: float | None) -> list[str]:
    if outputs.labels is None or outputs.scores is None:
        return []
    if outputs.calls is None:
        return ["These scores are not probabilities, so tests of accuracy and F1 need a threshold."]
    return [f"For accuracy and F1, a score of {0.5 if threshold is None else threshold:g} or more calls a case."]


def _aligned(tables: Tables, id: str | None) -> Tables:
    """Put every table's rows in the first one's order. No item may be missing, since a system could skip hard ones."""
    (first, base), *others = tables.items()
    if not id:
        for name, table in others:
            if len(table) != len(base):
                raise InputError(
                    f"The files are of unequal length: {len(base):,} rows in {first.strip()}, and {len(table):,} in "
                    f"{name.strip()}. Every system needs one output for each item."
                )
        return tables
    ids = {name: pd.Index(as_classes(table[find_column(table, id)])) for name, table in tables.items()}
    for name, index in ids.items():
        if index.hasnans or not index.is_unique:
            raise InputError(f"Column {id!r} of {name.strip()} has blank or repeated ids. Give each item its own.")
        if unmatched := len(index.symmetric_difference(ids[first])):
            raise InputError(
                f"{unmatched:,} ids are in only one of {first.strip()} and {name.strip()}. "
                "Every system needs one output for each item."
            )
    return {
        name: table.iloc[ids[name].get_indexer(ids[first])].reset_index(drop=True) for name, table in tables.items()
    }


def _found(tables: Tables, wanted: str) -> dict[str, pd.Series]:
    """Give a column from every table that has it, of which there must be one."""
    having = {name: table for name, table in tables.items() if plain_name(wanted) in map(plain_name, table)}
    return {name: table[find_column(table, wanted)] for name, table in (having or tables).items()}


def _shared(tables: Tables, wanted: str | None) -> pd.Series | None:
    if wanted is None:
        return None
    (first, cells), *others = _found(tables, wanted).items()
    for name, other in others:
        if differ := int((as_classes(cells).fillna("") != as_classes(other).fillna("")).sum()):
            raise InputError(
                f"Column {wanted!r} differs between {first} and {name} in {differ:,} rows. "
                "Check that they hold the same items, and name an id column if their order differs."
            )
    return cells


def _systems(tables: Tables, columns: Columns) -> dict[str, pd.Series]:
    if not columns.scores:
        raise InputError("Name the columns that hold the systems' outputs (--scores A,B).")
    if len({*map(plain_name, columns.scores), plain_name(columns.label or "")}) <= len(columns.scores):
        raise InputError("A column is named twice. Name each system's column once, and not the label's.")
    systems = {}
    for wanted in columns.scores:
        for file, cells in (found := _found(tables, wanted)).items():
            stem = file.removesuffix(".gz").rsplit(".", 1)[0]
            name = cells.name if len(found) == 1 else stem if len(columns.scores) == 1 else f"{stem}: {cells.name}"
            systems[file if name in systems else str(name)] = cells
    _check_count(len(systems))
    return systems


def _check_count(systems: int) -> None:
    if systems > MOST_SYSTEMS:
        raise InputError(f"There are {systems:,} systems, and the limit is {MOST_SYSTEMS}. Compare fewer at once.")
