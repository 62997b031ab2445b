"""Is a subject mentioned more than it used to be?"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..errors import InputError, MissingPartError, NoAnswerError
from ..released import WITHHELD, Released
from ..study.catalogue import Selection
from ..study.factors import Factor, Where
from ..study.published import PERIOD, Published, catalogue
from ..study.study import Study
from .contrasts import EVERY_TOPIC_METHOD, compare_everything
from .models import Model, odds
from .prevalence import group_shares, missing_note
from .subjects import Outcome, Subject, find_outcome
from .wording import group_in_words, length_clause, listed, or_widen, percent

MAX_LINES = 12
_STRAY = 0.01
_TRICKLE = 0.1
"""A site with less than this part of its usual number of records has not really reported that year."""
_PERIODS_METHOD = (
    "A rise or fall compares the last third of the years with the first third, by logistic regression. It is called "
    "clear when the 95% interval leaves out no change. A change in what is written down is not always a change in "
    "what happens: forms, training and toxicology panels change too."
)
_OWN_LENGTHS = (
    "These shares are adjusted to the lengths of the first and last years alone, so they can differ from a yearly "
    "line's, which is adjusted to those of every year."
)
_NOT_AS_DRAWN = (
    "A period's share is its line's average. Where the line can't give one, it is adjusted to the lengths of the two "
    "periods alone, and can differ from the figure."
)


@dataclass(frozen=True, eq=False)
class Span:
    """The selected records over time."""

    selection: Selection
    year: Factor
    periods: Factor
    """The first third of the years, the middle, and the last third."""
    notes: tuple[str, ...]
    warning: str


def splits(study: Study, *, where: Where = ()) -> dict[str, str]:
    """Title the columns that the filters leave few enough levels of to draw a line for each."""
    narratives = catalogue(study)
    selection, others = narratives.select(where), (one for one in narratives.factors.values() if one.name != "year")
    few = (one for one in others if len(one.levels) > 1 and len(selection.levels_of(one)) <= MAX_LINES)
    return {one.name: one.title for one in few if narratives.crosses(selection, one.name, "year")}


def trend(
    study: Study,
    *,
    subject: Subject,
    split: str | None = None,
    where: Where = (),
    adjust_length: bool = True,
    constant_sites: bool = False,
) -> Released:
    """Give a row for each year, and for each level of `split`."""
    narratives, outcome = catalogue(study), find_outcome(study, subject)
    span, factor = span_of(study, where, constant_sites=constant_sites), narratives.factor(split)
    groups, year = span.selection.levels_of(factor), span.year
    if factor is year or len(groups) > MAX_LINES:
        raise InputError(
            f"Split by a column other than year, with at most {MAX_LINES} levels; a filter can narrow one."
        )

    @cache
    def lines(of: Factor, over: Factor) -> Released:
        by = {"group": of, "year": over}
        return group_shares(study, span.selection, by, outcome.mentioned, [outcome.key], [outcome.label], adjust_length)

    def averages(of: Factor, code: int) -> np.ndarray | None:
        if not adjust_length:
            return None
        yearly = lines(of, year).table
        found = _averages(span, yearly[yearly["group"] == of.levels[code]])
        if np.isfinite(found).all() or study.published:
            return found
        # Pooling a period's years adjusts them to the same lengths as the line, and needs none of them to be shown.
        pooled = lines(of, span.periods).table.set_index(["group", "year"])["adjusted_share"]
        return np.where(np.isfinite(found), found, pooled[of.levels[code]].reindex(span.periods.levels[::2]))

    shares, everyone = lines(factor, year), narratives.factor(None) if split else factor
    whole, as_drawn = _change(study, span, outcome, span.selection, averages(everyone, 0))
    by_group = []
    for code in groups if split else ():
        change, drawn = _change(study, span, outcome, span.selection.at(factor, code), averages(factor, code))
        by_group += [f"For {group_in_words(factor, factor.levels[code], narratives.noun)}, it {change}."] * bool(change)
        as_drawn &= drawn
    finding = f"The share of narratives that mention {outcome.phrase} {whole}{_adjusted(study, adjust_length)}."
    if not whole:
        why = f"too few narratives mention {outcome.phrase}, or too few don't,"
        why = f"too little can be shown of the mentions of {outcome.phrase}" if study.published else why
        finding = f"In the first or last years, {why} to say whether that has changed."
    return shares.derive(lambda table: table.drop(columns="overall")).described(
        title=f"Share of narratives that mention {outcome.phrase}, by year",
        finding=finding,
        notes=(*by_group, *[_NOT_AS_DRAWN] * (not as_drawn), outcome.definition, *span.notes),
        method=f"{shares.method}\n\n{_PERIODS_METHOD}",
        figure="trends.trend_lines",
        warning=span.warning,
    )


def movers(study: Study, *, where: Where = (), adjust_length: bool = True, constant_sites: bool = False) -> Released:
    """Compare the last years with the first for every topic and concept, largest rise first."""
    span = span_of(study, where, constant_sites=constant_sites)
    model = _period_model(study, span, span.selection, adjust_length)
    if not model:
        raise NoAnswerError("These records have no narratives in the first or the last years. Narrow the years.")
    result = compare_everything(study, span.selection, model, 2).derive(
        lambda table: table.sort_values("points", ascending=False, ignore_index=True)
    )
    clear, (first, _, last) = result.table[result.table["differs"]], span.periods.levels
    extremes = [
        f"“{row['label']}” {verb} most, from {percent(row['reference_share'])} of narratives to "
        f"{percent(row['adjusted_share'])}"
        for verb, rows in (("rose", clear[clear["points"] > 0].head(1)), ("fell", clear[clear["points"] < 0].tail(1)))
        for _, row in rows.iterrows()
    ]
    return result.described(
        title=f"Largest changes from {first} to {last}",
        finding=(
            f"From {first} to {last}, "
            f"{', and '.join(extremes) or 'no topic clearly rose or fell'}{_adjusted(study, adjust_length)}."
        ),
        notes=(*[_OWN_LENGTHS] * (adjust_length or study.published), *span.notes),
        method=f"{_PERIODS_METHOD}\n\n{EVERY_TOPIC_METHOD}",
        figure="trends.mover_arrows",
        periods=(first, last),
        warning=span.warning,
    )


def span_of(study: Study, where: Where, *, constant_sites: bool = False) -> Span:
    """Find the years that have enough records for a trend, and the periods to compare."""
    narratives = catalogue(study)
    if not (year := narratives.factors.get("year")):
        if study.published:
            raise NoAnswerError("This published study has no table by year.")
        raise MissingPartError(
            "This study has no year. Rebuild it, giving a column of years or dates the role of year."
        )
    selection = narratives.select(where)
    if isinstance(narratives, Published):
        return _published_span(narratives, selection, constant_sites=constant_sites)
    sizes = np.bincount(year.codes[selection.counted], minlength=len(year.levels)) * year.known
    # A few stray records, often mistyped dates, must not stretch the periods over years that are all but empty.
    full = np.flatnonzero(sizes >= max(study.policy.min_count, _STRAY * sizes.max()))
    if len(full) < 2:
        raise NoAnswerError(f"A trend needs at least two years with enough records. Add records{or_widen(where)}.")
    years = np.array([code for code in selection.levels_of(year) if full[0] <= code <= full[-1]])
    notes, dated = list(missing_note(study, selection)), selection.at(year, years)
    if undated := int(np.count_nonzero(selection.counted & ~dated.counted)):
        left_out = f"{study.policy.count_in_words(undated)} {narratives.noun}"
        notes.append(f"Left out: {left_out} of unknown year, or of an early or late year that has very few.")
    selection, warning = dated, ""

    if site := narratives.factors.get("site"):
        chosen, constant = _reporting(study, selection.levels_of(site), full)
        changing = [site.levels[code] for code in np.flatnonzero(chosen & ~constant)]
        if changing and constant_sites:
            if not constant.any():
                raise NoAnswerError("No site reported in every one of these years. Narrow the years.")
            words = f"The {constant.sum()} of {chosen.sum()} sites that reported in every year"
            selection = selection.narrowed(constant.take(site.codes), words)
        elif changing:
            named = f" ({listed(changing)})" if len(changing) <= 4 else ""
            warning = (
                f"{len(changing)} of {chosen.sum()} sites did not report in every year{named}, so a change may "
                "reflect which sites report. Compare with constant sites only."
            )
    if not selection.counted.any():
        raise NoAnswerError(f"No records with a narrative and a known year are left. Add records{or_widen(where)}.")

    third = max(1, len(full) // 3)
    period_of = np.ones(len(year.levels), np.int16)
    period_of[: full[third - 1] + 1], period_of[full[-third] :] = 0, 2
    first, last = (
        "–".join(dict.fromkeys([year.levels[ends[0]], year.levels[ends[-1]]])) for ends in (full[:third], full[-third:])
    )
    periods = Factor(PERIOD, "", (first, "the years between", last), period_of.take(year.codes))
    return Span(selection, year, periods, tuple(notes), warning)


def _adjusted(study: Study, adjust_length: bool) -> str:
    return length_clause(adjust_length or study.published)


def _published_span(published: Published, selection: Selection, *, constant_sites: bool) -> Span:
    saved, year = published.saved["span"], published.factors["year"]
    if constant_sites or year in selection.allowed or not saved:
        raise NoAnswerError("A published study's trends cover all its sites and years, and need two years or more.")
    if not published.crosses(selection, year.name):
        raise NoAnswerError("This published study has no table by year under that filter. Clear it.")
    periods = Factor(PERIOD, "", tuple(saved["periods"]), year.codes)
    return Span(selection.at(year, np.array(saved["years"])), year, periods, (), saved["warning"])


def _reporting(study: Study, codes: np.ndarray, years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark which of the sites with these `codes` reported in any of the years, and which in all.

    That is a fact about the whole study, so filters on other columns play no part in it.
    """
    counts = study.part(_by_site_and_year)[:, years]
    usual = counts.sum(axis=1) / np.maximum((counts > 0).sum(axis=1), 1)
    chosen = np.isin(np.arange(len(counts)), codes) & counts.any(axis=1) & catalogue(study).factors["site"].known
    return chosen, chosen & (counts >= _TRICKLE * usual[:, None]).all(axis=1)


