"""Labelled rows from a file or a study, and from a second one for external validation."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..demo.labelled import LABEL
from ..disclosure.policy import Policy
from ..errors import InputError
from ..intake.choices import RecordChoices
from ..intake.columns import propose_roles, propose_text
from ..intake.levels import make_factor, tidy
from ..intake.placeholders import without_placeholders
from ..intake.tables import TableFile
from ..prediction.choices import ENCODED, NETWORKS, ValidationChoices
from ..prediction.encoder import DEFAULT_ENCODER
from ..prediction.examples import Rows
from ..prediction.people import person_column
from ..study.files import file_digest
from ..study.narratives import Narratives
from ..study.study import Study, open_study
from ..text.cells import UNKNOWN, find_column, plain_name, to_numbers, to_years
from .records import is_synthetic

_USUAL_SUBGROUPS = ("site", "sex", "race", "age")
_USUAL_LABELS = ("label", "outcome", "target", "class", "y", "manner", LABEL)
_MOST_LEVELS = 60
_AGE_BANDS = RecordChoices.model_fields["age_bands"].default


class LabelledFile:
    """A table with a row a text."""

    def __init__(self, path: Path) -> None:
        self._file = TableFile(path)
        self.name, self.columns = path.name, self._file.names

    @cached_property
    def narratives(self) -> tuple[str, ...]:
        """The columns that look like prose."""
        return propose_text(self._file.read(self.columns, rows=500).table)

    def read(self, columns: Sequence[str]) -> pd.DataFrame:
        """Give these columns' cells."""
        frame = self._file.read(columns).table.to_pandas(integer_object_nulls=True)
        frame.attrs["decimal"] = self._file.decimal
        return frame

    def provenance(self) -> tuple[str, bool]:
        """Give what identifies this version of the data, and whether it is synthetic."""
        return f"SHA-256 {file_digest(self._file.path)}", is_synthetic(self._file.path)


class LabelledStudy:
    """A study's narratives, with its coded columns as labels."""

    def __init__(self, study: Study) -> None:
        self.study, self._part = study, study.part(Narratives)
        self._records = self._part.stages["records"]
        self.narratives: tuple[str, ...] = tuple(self._records.facts["columns"])
        self.name, self.columns = study.title, [*self.narratives, *self._part.factors]
        self.size: int = self._records.facts["records"]

    def read(self, columns: Sequence[str]) -> pd.DataFrame:
        """Give these columns' cells."""
        frame = self._records.table("narratives", [name for name in columns if name in self.narratives]).to_pandas()
        factors = (self._part.factors[name] for name in columns if name not in self.narratives)
        return frame.assign(**{factor.name: pd.array(factor.levels, "str").take(factor.codes) for factor in factors})

    def provenance(self) -> tuple[str, bool]:
        """Give what identifies this version of the data, and whether it is synthetic."""
        return f"build {self.study.build.id}", bool(self._records.facts.get("synthetic"))


Labelled = LabelledFile | LabelledStudy


def open_labelled(source: Study | Path) -> Labelled:
    """Open a file, or a study or its folder."""
    return LabelledStudy(open_study(source)) if isinstance(source, Study) or source.is_dir() else LabelledFile(source)


def column_of(data: Labelled, name: str) -> str:
    """Find a column however it is spelt; a study's also by the name that it had in the file."""
    if isinstance(data, LabelledStudy):
        with suppress(InputError):
            return data.study.part(Narratives).factors.find(name).name
    try:
        return find_column(data.columns, name)
    except InputError as error:
        raise InputError(f"In {data.name}: {error}") from None


def propose_subject(data: Labelled) -> str:
    """Name the column that seems to say whose text a row is, or give ""."""
    return "" if isinstance(data, LabelledStudy) else person_column(data.columns, lambda name: data.read([name])[name])


@dataclass(frozen=True)
class Proposal:
    """What a form offers for some data, and what it opens on."""

    text: tuple[str, ...]
    label: str | None
    subject: str
    site: str | None
    year: str | None
    levels: Mapping[str, Sequence[str]]
    """The values of each column that has few, but for those so rare that they could point to someone."""
    years: Mapping[str, Sequence[int]]
    """For each column of years or dates, the years that could begin a later period."""


def propose(data: Labelled, policy: Policy) -> Proposal:
    """Look through every column but the texts."""
    names = [name for name in data.columns if name not in data.narratives]
    roles, levels, years = propose_roles(names, {}), {}, {}
    for name, cells in data.read(names).items() if names else ():
        counts = _as_text(cells).value_counts()
        if 2 <= len(counts) <= _MOST_LEVELS:
            levels[name] = sorted({tidy(value) for value in counts.index[counts >= policy.min_count]} - {UNKNOWN})
        if name == roles.get("year") or re.search("year|date|time|period|wave", plain_name(name)):
            years[name] = sorted(to_years(counts.index.to_series()).dropna().unique().tolist())[1:]
    label = next((name for name in levels if plain_name(name) in _USUAL_LABELS), None)
    return Proposal(data.narratives, label, propose_subject(data), roles.get("site"), roles.get("year"), levels, years)


