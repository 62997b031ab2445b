"""What a report says, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from ..errors import InputError, MissingPartError, NoAnswerError
from ..progress import Progress, silent
from ..released import Released
from ..study.scenes import Scene
from ..study.study import Study
from ..views.asking import Asked, answer
from ..views.overview import contents
from ..views.statement import SHORT_FORM, statement
from ..views.talk import talk
from . import methods
from .past import as_of
from .receipts import Receipt, Receipts, gathered, in_words, receipt
from .tables import Column, readable

NOTICE = "This report discusses deaths, including people who died by suicide, homicide and overdose."
NOT_AUDITED = (
    "This report comes from a restricted study. Each table follows the policy on its own, but the tables were not "
    "audited together, so a withheld count might be worked out by subtraction. For a version for the public, run "
    "“undertold publish” and make the report from the published study."
)
AUDITED = (
    "This report comes from a published study, which holds no records. Its tables were audited together, and some "
    "larger counts are withheld too, so that no small one can be worked out."
)
CAUTION = "Shares of deaths are not risks, and associations are not causes."


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One scene, answered."""

    number: int
    heading: str
    speaker_notes: str
    result: Released
    options: Mapping[str, Any]
    receipt: Receipt
    receipt_lines: Mapping[str, str]

    @cached_property
    def table(self) -> list[Column]:
        """The numbers as people read them."""
        return readable(self.receipt.columns, self.receipt.rows, titles=self.result.details.get("titles", {}))

    @property
    def notes(self) -> list[str]:
        """What a reader must know, with a trend's warning first."""
        return list(dict.fromkeys(filter(None, [self.result.details.get("warning"), *self.result.notes])))

    @property
    def alt(self) -> str:
        """The figure's text alternative."""
        return f"{self.result.title}. {self.result.finding}".strip()


@dataclass(frozen=True, eq=False)
class Report:
    """A talk, answered at one moment, with the words that every format carries."""

    title: str
    exhibits: Sequence[Exhibit]
    receipts: Receipts
    summary: str
    """The data statement's short form."""
    facts: Mapping[str, str]
    statement: Mapping[str, str]
    """Each section that has anything to say."""
    methods: str
    policy: str
    notice: str
    left_out: Sequence[str]
    """Which scenes are missing and why. For whoever makes the report, not for its readers."""

    @property
    def synthetic(self) -> str:
        """What is made up, anywhere in the report."""
        return methods.made_up(self.receipts.figures)

    @property
    def audit(self) -> str:
        """Whether the tables are safe to set side by side."""
        return AUDITED if self.receipts.published else NOT_AUDITED

    @property
    def date(self) -> str:
        """The day that it was made."""
        made = datetime.fromisoformat(self.receipts.made).astimezone()
        return f"{made.day} {made:%B %Y}"


def compose(study: Study, *, progress: Progress = silent) -> Report:
    """Answer every scene of the study's talk."""
    # A label or an answer that is saved meanwhile must not get between a table and its receipt.
    study = as_of(study, study.workspace.revision())
    scenes, exhibits, left_out = talk(study), list[Exhibit](), []
    for place, scene in enumerate(scenes):
        progress("Answering the scenes", place / len(scenes) / 2)
        try:
            exhibits.append(_exhibit(study, scene, len(exhibits) + 1))
        except (InputError, MissingPartError, NoAnswerError) as error:
            left_out.append(f"“{scene.title}” is left out. {error}")
    if not exhibits:
        raise NoAnswerError(" ".join(["There is nothing to report. Save a view as a scene first.", *left_out]))

    try:
        stated, overview = statement(study), contents(study)
        rows = stated.table[stated.table["section"] != SHORT_FORM].itertuples()
        sections = {row.section: f"{row.from_the_data}\n{row.from_the_owner}".strip() for row in rows}
        summary, facts, model = stated.finding, overview.details["summary"], overview.method.partition("\n")[0]
    except (MissingPartError, NoAnswerError):
        sources = dict.fromkeys(name for one in exhibits for name in one.result.source.name.split("; "))
        summary, facts, model = f"These results use no narratives. Their sources: {'; '.join(sources)}.", {}, ""
        sections = {"Sources": summary, "Limits and terms of use": "Associations are not causes."}
    return Report(
        title=study.title,
        exhibits=exhibits,
        receipts=gathered(study, [exhibit.receipt for exhibit in exhibits]),
        summary=summary,
        facts=facts,
        statement={name: text for name, text in sections.items() if text},
        methods=methods.paragraph([exhibit.receipt for exhibit in exhibits], model=model),
        policy=methods.policy_in_words(study.policy),
        notice=f"{NOTICE} {study.settings.crisis_line}",
        left_out=left_out,
    )


def _exhibit(study: Study, scene: Scene, number: int) -> Exhibit:
    if not scene.asked:
        raise NoAnswerError(scene.problem or "Only its page can show it, since it doesn't come from the study alone.")
    asked = Asked(**scene.asked)
    if asked.view == "codebook":
        raise NoAnswerError("A codebook's examples may quote narratives.")
    result = answer(study, asked)
    made, lines = receipt(study, asked, result, scene.options), in_words(study, asked, result, scene.options)
    return Exhibit(number, scene.title, scene.notes, result, scene.options, made, lines)
