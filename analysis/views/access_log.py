"""The access log as a table."""

from dataclasses import fields

import pandas as pd

from ..disclosure.gate import release_public
from ..released import Released, Source
from ..study.access_log import Access, read_log
from ..study.study import Study


def access_log(study: Study) -> Released:
    """List who read or exported records, newest first."""
    found, damaged = read_log(study)
    table = pd.DataFrame(map(vars, reversed(found)), columns=[field.name for field in fields(Access)])
    finding = "Nobody has read or exported this study's records through Undertold."
    if found:
        people = table["who"].nunique()
        times = "once" if len(found) == 1 else f"{len(found):,} times"
        finding = (
            f"Records were read or exported {times}, by {people:,} {'person' if people == 1 else 'people'}, "
            f"most recently on {found[-1].time[:10]}."
        )
    notes = (f"Damaged lines in the log, which are left out: {damaged:,}.",) if damaged else ()
    return release_public(table, Source(study.title)).described(title="Access log", finding=finding, notes=notes)
