"""The clearance log: what a privacy officer needs to sign off a published study.

It goes with the published study, so it holds no withheld value and no word that was not approved, and it doesn't say
which withheld cells are the small ones.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np
import pandas as pd

from ..assets import ASSETS
from ..disclosure.gate import release_public
from ..released import Released
from ..study.narratives import Narratives, records_digest
from ..study.published import PERIOD, RARE
from ..study.study import Study
from ..text.prose import plural
from ..views.approval import counts_suicides
from ..views.statement import for_publication
from ..views.wording import listed, percent
from .counties import Counties
from .counts import Audited, cell_names, cell_ranges
from .estimates import FIGURES
from .subjects import Subjects

LOG = "clearance-log.html"
_COLUMNS = ["table", "cells", "withheld_by_rule", "withheld_by_audit", "shown"]


@dataclass(frozen=True, eq=False)
class Clearance:
    """What one publication holds and withholds."""

    study: Study
    by: str
    made: str
    tables: list[dict[str, Any]]
    """Each table's row of the summary, with its `levels` and the names of the cells `withheld` for each subject."""
    subjects: Subjects | None
    counties: Counties
    statement: list[tuple[str, str, str]]
    selection: str
    earlier: list[str]
    """When the study was published before with other numbers."""

    @classmethod
    def of(
        cls,
        study: Study,
        narratives: tuple[Audited, Subjects] | None,
        counties: Counties,
        *,
        by: str,
        earlier: list[str],
    ) -> Self:
        """Gather the log from what has already been blanked."""
        made = datetime.now(UTC).isoformat(timespec="seconds")
        if not narratives:
            return cls(study, by, made, [], None, counties, [], "", earlier)
        audited, subjects = narratives
        plan = audited.plan
        counts = {factor: audited.tables[frozenset([name])].records for name, factor in plan.factors.items()}
        selection = plan.selection.source.selection
        statement = for_publication(study, total=int(audited.records[0]), counts=counts, selection=plan.selection)
        return cls(study, by, made, _tables(audited, subjects), subjects, counties, statement, selection, earlier)

    @property
    def summary(self) -> Released:
        """A row for each table."""
        table = pd.DataFrame(self.tables, columns=_COLUMNS)
        cells, ruled, added = (int(table[name].sum()) for name in _COLUMNS[1:4])
        finding, notes = "Published the county data; the study has no narratives.", []
        if subjects := self.subjects:
            finding = (
                f"Published {plural(len(table), 'table')} of {len(subjects.described)} topics and concepts. "
                f"Of {cells:,} counts, {percent(ruled / cells)} are withheld by the policy, and "
                f"{percent(added / cells)} more so that none of those can be worked out."
            )
            if waiting := sum(one["key"] not in subjects.approvals for one in self.topics):
                notes.append(f"Published by number only, since their words aren't approved: {waiting} topics.")
            if subjects.left_out:
                notes.append(f"Not published, since their names aren't approved: {subjects.left_out} of your concepts.")
        notes += [
            f"“{one['name']}” is published without the counts of {one['withheld']:,} counties."
            for one in self.counties.tables
            if one["withheld"]
        ]
        notes += [
            f"Left out of “{one['name']}”, which isn't marked public: {plural(one['columns_left_out'], 'column')} that "
            "can't be checked for small counts."
            for one in self.counties.tables
            if one["columns_left_out"] and not one["public"]
        ]
        if costly := [
            one["table"].lower() for one in self.tables if len(one["levels"]) == 1 and len(one["for_all"]) > 1
        ]:
            notes.append(
                f"Whole levels are withheld in {listed(costly)}, since one is rare. If you need the others, leave out "
                "the records at rare levels (--without-rare)."
            )
        if self.earlier:
            notes.append(
                f"This study was published with other numbers on {self.earlier[-1][:10]}. Releases are audited one at "
                "a time, so if that one was shared, the two need reviewing together."
            )
        source = self.study.part(Narratives).source(self.selection) if subjects else self.study.source()
        return release_public(table, source).described(title="Published tables", finding=finding, notes=tuple(notes))

    @property
    def topics(self) -> list[dict[str, Any]]:
        """The subjects that are topics."""
        return [one for one in self.subjects.described if isinstance(one["key"], int)] if self.subjects else []


def as_html(clearance: Clearance) -> str:
    """Write the log as one file that opens anywhere and prints."""
    import jinja2

    study, told = clearance.study, bool(clearance.subjects)
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return templates.from_string((ASSETS / "publishing" / "clearance.html").read_text(encoding="utf-8")).render(
        log=clearance,
        summary=clearance.summary,
        policy=study.policy,
        data=records_digest(study) if told else "",
        model=study.part(Narratives).model_id if told else "",
        by_class=told and study.part(counts_suicides),
        figures=FIGURES,
        rare=RARE,
    )


def _tables(audited: Audited, subjects: Subjects) -> list[dict[str, Any]]:
    plan, tables = audited.plan, []
    for columns, cells, ruled in zip(plan.tables, cell_ranges(plan), audited.by_rule, strict=True):
        titles = ["First and last years" if name == PERIOD else plan.factors[name].title for name in columns]
        names, hidden = np.array(cell_names(plan, columns)), audited.mentions[:, cells] < 0
        whole = audited.records[cells] < 0
        rows = zip(subjects.described, hidden & ~whole, strict=True)
        tables.append(
            {
                "table": " by ".join([*titles[:1], *map(str.lower, titles[1:])]) or "Total",
                "cells": hidden.size,
                "withheld_by_rule": ruled,
                "withheld_by_audit": int(hidden.sum()) - ruled,
                "shown": 1 - hidden.mean(),
                "levels": dict(zip(titles, map(plan.levels, columns), strict=True)),
                "for_all": names[whole].tolist(),
                "withheld": [(subject["label"], names[row].tolist()) for subject, row in rows if row.any()],
            }
        )
    return tables
