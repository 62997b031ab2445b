"""A published study's fixed tables. A withheld value is in none of its files, so no question can reveal one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from ..disclosure.gate import Cleared
from ..errors import InputError, MissingPartError, NoAnswerError, StudyError
from ..released import Source
from ..stats.prevalence import Adjusted
from .catalogue import LENGTH, Catalogue, Selection, filter_in_words
from .factors import Factor, Factors, Where
from .narratives import SYNTHETIC, Narratives
from .study import PUBLISHED, Study

PERIOD = "period"
"""The first and last thirds of the years, as a column of tables and a term of models."""
RARE = "Other, each too rare to name"
NO_RECORDS = np.zeros(0, bool)
Cut = tuple[tuple[str, int], ...]
"""One level's code for each of some columns, in order of name."""


def catalogue(study: Study) -> Catalogue:
    """Give what either kind of study knows of its narratives."""
    return study.part(Published) if study.published else study.part(Narratives)


def has_topics(study: Study) -> bool:
    """Say whether the study has topics to show, from records or from published tables."""
    stages = study.build.stages
    return bool(stages[PUBLISHED].facts["model"]) if study.published else "assignment" in stages


def question_key(cut: Cut, columns: Iterable[str]) -> str:
    """Name a stored set of adjusted shares or odds ratios."""
    return repr([[list(pair) for pair in cut], list(columns)])


