"""How complete are the records? What was read, what is missing, how long narratives are, and who reported when."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..disclosure.gate import release_counts, release_parts, release_public, release_shares
from ..disclosure.policy import Policy
from ..errors import NoAnswerError
from ..intake.columns import describe_left_out
from ..intake.lengths import quartiles_by_group
from ..released import SHOWN, Released, Source
from ..study.factors import Where
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.cells import UNKNOWN
from .wording import group_in_words, listed, percent

_SET_ASIDE = {
    "blank": "Blank rows",
    "repeated header": "Repeated header rows",
    "notes and totals": "Notes and totals",
    "repeated id": "Ids that the study already had",
}
_KINDS = {"text": "Text", "placeholder": "Placeholder", "empty": "Empty"}
_MOST_GROUPS = 300


def rows(study: Study) -> Released:
    """Account for every row read: each is set aside for a reason, or is a record with or without a narrative."""
    narratives, files = study.part(Narratives), _files(study)
    set_aside = sum((Counter(file["report"]["set_aside"]) for file in files), Counter[str]())
    set_aside += Counter({"repeated id": sum(file.get("repeated_ids", 0) for file in files)})
    read, total = sum(file["report"]["rows_read"] for file in files), len(narratives.has_narrative)
    used = int(narratives.has_narrative.sum())
    records = named_parts(
        {"With a narrative": used, "Without a narrative": total - used}, narratives.source(), study.policy
    )

    # These count lines of a file rather than deaths of some kind, so none is withheld.
    lines = [("Read", "Rows below the header", read)]
    lines += [("Set aside", _SET_ASIDE[reason], count) for reason, count in set_aside.items()]
    lines += [] if set_aside else [("Set aside", "Set aside", 0)]
    lines += [("Kept", "Records", total)]
    ledger = pd.DataFrame(lines, columns=["step", "reason", "rows"]).astype({"rows": "Int64"}).assign(status=SHOWN)
    parts = records.table.set_axis(["reason", "rows", "status"], axis=1).assign(step="Of which")

    kept = f"All {read:,} rows read are records" if read == total else f"Of {read:,} rows read, {total:,} are records"
    finding = f"{kept}, and {_part_in_words(used, total, parts['rows'].astype(float)[0] / total)} have a narrative."
    stray = sum(file["report"].get("narratives_without_record", 0) for file in files)
    notes = [f"Narratives in the second file that match no record: {study.policy.count_in_words(stray)}."] * bool(stray)
    return release_public(pd.concat([ledger, parts], ignore_index=True), records.source).described(
        title="Rows read, set aside and used",
        finding=finding,
        notes=(*notes, *left_out(study)),
        method="The rows read equal those set aside plus the records, over every file in the study. Titles above the "
        "header and wholly empty lines are not rows. A record without a narrative stays in the study, but is left out "
        "of every share and regression.",
    )


def missing(study: Study) -> Released:
    """Count each narrative column's cells that hold text, a placeholder or nothing."""
    narratives, files = study.part(Narratives), _files(study)
    tables, shares = [], []
    for place, column in enumerate(narratives.stages["records"].facts["columns"]):
        counts = [list(file["report"]["narratives"].values())[place] for file in files]
        totals = {title: sum(one[kind] for one in counts) for kind, title in _KINDS.items()}
        parts = named_parts(totals, narratives.source(), study.policy).table
        parts.insert(2, "share", parts["records"].astype(float) / sum(totals.values()))
        shares.append(
            f"{_part_in_words(totals['Text'], sum(totals.values()), parts['share'][0])} have text in “{column}”"
        )
        tables.append(parts.rename(columns={"part": "holds"}).assign(column=column))
    table = pd.concat(tables, ignore_index=True)[["column", "holds", "records", "share", "status"]]
    repeats = any(file.get("repeated_ids") for file in files)
    return release_public(table, narratives.source()).described(
        title="Missing and placeholder narratives",
        finding=f"Of the records, {listed(shares)}.",
        notes=("These counts include the rows that were skipped for a repeated id.",) * repeats,
        method="A placeholder says only that no report exists, such as “No report on file” or “N/A”, and is treated as "
        "missing. A cause that reads “Undetermined” is text. Where one count is withheld, so is the next smallest, "
        "since the total would give it away.",
        figure="quality.missing_bars",
    )


