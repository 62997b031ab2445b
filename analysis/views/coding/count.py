"""How many deaths involved this, and is it rising?"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from ...coding.estimate import Reviews, estimate_change, estimate_share, reviews_for_width
from ...coding.sampling import OUTSIDE, STRATA
from ...disclosure.gate import is_unreliable, masked_counts, partners, release_shares
from ...errors import InputError, NoAnswerError
from ...released import SHOWN, UNRELIABLE, WITHHELD, Released, Source
from ...study.coding.entries import DISPUTED, Sheet
from ...study.coding.log import Log, open_log
from ...study.coding.samples import Sample, read_sample, samples_of
from ...study.factors import Factor, Where
from ...study.study import Study
from ...text.cells import UNKNOWN
from ..prevalence import missing_note
from ..wording import group_in_words, listed, percent
from .search import find_hits
from .team import changed_note

ALL = "All"
_FEWEST_REVIEWS = 10
_TOO_FEW = "too few reviews or cases"
_NO_NARRATIVE = "Left out: any with no narrative."
_METHOD = (
    "Every record with a narrative was given a score and put in a stratum by it. Narratives were drawn at random "
    "within each stratum and read without their scores. The count is each stratum's confirmed share times its size; "
    "a year or group uses only its own reviews. Answers from any other batch are never used. A poor score widens the "
    "interval but does not bias the count.\n\n"
    "The 95% interval comes from 20,000 draws of each stratum's rate from Beta(k + ½, n − k + ½), applied to its "
    "unread records. A review that is disputed or unclear counts as absent for the estimate and the lower end, and as "
    "present for the upper end. The interval allows for sampling, not for mistakes that the coders share.\n\n"
    "This counts what narratives document. What went unrecorded is not counted, and no correction recovers it. Shares "
    "are of deaths, not risks of dying."
)


def corrected_count(
    study: Study,
    *,
    code: str | None = None,
    sample: int | None = None,
    by: str | None = None,
    periods: int | None = None,
    where: Where = (),
) -> Released:
    """Estimate a code's share and count, overall and then by group, beside what its search alone finds.

    `sample` is a batch's number, the newest if not given. `periods` pools years into runs of about equal size.
    """
    log = open_log(study)
    sheet, selection = log.find_sheet(code), log.narratives.select(where)
    drawn, hits = _find_sample(log, sheet, sample), find_hits(study, sheet)
    covered = selection.counted & (drawn.strata != OUTSIDE)
    (whole,) = drawn.tally(covered - 1)
    _check_enough(whole, study, filtered=bool(where))
    names, reviews, found = [ALL], [whole], [np.count_nonzero(hits.mentioned & covered)]
    factor = log.narratives.factors.find(by) if by else None
    if periods is not None and (periods < 2 or not factor or factor.name != "year"):
        raise InputError("Periods pool years: give 2 or more, and group by year.")
    if factor:
        levels, groups = _group(factor, covered, periods)
        names, reviews = names + levels, reviews + drawn.tally(groups, len(levels))
        found += np.bincount(groups[hits.mentioned & covered], minlength=len(levels)).tolist()
    source = log.source(
        drawn.batches, "; ".join(filter(None, (drawn.batches[0].selection, selection.source.selection)))
    )
    released = _release(study, source, sheet, names, reviews, np.array(found))
    waiting = int(np.count_nonzero(covered[drawn.drawn]) - whole.reviewed.sum())
    sentence = _overall(released.table.iloc[0], sheet, log.narratives.noun, source.selection)
    notes: tuple[str, ...] = ()
    if factor and released.table["status"].iloc[0] != WITHHELD:
        clause, notes = (
            _trend(study, drawn, factor, covered) if factor.name == "year" else _range(released, log, factor)
        )
        sentence += clause
    # The sentence gets copied on its own, so it carries its own warnings.
    marks = {"provisionally": waiting or _disputed(drawn), "in this simulated example": source.synthetic}
    sentence = ", ".join([*(mark for mark, applies in marks.items() if applies), sentence])
    return released.described(
        title=f"{sheet.name}{f' by {factor.title.lower()}' if factor else ''}: the corrected share",
        finding=f"{sentence[0].upper()}{sentence[1:]}.",
        notes=(
            *notes,
            *_cautions(study, sheet, drawn, whole, waiting),
            *_gaps(released.table),
            # Which of the records with no narrative a sample's own filters would have taken in is not kept.
            *(_NO_NARRATIVE if drawn.batches[0].selection else note for note in missing_note(study, selection)),
        ),
        method=f"{_METHOD}\n\nThe keyword count is the code sheet's search, unreviewed. {hits.definition}",
        figure="coding.corrected_shares",
        noun=log.narratives.noun,
    )


def plan_reviews(study: Study, *, code: str | None = None, sample: int | None = None, width: float) -> tuple[int, str]:
    """Say how many more reviews would narrow the whole sample's interval to `width` percentage points."""
    if not 0 < width < 100:
        raise InputError("Give the width in percentage points, above 0 and below 100: 2 means about ±1 point.")
    log = open_log(study)
    drawn = _find_sample(log, log.find_sheet(code), sample)
    (whole,) = drawn.tally()
    _check_enough(whole, study, filtered=False)
    now, goal = estimate_share(whole), f"{width:g} point{'' if width == 1 else 's'}"
    more, waiting = reviews_for_width(whole, width / 100), len(drawn.items) - int(whole.reviewed.sum())
    is_now = f"The whole sample's interval is {100 * (now.high - now.low):.1f} points wide"
    if more is None:
        return 0, f"{is_now}. Disputed and unclear reviews alone keep it wider than {goal}: settle those first."
    if not more:
        return 0, f"{is_now}, which is within {goal} already."
    drawn_already = f", and {waiting:,} are drawn and waiting" if waiting else ""
    return max(more - waiting, 0), f"{is_now}. About {more:,} more reviews would narrow it to {goal}{drawn_already}."


