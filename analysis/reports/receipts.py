"""A figure's receipt: what was asked, of which data, under which rules, and the numbers that came back."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..disclosure.policy import Policy
from ..errors import InputError
from ..released import Released
from ..study.files import digest_of
from ..study.narratives import records_digest
from ..study.scenes import MOST_SCENES
from ..study.study import PUBLISHED, Study
from ..views.asking import OWN_SPACE, SPACE, VIEWS, Asked, in_short
from ..views.export import plain_rows
from .commands import command

Cell = bool | int | float | str | list[str] | None
Text = Annotated[str, Field(max_length=100_000)]
_SHOWN_DIGITS = 16


class Origin(BaseModel):
    """What a result was computed from. Whatever it doesn't rest on is empty."""

    model_config = ConfigDict(frozen=True)

    records: Text = ""
    """A digest of the files of records."""
    counties: Text = ""
    """A digest of the county tables."""
    runs: Text = ""
    """A digest of the stored runs that were asked about."""
    model: Text = ""


class Receipt(BaseModel):
    """Enough to ask a figure's question again, of the study as it stood, and to check the answer."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    title: Text
    finding: Text
    view: Text
    question: dict[str, Any]
    options: dict[str, Any]
    """How the figure was drawn. They change no number."""
    filters: Text
    synthetic: Text
    data: Origin
    build: Text
    revision: int = Field(ge=0, lt=2**63)
    """The workspace's last revision: the labels, concepts and coding as they stood."""
    policy: Policy
    version: Text
    command: str
    columns: list[Text] = Field(max_length=1_000)
    rows: list[list[Cell]]
    """The released table, with null for what is withheld."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if len(set(self.columns)) < len(self.columns) or any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("the rows don't match the columns")
        return self

    @property
    def asked(self) -> Asked:
        """The stored question."""
        return Asked(self.view, self.question)


class Receipts(BaseModel):
    """A report's receipts, in the order of its figures."""

    model_config = ConfigDict(frozen=True)

    undertold_receipts: Literal[1]
    study: Text
    published: bool
    made: Text
    figures: list[Receipt] = Field(min_length=1, max_length=MOST_SCENES)


def receipt(study: Study, asked: Asked, released: Released, options: Mapping[str, Any] | None = None) -> Receipt:
    """Write the receipt for an answer that this study has just given."""
    return Receipt(
        title=released.title,
        finding=released.finding,
        view=asked.view,
        question=asked.question,
        options=dict(options or {}),
        filters=released.source.selection,
        synthetic=released.source.synthetic,
        data=origin(study, asked),
        build=study.build.id,
        revision=study.workspace.revision(),
        policy=study.policy,
        version=release(),
        command=command(asked),
        columns=list(released.table.columns),
        rows=plain_rows(released.table),
    )


def gathered(study: Study, figures: Sequence[Receipt]) -> Receipts:
    """Put receipts together, dated now."""
    made = datetime.now(UTC).isoformat(timespec="seconds")
    return Receipts(undertold_receipts=1, study=study.title, published=study.published, made=made, figures=[*figures])


def read_receipts(text: str | bytes) -> Receipts:
    """Read receipts that came from outside."""
    try:
        return Receipts.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
    if problem["loc"] == ("undertold_receipts",) and problem["type"] != "missing":
        raise InputError("These receipts were written by a later release. Upgrade Undertold to verify them.")
    place = ".".join(map(str, problem["loc"][:3]))
    raise InputError(f"This file holds no receipts that can be read{f' (at `{place[:60]}`)' if place else ''}.")


def in_words(
    study: Study, asked: Asked, released: Released, options: Mapping[str, Any] | None = None
) -> dict[str, str]:
    """Give the lines of a receipt that people read. It touches no table, so a page can afford it on every run."""
    data, choices = origin(study, asked), {**in_short(asked), **(options or {})}
    choices.pop("where", None)
    hashes = {"Records' hash": data.records, "County data's hash": data.counties, "Runs' hash": data.runs}
    lines = {name: digest[:_SHOWN_DIGITS] for name, digest in hashes.items()} | {
        "Model": data.model,
        "Build": f"{study.build.id}, at revision {study.workspace.revision()}",
        "Filters": released.source.selection or "None",
        "Options": "; ".join(f"{_name(key)}: {_worded(value)}" for key, value in choices.items()) or "The defaults",
        "Policy": released.source.policy or "Public data, from which Undertold withholds nothing",
        "Software": f"Undertold {release()}",
    }
    return {name: text for name, text in lines.items() if text}


def origin(study: Study, asked: Asked) -> Origin:
    """Identify the data and the model that answer a question."""
    stages, question = study.build.stages, asked.question
    if question.get(SPACE, OWN_SPACE) != OWN_SPACE:
        return Origin(model=question[SPACE])
    if asked.view in ("validation", "comparison", "speech"):
        return Origin(runs=digest_of(_run_facts(study, asked)))
    counties = ""
    if VIEWS[asked.view].startswith("places."):
        inputs = stages["places"].facts.get("inputs", {}) if "places" in stages else {}
        counties = digest_of(sorted(inputs.values()))
        if not isinstance(question.get("measure"), dict):
            return Origin(counties=counties)
    if study.published:
        facts = stages[PUBLISHED].facts
        return Origin(records=facts["data"] or "", counties=counties, model=facts["model"] or "")
    if "atoms" not in stages:
        return Origin(counties=counties)
    return Origin(records=records_digest(study), counties=counties, model=stages["atoms"].facts["model"])


@cache
def release() -> str:
    """Name this release of Undertold."""
    return version("undertold")


def _run_facts(study: Study, asked: Asked) -> Any:
    from ..study import runs, speech

    if asked.view == "speech":
        return speech.read_run(study, asked.question["run"]).facts
    if asked.view == "validation":
        return runs.read_run(study, asked.question["run"]).facts["digests"]
    names = dict.fromkeys(key.partition(".")[0] for key in asked.question.get("runs", ()))
    return [runs.read_run(study, name).facts["digests"] for name in names] or asked.question.get("example")


def _name(key: str) -> str:
    return key.replace("_", " ")


def _worded(value: Any) -> str:
    match value:
        case dict():
            return ", ".join(f"{_name(key)} {_worded(part)}" for key, part in value.items()) or "the usual"
        case list() if len(value) > 12:
            return f"{_worded(value[:10])} and {len(value) - 10:,} more"
        case list():
            pairs = (" against ".join(filter(None, part)) if isinstance(part, list) else part for part in value)
            return ", ".join(map(_worded, pairs))
        case bool():
            return "yes" if value else "no"
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)