def _by_site_and_year(study: Study) -> np.ndarray:
    site, year = (catalogue(study).factors[name] for name in ("site", "year"))
    shape = (len(site.levels), len(year.levels))
    return np.bincount(np.ravel_multi_index((site.codes, year.codes), shape), minlength=np.prod(shape)).reshape(shape)


def _period_model(study: Study, span: Span, selection: Selection, adjust_length: bool) -> Model | None:
    records = np.flatnonzero(selection.counted & (span.periods.codes != 1))
    if study.published:
        # Its models are adjusted even where its shares are shown as counted.
        stored = study.part(Published).has_model(selection, [PERIOD])
        return Model((span.periods,), (0,), records).adjusted_for(catalogue(study).length) if stored else None
    if not len(records) or not np.ptp(span.periods.codes.take(records)):
        return None
    model = Model((span.periods,), (0,), records)
    return model.adjusted_for(catalogue(study).length) if adjust_length else model


def _averages(span: Span, line: pd.DataFrame) -> np.ndarray:
    """Average a line's adjusted shares over the first years and over the last; NaN if a year is withheld."""
    averages = []
    for period in span.periods.levels[::2]:
        ends = period.split("–")
        years = line[line["year"].between(ends[0], ends[-1])]
        records = years["records"].to_numpy(float, na_value=np.nan)
        averages.append(years["adjusted_share"].to_numpy() @ records / records.sum() if len(years) else np.nan)
    return np.array(averages)