def _find_sample(log: Log, sheet: Sheet, number: int | None) -> Sample:
    samples = samples_of(log, sheet.key)
    if not samples:
        raise NoAnswerError(
            f"No sample has been drawn for “{sheet.name}”. Draw one on the Coding page, under Batches: only randomly "
            "drawn reviews can correct a count."
        )
    if not (found := [batch for batch in samples if number in (None, batch.number)]):
        raise InputError(f"This code's samples are numbered {listed(str(batch.number) for batch in samples)}.")
    return read_sample(log, found[0])


def _check_enough(whole: Reviews, study: Study, *, filtered: bool) -> None:
    reviewed, advice = (
        whole.reviewed.sum(),
        "Widen the filters, or draw a sample within them" if filtered else "Read more on the Coding page",
    )
    if reviewed < (fewest := max(_FEWEST_REVIEWS, study.policy.min_count)):
        raise NoAnswerError(f"Fewer than {fewest} of the sample's narratives have been reviewed here. {advice}.")
    if whole.unread.any():
        raise NoAnswerError(f"There is {_unread(whole)} yet, so nothing can be said of those records. {advice}.")
    if whole.unsettled.sum() > reviewed / 2:
        raise NoAnswerError(
            "Most of this sample's reviews are disputed, unclear, or of a narrative whose text has changed since. "
            "Settle or recode them on the Coding page."
        )


def _unread(reviews: Reviews) -> str:
    return f"no review of a narrative with {listed((STRATA[s] for s in np.flatnonzero(reviews.unread)), 'or')}"