@dataclass(frozen=True, eq=False)
class Table:
    """Audited counts, with -1 for what is withheld."""

    columns: tuple[str, ...]
    records: np.ndarray
    """An axis for each column."""
    mentions: np.ndarray
    """An axis for the subjects, then one for each column."""

    def cut(self, cut: Cut, by: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Give (groups,) records and (subjects, groups) mentions at one level of each column but those in `by`."""
        fixed, free = dict(cut), [name for name in self.columns if name in by]
        at = tuple(fixed.get(name, slice(None)) for name in self.columns)
        order = [free.index(name) for name in by]
        mentions = self.mentions[:, *at].transpose(0, *(axis + 1 for axis in order))
        return np.transpose(self.records[at], order).ravel(), mentions.reshape(len(self.mentions), -1)


def split_tables(
    shapes: Mapping[tuple[str, ...], Sequence[int]], records: np.ndarray, mentions: np.ndarray
) -> dict[frozenset[str], Table]:
    """Cut (cells,) records and (subjects, cells) mentions into the tables whose cells they hold in turn."""
    tables, start = {}, 0
    for columns, shape in shapes.items():
        cells, start = slice(start, start + prod(shape)), start + prod(shape)
        tables[frozenset(columns)] = Table(
            columns, records[cells].reshape(shape), mentions[:, cells].reshape(-1, *shape)
        )
    return tables


class Published(Catalogue):
    """The narrative part of a published study."""

    n_records = 0

    def __init__(self, study: Study) -> None:
        self._study, self.stage = study, study.build.stages[PUBLISHED]
        if not has_topics(study):
            raise MissingPartError("This published study has county data and no narratives.")
        if study.policy.model_dump() != self.stage.facts["policy"]:
            raise StudyError(
                "This study's tables were audited under another policy than its study.toml now has. Undo that edit; "
                "to change the policy, change it in the restricted study and publish again."
            )
        self.saved: dict[str, Any] = self.stage.json("catalogue")
        no_codes = np.zeros(0, np.int16)
        self.factors = Factors(Factor(name, name, tuple(levels), no_codes) for name, levels in self.saved["columns"])
        self.subjects: list[dict[str, Any]] = self.saved["subjects"]
        """Every topic, then the concepts: each one's `key`, `label`, `words`, and whether it is `hidden` or `own`."""
        self.places = {subject["key"]: place for place, subject in enumerate(self.subjects)}
        self.noun, self.n_topics, self.model_id = self.saved["noun"], self.saved["topics"], self.stage.facts["model"]

    @cached_property
    def top_words(self) -> list[list[str]]:
        """Each topic's approved words; none for a topic that is published by number."""
        return [subject["words"] for subject in self.subjects[: self.n_topics]]

    @cached_property
    def length(self) -> Factor:
        """What every stored model is adjusted for."""
        return Factor(LENGTH, "", (), np.zeros(0, np.int16))

    @cached_property
    def tables(self) -> dict[frozenset[str], Table]:
        """Each table, by its columns."""
        counts = self.stage.table("counts", ["records", "mentions"])
        records, mentions = (
            counts[name].fill_null(-1).to_numpy().reshape(len(self.subjects), -1) for name in counts.column_names
        )
        sizes = {PERIOD: 2} | {name: len(factor.levels) for name, factor in self.factors.items()}
        shapes = {tuple(columns): [sizes[name] for name in columns] for columns in self.saved["tables"]}
        return split_tables(shapes, records[0], mentions)

    def source(self, selection: str = "") -> Source:
        """Describe a result that comes from these tables."""
        policy = f"{self._study.policy.sentence}, with others that would give them away"
        words = "; ".join(filter(None, [self.saved["selection"], selection]))
        return Source(self._study.title, SYNTHETIC if self.stage.facts["synthetic"] else "", policy, words)

    def select(self, where: Where) -> Selection:
        """Take a filter; whether a table holds it depends on what is asked."""
        allowed = self.factors.allowed(where)
        return Selection(NO_RECORDS, NO_RECORDS, allowed, self.source(filter_in_words(allowed)))

    def crosses(self, selection: Selection, *names: str) -> bool:
        """Say whether one table has these columns and the filter's, and no others."""
        return frozenset([*names, *(factor.name for factor in selection.allowed)]) in self.tables

    def filters(self, chosen: Iterable[str]) -> list[str]:
        """Name the columns that, filtered beside those `chosen`, still leave a column to group by."""
        wanted = [set(chosen) | {name} for name in self.factors]
        return [
            name for name, both in zip(self.factors, wanted, strict=True) if any(both < held for held in self.tables)
        ]

    def counts(
        self, selection: Selection, by: Sequence[Factor], keys: Sequence[int | str], *, adjusted: bool
    ) -> Cleared:
        """Give some subjects' counts for every combination of the selected levels of `by`."""
        by = [factor for factor in by if factor.name in self.factors]
        names, rows = [factor.name for factor in by], self.rows_of(keys)
        cut = self._cut(selection, names)
        records, mentions = self.tables[frozenset([*names, *dict(cut)])].cut(cut, names)
        sizes = [len(factor.levels) for factor in by]
        groups = np.arange(len(records)).reshape(sizes)[np.ix_(*map(selection.levels_of, by))].ravel()
        if not records[groups].any():
            raise NoAnswerError(f"No {self.noun} with a narrative match these filters. Choose another.")
        chosen = records[groups], mentions[rows][:, groups]
        estimates = None
        if adjusted and by:
            # A trend leaves out stray years, so its shares are adjusted to the lengths of the others.
            dated = self.saved["span"] and names[-1] == "year" and by[-1] in selection.allowed
            stored = self._stored("adjusted", question_key(cut, [*names, *[PERIOD] * bool(dated)]))
            shares, sizes = (
                stored[name].to_numpy().reshape(mentions.shape)[rows][:, groups] for name in ("share", "size")
            )
            estimates = Adjusted(shares, sizes)
        elif adjusted:
            estimates = Adjusted(chosen[1] / chosen[0], np.broadcast_to(chosen[0], chosen[1].shape))
        shown = chosen[1] >= 0
        size, total = chosen[0].sum(), np.where(shown.all(axis=1), chosen[1].sum(axis=1), np.nan)
        if len(groups) == len(records):
            size, totals = self._margin(cut)
            total = totals[rows]
        if estimates:
            total = total + np.where(shown & (chosen[0] > 0), estimates.shares * chosen[0] - chosen[1], 0).sum(axis=1)
        overall = total / size
        return Cleared(*chosen, estimates, overall)

    def models(self, selection: Selection) -> list[tuple[str, ...]]:
        """List the sets of columns that have a regression under a filter, the fullest first."""
        return [terms for terms in self._models(selection, []) if terms != (PERIOD,)]

    def has_model(self, selection: Selection, terms: Sequence[str]) -> bool:
        """Say whether a model with these terms is stored for a filter."""
        return set(terms) in map(set, self._models(selection, terms))

    def references(self, selection: Selection, terms: Sequence[str]) -> dict[str, int]:
        """Give the code of each term's reference level in a stored model."""
        wanted, held = set(terms), self._models(selection, terms)
        if found := next((references for names, references in held.items() if set(names) == wanted), None):
            return found
        offered = "; ".join(" + ".join(names) for names in self.models(selection)) or "none"
        raise NoAnswerError(f"This published study doesn't hold that model. Under this filter it has: {offered}.")

    def odds(self, selection: Selection, terms: Sequence[str], keys: Sequence[int | str]) -> pd.DataFrame:
        """Give a stored model's rows for some subjects, term by term; `outcome` counts them from 0."""
        names = self.references(selection, terms)
        rows = self._stored("odds", question_key(self._model_cut(selection, terms), names))
        numbers = np.full(len(self.subjects), -1)
        numbers[self.rows_of(keys)] = np.arange(len(keys))
        rows = rows.assign(outcome=numbers[rows["outcome"]])
        return rows[rows["outcome"] >= 0]

    def rows_of(self, keys: Sequence[int | str]) -> list[int]:
        """Find subjects by a topic's number or a concept's name."""
        if missing := [key for key in keys if key not in self.places]:
            concepts = ", ".join(subject["key"] for subject in self.subjects[self.n_topics :]) or "none"
            raise InputError(f"This published study doesn't count {missing[0]!r}. Its concepts: {concepts}.")
        return [self.places[key] for key in keys]

    def _cut(self, selection: Selection, by: Sequence[str]) -> Cut:
        """Check that one table answers a question, and give the levels that its filter fixes."""
        fixed = {factor.name: selection.levels_of(factor) for factor in selection.allowed if factor.name not in by}
        if any(len(codes) > 1 for codes in fixed.values()):
            raise NoAnswerError("A published study holds fixed tables, so a filter can have only one level.")
        if not self.crosses(selection, *by):
            titles = [self.factors[name].title.lower() for name in [*by, *fixed]]
            advice = "Clear a filter." if fixed else "Choose other columns."
            raise NoAnswerError(f"This published study has no table of {' by '.join(titles)}. {advice}")
        return tuple(sorted((name, int(codes[0])) for name, codes in fixed.items()))

    def _model_cut(self, selection: Selection, terms: Sequence[str]) -> Cut:
        # The years of a trend are no filter: the periods stand for them.
        return self._cut(selection, ["year"] if PERIOD in terms else [])

    def _models(self, selection: Selection, terms: Sequence[str]) -> dict[tuple[str, ...], dict[str, int]]:
        cut = [list(pair) for pair in self._model_cut(selection, terms)]
        return {tuple(terms): terms for saved, terms in self.saved["models"] if saved == cut}

    def _margin(self, cut: Cut) -> tuple[int, np.ndarray]:
        """Give a filter's records and each subject's mentions: the middle of a total's range, or NaN if withheld."""
        (records,), mentions = self.tables[frozenset(dict(cut))].cut(cut, [])
        known = [np.nan if cut or not (ends and ends[0]) else np.mean(ends) for ends in self.saved["ranges"]]
        return records, np.where(mentions[:, 0] >= 0, mentions[:, 0], known)

    def _stored(self, name: str, key: str) -> pd.DataFrame:
        rows, places = self._study.part(_adjusted if name == "adjusted" else _odds)
        return rows.take(places[key])


def _by_question(study: Study, name: str) -> tuple[pd.DataFrame, dict[Any, np.ndarray]]:
    rows = study.build.stages[PUBLISHED].table(name).to_pandas()
    return rows.drop(columns="question"), rows.groupby("question", observed=True).indices


def _adjusted(study: Study) -> tuple[pd.DataFrame, dict[Any, np.ndarray]]:
    return _by_question(study, "adjusted")


def _odds(study: Study) -> tuple[pd.DataFrame, dict[Any, np.ndarray]]:
    return _by_question(study, "odds")


def is_release_of(release: Study, study: Study) -> bool:
    """Say whether `release` was published from the build that `study` has open."""
    return release.published and release.build.stages[PUBLISHED].facts["source_build"] == study.build.id