def resolve(data: Labelled, choices: ValidationChoices) -> ValidationChoices:
    """Spell the chosen columns as the data does, and propose those that were left open."""

    def each(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column_of(data, name) for name in names))

    label, text = column_of(data, choices.label), each(choices.text) or data.narratives
    roles = propose_roles([name for name in data.columns if name not in (label, *text)], {})
    subject = propose_subject(data) if choices.subject is None else choices.subject and column_of(data, choices.subject)
    site = column_of(data, choices.site) if choices.site else roles.get("site")
    usual = [site if role == "site" else roles.get(role) for role in _USUAL_SUBGROUPS]
    tiers = tuple(each(tier) for tier in choices.tiers if tier)
    if not text:
        raise InputError("No column looks like prose. Name the one that holds the texts (--text COL).")
    if label in (*text, subject, *sum(tiers, ())):
        raise InputError(f"Column {label!r} is the label, so it can't also be the text, the subject or in a tier.")
    if choices.scheme == "site" and not site:
        raise InputError("Leaving one site out needs the column that names each text's site (--site COL).")
    if choices.pool and not subject:
        raise InputError("Pooling a person's texts needs the column that names the person (--subject COL).")
    if tiers and choices.model != "multitask":
        raise InputError("Only the multi-task network uses tiers. Choose it (--model multitask), or leave them out.")
    if choices.encoder and choices.model not in (*ENCODED, *NETWORKS):
        raise InputError(f"The model {choices.model} uses no sentence encoder. Leave it out, or use --model encoder.")
    found = {"label": label, "text": text, "subject": subject, "site": site, "tiers": tiers}
    found["encoder"] = choices.encoder or (DEFAULT_ENCODER if choices.model in ENCODED else None)
    return choices.model_copy(update=found | {"subgroups": each(choices.subgroups or [*filter(None, usual)])})


def read_rows(data: Labelled, external: Labelled | None, choices: ValidationChoices) -> Rows:
    """Read what resolved choices name. The external data needs only the text and the label."""
    if sum(map(bool, (external, choices.holdout, choices.later))) > 1:
        raise InputError("Choose one external set: a second file, a later period or a held-out value.")
    split = choices.holdout or choices.later
    divider = split and column_of(data, split[0])
    needed = (*choices.text, choices.label)
    others = (choices.subject, choices.site, divider, *choices.subgroups, *sum(choices.tiers, ()))
    columns = list(dict.fromkeys(filter(None, (*needed, *others))))
    frames = [data.read(columns)]
    if external:
        theirs = {}
        for name in columns:
            with suppress(*(() if name in needed else (InputError,))):
                theirs[name] = column_of(external, name)
        cells = external.read(list(dict.fromkeys(theirs.values())))
        frames.append(pd.DataFrame({name: cells[own] for name, own in theirs.items()}))
    table = pd.concat([frame.apply(_as_text) for frame in frames], ignore_index=True).reindex(columns=columns)
    roles = {column: role for role, column in propose_roles(columns, {}).items() if role in ("age", "sex")}

    def levels(name: str, role: str = "") -> pd.Series:
        coded = pa.chunked_array([pa.array(table[name].astype("str").fillna("").tolist()).dictionary_encode()])
        factor = make_factor(coded, column=name, role=role, chosen={}, preset="", age_bands=_AGE_BANDS)
        return pd.Series(factor.values)

    is_external = np.arange(len(table)) >= len(frames[0])
    if split and divider:
        is_external = _held_out(levels(divider), split[1], divider)
    tiers = [np.column_stack([_target(frames[0], levels(name), name) for name in tier]) for tier in choices.tiers]
    return Rows(
        texts=_joined(table[list(choices.text)]),
        labels=levels(choices.label).astype("str"),
        external=is_external,
        # A spreadsheet may have taken the leading zeros from one file's ids.
        people=levels(choices.subject).astype("str").str.replace(r"^0+(\d+)$", r"\1", regex=True)
        if choices.subject
        else None,
        sites=levels(choices.site).astype("str") if choices.site else None,
        subgroups={name: levels(name, roles.get(name, "")) for name in choices.subgroups},
        tiers=tiers,
    )


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("str").mask(cells.isna())


def _joined(columns: pd.DataFrame) -> pd.Series:
    """Join each row's texts; null if they hold no word, or only a note that there is no report."""
    joined = pd.Series("", columns.index, "str")
    for _, cells in columns.items():
        said = without_placeholders(pa.chunked_array([pa.array(cells.tolist(), pa.large_string(), from_pandas=True)]))
        joined += " " + said.to_pandas().fillna("")
    return joined.str.strip().where(joined.str.contains(r"[\pL\pN]"))


def _held_out(levels: pd.Series, wanted: str | int, column: str) -> np.ndarray:
    if isinstance(wanted, int):
        years = to_years(levels.astype("str"))
        if years.isna().any():
            row = int(np.argmax(years.isna())) + 1
            raise InputError(f"Column {column!r} has no year or date in row {row}, so its period is unknown.")
        marked, named = (years >= wanted).to_numpy(bool), f"from {wanted} or later"
    else:
        marked, named = (levels.str.casefold() == tidy(wanted).casefold()).to_numpy(bool), f"marked {wanted!r}"
    if marked.all() or not marked.any():
        raise InputError(
            f"{'Every' if marked.all() else 'No'} row is {named} in column {column!r}, so it can't be split."
        )
    return marked


def _target(development: pd.DataFrame, levels: pd.Series, name: str) -> np.ndarray:
    """Read an auxiliary label as numbers. The external file's are never trained on, so they stay missing."""
    own = levels[: len(development)]
    own = own.mask(own == UNKNOWN).cat.remove_unused_categories()
    cells = _as_text(development[name])
    cells.attrs = development.attrs
    numbers = own.cat.codes.where(own.notna()) if own.nunique() == 2 else to_numbers(cells)
    if numbers.nunique() < 2 or numbers.count() < own.count() / 2:
        raise InputError(f"Column {name!r} can't be in a tier. It needs two classes, or numbers that vary.")
    return numbers.reindex(levels.index).to_numpy(float)