def _change(
    study: Study, span: Span, outcome: Outcome, selection: Selection, averages: np.ndarray | None
) -> tuple[str, bool]:
    """Say how the share moved between the two periods, or nothing if that can't be shown.

    Also says whether the words give `averages`, the figure's two shares if it is adjusted for length.
    """
    if not (model := _period_model(study, span, selection, averages is not None)):
        return "", True
    first, last = odds(study, selection, model, outcome.mentioned, [outcome.key]).table.to_dict("records")
    if last["status"] == WITHHELD:
        return "", True
    verb = "rose" if last["low"] > 1 else "fell" if last["high"] < 1 else ""
    shares, as_drawn = [first["adjusted_share"], last["adjusted_share"]], True
    if averages is not None:
        before, after = averages
        as_drawn = bool({"rose": after > before, "fell": after < before}.get(verb, np.isfinite(before + after)))
        shares = [before, after] if as_drawn else shares
    start, end = (f"{percent(share)} in {row['level']}" for share, row in zip(shares, (first, last), strict=True))
    # Adjusting can reverse a change, as when narratives came to list more drugs. The figure shows both.
    if verb and (last["unadjusted_high"] < 1 if verb == "rose" else last["unadjusted_low"] > 1):
        counted = " to ".join(percent(row["events"] / row["records"]) for row in (first, last))
        return (
            f"{'fell' if verb == 'rose' else 'rose'} as counted, from {counted}, but {verb} from {start} to {end}",
            as_drawn,
        )
    return f"{verb} from {start} to {end}" if verb else f"was {start} and {end}, which is no clear change", as_drawn