def lengths(study: Study, *, by: str, where: Where = ()) -> Released:
    """Give each group's quartiles of words a record, and the share of its records that have no narrative."""
    narratives = study.part(Narratives)
    factor, selection = narratives.factors.find(by), narratives.select(where)
    codes, size = selection.levels_of(factor), len(factor.levels)
    groups = factor.codes[selection.counted]
    records = np.bincount(factor.codes[selection.matched], minlength=size)[codes]
    written = np.bincount(groups, minlength=size)[codes]
    quartiles = quartiles_by_group(narratives.total_lengths[selection.counted], groups, size)[:, codes]
    quartiles[:, written < study.policy.min_count] = np.nan
    present = records > 0
    labels = {
        "group": np.array(factor.levels, object)[codes],
        **dict(zip(("lower_quartile", "median", "upper_quartile"), quartiles, strict=True)),
    }
    released = release_shares(
        {name: values[present] for name, values in labels.items()},
        (records - written)[None, present],
        records[present],
        selection.source,
        study.policy,
    ).derive(
        lambda table: table.drop(columns=["low", "high", "overall"]).rename(
            columns={"mentions": "missing", "share": "missing_share"}
        )
    )

    known = released.table[released.table["group"] != UNKNOWN].dropna(subset="median").sort_values("median")
    finding = ""
    if len(known) > 1:
        low, high = (f"{row['median']:,g} words" for row in (known.iloc[0], known.iloc[-1]))
        first, last = (group_in_words(factor, known["group"].iloc[end], narratives.noun) for end in (0, -1))
        finding = (
            f"The median narrative has {low} in every known group that can be shown."
            if low == high
            else f"The median narrative runs from {low} among {first} to {high} among {last}."
        )
    return released.described(
        title=f"Narrative length by {factor.title.lower()}",
        finding=finding,
        notes=("Longer narratives mention more of everything, so comparisons adjust for length by default.",),
        method="Length is the words as written in all of a record's narratives together, among records that have one. "
        f"Quartiles are withheld for a group with fewer than {study.policy.min_count} narratives. The status is that "
        "of the count and share without a narrative.",
        figure="quality.length_ranges",
    )


def sites(study: Study, *, where: Where = ()) -> Released:
    """Count the records of each site, or else county, in each year."""
    narratives = study.part(Narratives)
    factors, selection = narratives.factors, narratives.select(where)
    places = [
        factors[name] for name in ("site", "county") if name in factors and len(factors[name].levels) <= _MOST_GROUPS
    ]
    if not places or "year" not in factors:
        raise NoAnswerError("To see who reported when, build the study with columns in the roles of site and year.")
    site, year = next((place for place in places if len(place.levels) > 1), places[0]), factors["year"]
    shape = len(site.levels), len(year.levels)
    cells = site.codes[selection.matched].astype(np.intp) * shape[1] + year.codes[selection.matched]
    grid = pd.DataFrame(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape), site.levels, year.levels)
    grid = grid.iloc[selection.levels_of(site), selection.levels_of(year)]
    # Only whether a cell is empty sets the order, and a withheld cell shows as much.
    reporting = grid > 0
    grid = grid.iloc[np.lexsort((reporting.to_numpy().argmax(axis=1), ~reporting.any(axis=1), grid.index == UNKNOWN))]
    table = grid.stack().rename_axis(["site", "year"]).reset_index(name="records")

    known = reporting.drop(index=UNKNOWN, columns=UNKNOWN, errors="ignore")
    always, noun = int(known.all(axis=1).sum()), "sites" if site.name == "site" else "counties"
    finding = ""
    if len(known) > 1 and known.shape[1] > 1:
        some = "All" if always == len(known) else f"{always or 'None'} of the"
        span = f"each of the {known.shape[1]} years, {known.columns[0]} to {known.columns[-1]}"
        finding = f"{some} {len(known)} {noun} {'has' if always == 1 else 'have'} records in {span}."
    warning = (
        f"A change over time may come from which {noun} report. To rule that out, filter to those with every year."
    )
    return release_counts(table, selection.source, study.policy, count="records").described(
        title=f"Records by {site.title.lower()} and year",
        finding=finding,
        notes=(warning,) * (bool(finding) and always < len(known)),
        method="Each cell counts records, with or without a narrative. An empty cell has none: the place did not "
        "report that year, or had no such deaths. Places are in the order in which they first appear.",
        figure="quality.site_grid",
    )


def named_parts(counts: Mapping[str, int], source: Source, policy: Policy) -> Released:
    """Release the parts of a total that is shown, a row for each name."""
    table = pd.DataFrame({"part": list(counts), "records": list(counts.values())})
    return release_parts(table, source, policy, count="records")


def left_out(study: Study) -> list[str]:
    """Say which of the file's columns the study doesn't hold, a sentence for each reason."""
    return describe_left_out(_files(study)[0]["report"]["columns_left_out"])


def _part_in_words(part: int, whole: int, share: float) -> str:
    """Write a released share; a withheld one gets a word that is too vague to give it away."""
    if np.isnan(share):
        return "nearly all" if part > 0.9 * whole else "some"
    return "all" if part == whole else percent(share)


def _files(study: Study) -> list[Mapping[str, Any]]:
    facts = study.part(Narratives).stages["records"].facts
    return [facts, *facts["added"]]