def _group(factor: Factor, covered: np.ndarray, periods: int | None) -> tuple[list[str], np.ndarray]:
    """Name the groups that hold a covered record, and give each record's, or -1."""
    sizes = np.bincount(factor.codes[covered], minlength=len(factor.levels))
    keys = np.arange(len(sizes))
    if periods:
        years = sizes * factor.known
        keys = np.where(factor.known, (np.cumsum(years) - years / 2) * periods // max(years.sum(), 1), periods + 1)
    members = [np.flatnonzero((keys == key) & (sizes > 0)) for key in np.unique(keys[sizes > 0])]
    groups = np.full(len(sizes), -1)
    for group, codes in enumerate(members):
        groups[codes] = group
    names = ["–".join(dict.fromkeys(factor.levels[codes[end]] for end in (0, -1))) for codes in members]
    return names, np.where(covered, groups[factor.codes], -1)


def _release(
    study: Study, source: Source, sheet: Sheet, names: list[str], reviews: Sequence[Reviews], hits: np.ndarray
) -> Released:
    """An estimate is shown only if the count of confirmed reviews behind it can be."""
    records, reviewed, present = (
        np.array([getattr(one, name).sum() for one in reviews]) for name in ("sizes", "reviewed", "present")
    )
    keywords = release_shares({}, hits[None], records, source, study.policy).table
    released = release_shares({"code": sheet.name, "group": names}, present[None], reviewed, source, study.policy)
    too_few = (released.table["status"] == WITHHELD) | (reviewed < _FEWEST_REVIEWS)
    reasons = [
        _TOO_FEW if few else _unread(one) if one.unread.any() else "" for one, few in zip(reviews, too_few, strict=True)
    ]
    share, low, high = np.transpose(
        [
            (np.nan,) * 3 if reason else astuple(estimate_share(one))
            for one, reason in zip(reviews, reasons, strict=True)
        ]
    )
    unreliable = is_unreliable(share, low, high, size=reviewed)
    # A count beside its share gives back the number of records, so counts are withheld wherever that is.
    no_records = _with_partner(keywords["records"].isna(), records)
    keyword_count = masked_counts(hits, _with_partner(keywords["mentions"].isna() | no_records, hits))
    columns = {
        "records": masked_counts(records, no_records),
        "reviewed": masked_counts(reviewed, _with_partner(released.table["records"].isna(), reviewed)),
        "confirmed": masked_counts(present, _with_partner(released.table["mentions"].isna(), present)),
        **{"share": share, "low": low, "high": high},
        **{
            name: masked_counts(np.round(values * records), np.isnan(values) | no_records)
            for name, values in (("count", share), ("count_low", low), ("count_high", high))
        },
        "keyword_count": keyword_count,
        "keyword_share": keywords["share"].mask(keyword_count.isna()),
        "status": np.select([np.isnan(share), unreliable], [WITHHELD, UNRELIABLE], SHOWN),
        "reason": reasons,
    }
    return released.derive(lambda table: table[["code", "group"]].assign(**columns))


def _with_partner(hidden: pd.Series, counts: np.ndarray) -> np.ndarray:
    """The first row is the total of the others."""
    return hidden.to_numpy() | np.append(False, partners(hidden.iloc[1:], counts[1:]))


def _overall(row: pd.Series, sheet: Sheet, noun: str, selection: str) -> str:
    among = f"{noun} with a narrative{f' ({selection})' if selection else ''}"
    if row["status"] == WITHHELD:
        return f"too few reviews found “{sheet.name}” present, or absent, to show an estimate for {among}"
    keywords = "" if pd.isna(row["keyword_count"]) else f", where a keyword search finds {row['keyword_count']:,}"
    return (
        f"“{sheet.name}” is documented for an estimated {_exactly(row['share'])} of {among} (95% interval "
        f"{_exactly(row['low'])} to {_exactly(row['high'])}{', unreliable' * (row['status'] == UNRELIABLE)}), or about "
        f"{row['count']:,} of {row['records']:,} (between {row['count_low']:,} and {row['count_high']:,}){keywords}"
    )


def _exactly(share: float) -> str:
    return percent(share) if share < 0.0995 or share >= 0.99 else f"{share:.1%}"


def _trend(study: Study, drawn: Sample, factor: Factor, covered: np.ndarray) -> tuple[str, tuple[str, ...]]:
    """Compare the earlier half of the records with the later: single years have too few reviews to show a trend."""
    names, groups = _group(factor, covered & factor.known[factor.codes], 2)
    halves = drawn.tally(groups, len(names))
    if len(halves) < 2:
        return "", ()
    if any(one.unread.any() or study.policy.hides_share(one.present.sum(), one.reviewed.sum()) for one in halves):
        return "; there are too few reviews or cases to say whether it is rising", ()
    change = estimate_change(*halves)
    earlier, later = (
        f"{_exactly(estimate_share(one).value)} in {name}" for one, name in zip(halves, names, strict=True)
    )
    points = [f"{100 * value:+.1f}".replace("-", "−") for value in astuple(change)]
    note = f"From {names[0]} to {names[1]} the share changed by {points[0]} points ({points[1]} to {points[2]})."
    if change.low <= 0 <= change.high:
        return f"; the sample can't tell whether it changed, at {earlier} and {later}", (note,)
    return f"; it {'rose' if change.value > 0 else 'fell'} from {earlier} to {later}", (note,)


def _range(released: Released, log: Log, factor: Factor) -> tuple[str, tuple[str, ...]]:
    groups = released.table.iloc[1:]
    shown = groups[(groups["status"] == SHOWN) & (groups["group"] != UNKNOWN)].sort_values("share")
    if len(shown) < 2:
        return "", ()
    low, high = shown.iloc[0], shown.iloc[-1]
    ends = [
        f"{_exactly(row['share'])} of {group_in_words(factor, row['group'], log.narratives.noun)}"
        for row in (low, high)
    ]
    overlap = ", with intervals that overlap" * bool(low["high"] >= high["low"])
    return f"; the reliable estimates run from {ends[0]} to {ends[1]}{overlap}", ()


def _disputed(drawn: Sample) -> bool:
    return any(item.verdict == DISPUTED or (item.changed and not item.standing) for item in drawn.items.values())


def _cautions(study: Study, sheet: Sheet, drawn: Sample, whole: Reviews, waiting: int) -> list[str]:
    in_words, items = study.policy.count_in_words, drawn.items.values()
    older = sum(bool(item.versions) and sheet.version not in item.versions and not item.decision for item in items)
    alone = sum(len(item.standing) == 1 and not item.decision for item in items) * (drawn.batches[0].readers != 1)
    cautions = {
        f"From {whole.reviewed.sum():,} randomly drawn reviews.": True,
        f"Drawn and not yet read: {waiting:,}.": waiting,
        f"Read by one coder so far: {alone:,}.": alone,
        f"Disputed or unclear: {in_words(int(whole.unsettled.sum()))}. The upper end counts them as present, so "
        "settling them narrows the interval.": whole.unsettled.any(),
        f"{older:,} of the reviews followed an earlier version of the code sheet.": older,
        f"Not covered: {in_words(drawn.added)} records added since the draw, which need a new sample.": drawn.added,
        f"Drawn, but no longer in the study: {in_words(drawn.lost)}.": drawn.lost,
    }
    return [*(caution for caution, applies in cautions.items() if applies), *changed_note(items)]


def _gaps(table: pd.DataFrame) -> list[str]:
    gaps = [
        f"No estimate for {listed(names) if len(names) <= 6 else f'{len(names)} groups'}: {reason}."
        for reason, names in table.iloc[1:].groupby("reason", sort=False)["group"].agg(list).items()
        if reason
    ]
    return (
        [" ".join([*gaps, "Each group needs reviews of its own, so draw more or use larger groups."])] if gaps else []
    )
