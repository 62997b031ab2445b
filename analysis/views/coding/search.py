"""Finding likely cases, and how well each way of finding them does. Scores never leave the library."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from ...coding import classifier
from ...coding.estimate import estimate_accuracy
from ...coding.sampling import HIGH, MIDDLE, STRATA, stratify
from ...disclosure.gate import release_counts
from ...errors import InputError, NoAnswerError
from ...released import WITHHELD, Released
from ...study.coding.columns import read_column
from ...study.coding.entries import ABSENT, PRESENT, Sheet
from ...study.coding.log import Log, open_log
from ...study.coding.samples import Sample, read_random_batches, read_sample, samples_of
from ...study.coding.scoring import find_terms, read_features, settled_examples
from ...study.narratives import Narratives
from ...study.study import Study
from ..subjects import Outcome, Subject, find_outcome
from ..wording import percent

SEARCH, CLASSIFIER, _OUTSIDE = "search", "classifier", "scores/"
_MOST_WORDS = 1_000

_METHOD = (
    "Precision is the share of flagged narratives that coders confirm, and recall the share of all cases that are "
    "flagged. Only randomly drawn reviews are used, each weighted by the records that it stands for, so both hold at "
    "the real base rate. The classifier scores each reviewed narrative without having seen it (five-fold "
    "cross-validation). Intervals are 95% Jeffreys intervals, stratum by stratum."
)


def with_search(study: Study, sheet: Sheet, subject: Subject) -> Sheet:
    """Set the topic, concept or words that suggest a code."""
    search = {name: list(part) if name == "words" else part for name, part in asdict(subject).items() if part}
    words = find_outcome(study, subject).words[:_MOST_WORDS]
    return replace(sheet, search=search, words=words, model=study.part(Narratives).model_id)


def subject_of(study: Study, sheet: Sheet) -> Subject:
    """Give a sheet's search. After a refit a topic's number names another topic, so its words stand in."""
    search = sheet.search
    if "words" in search or ("topic" in search and sheet.model != study.part(Narratives).model_id):
        return Subject(words=sheet.words)
    return Subject(**search)


def find_hits(study: Study, sheet: Sheet) -> Outcome:
    """Run a sheet's search, by its words if its concept has been deleted."""
    try:
        return find_outcome(study, subject_of(study, sheet))
    except InputError:
        return find_outcome(study, Subject(words=sheet.words))


def words_to_mark(study: Study, *, code: str, version: int) -> tuple[str, ...]:
    """Give the words that one version of a code's search looks for."""
    return find_hits(study, open_log(study).versions[code][version - 1]).words


def rankings(log: Log, sheet: Sheet) -> dict[str, str]:
    """Name the ways in which a code's narratives can be ranked now, as they read after "by"."""
    learned = settled_examples(log, sheet.key).present.sum() >= classifier.FEWEST_CASES
    outside = {_OUTSIDE + name: f"the outside score “{name}”" for name in log.scores}
    return ({CLASSIFIER: "the classifier"} if learned else {}) | {SEARCH: "the search"} | outside


def score_records(log: Log, sheet: Sheet, ranking: str) -> np.ndarray:
    """Give every record's score, higher for a likelier case."""
    if ranking not in rankings(log, sheet):
        raise NoAnswerError(
            f"The classifier needs {classifier.FEWEST_CASES} narratives coded present, outside practice. Code a batch "
            "of likely cases first."
            if ranking == CLASSIFIER
            else "This study has no outside score of that name."
        )
    if ranking.startswith(_OUTSIDE):
        return read_column(log, log.scores[ranking.removeprefix(_OUTSIDE)])
    features, hits = log.study.part(read_features), find_hits(log.study, sheet)
    if ranking == SEARCH:
        return classifier.score_by_search(features, hits.mentioned, find_terms(log.study, hits.words))
    return classifier.score_records(features, settled_examples(log, sheet.key), hits.mentioned)


def accuracy(study: Study, *, code: str) -> Released:
    """Give the precision and recall of every ranking, flagging its high scores and then its middle ones too."""
    log = open_log(study)
    sheet = log.find_sheet(code)
    sample, rows = _best_sample(log, sheet)
    present = np.array([sample.items[row].verdict == PRESENT for row in rows])
    (whole,), strata = sample.tally(), sample.strata[rows].astype(np.int64)
    weights = (whole.sizes / np.maximum(np.bincount(strata, minlength=len(STRATA)), 1))[strata]

    table = []
    for ranking, name in rankings(log, sheet).items():
        bands = _held_out_strata(log, sheet, ranking, rows)
        cuts = {"hits": HIGH} if ranking == SEARCH else {"high scores": HIGH, "high and middle scores": MIDDLE}
        for cut, lowest in cuts.items():
            cells = strata * 4 + (bands <= lowest) * 2 + present
            counts = np.bincount(cells, minlength=len(STRATA) * 4).reshape(-1, 2, 2)
            row = {"ranking": name, "flags": cut, "flagged": weights[bands <= lowest].sum() / weights.sum()}
            if counts[:, 1].any():
                for measure, one in zip(("precision", "recall"), estimate_accuracy(whole.sizes, counts), strict=True):
                    row |= {measure: one.value, f"{measure}_low": one.low, f"{measure}_high": one.high}
            table.append(row | {"confirmed": counts[:, 1, 1].sum()})
    measures = [measure + end for measure in ("precision", "recall") for end in ("", "_low", "_high")]
    frame = pd.DataFrame(table, columns=["ranking", "flags", "flagged", *measures, "confirmed"])
    source = log.source(sample.batches, sample.batches[0].selection)
    released = release_counts(frame, source, study.policy, count="confirmed", derived=["flagged", *measures])
    return released.described(
        title=f"Finding “{sheet.name}”",
        finding=_accuracy_in_words(released.table, whole.expand(whole.present) / whole.sizes.sum()),
        notes=(f"From {len(rows):,} randomly drawn reviews.",),
        method=_METHOD,
    )


def _best_sample(log: Log, sheet: Sheet) -> tuple[Sample, np.ndarray]:
    """Choose the random reviews with the most confirmed cases, and give the rows that are settled."""
    samples = [*(read_sample(log, one) for one in samples_of(log, sheet.key)), read_random_batches(log, sheet.key)]
    found = [0 if (whole := one.tally()[0]).unread.any() else whole.present.sum() for one in samples]
    if max(found) < (needed := max(log.study.policy.min_count, classifier.FEWEST_CASES)):
        raise NoAnswerError(
            f"Precision and recall need {needed} confirmed cases from a sample or a random batch. Batches of likely "
            "cases can't show them: they hold far more cases than the records do."
        )
    sample = samples[int(np.argmax(found))]
    return sample, np.array([row for row, item in sample.items.items() if item.verdict in (PRESENT, ABSENT)])


def _held_out_strata(log: Log, sheet: Sheet, ranking: str, rows: np.ndarray) -> np.ndarray:
    if ranking.startswith(_OUTSIDE):
        return stratify(score_records(log, sheet, ranking))[rows]
    hits = find_hits(log.study, sheet).mentioned
    if ranking == SEARCH:
        return stratify(hits[rows].astype(float))
    examples, scores = settled_examples(log, sheet.key), np.empty(len(hits))
    scores[examples.records] = classifier.held_out_scores(log.study.part(read_features), examples, hits)
    return stratify(scores[rows])


def _accuracy_in_words(table: pd.DataFrame, base_rate: float) -> str:
    shown = table[table["status"] != WITHHELD].dropna(subset="recall").drop_duplicates("ranking")
    parts = [
        f"{row.ranking} finds {percent(row.recall)} of cases, and {percent(row.precision)} of what it flags are cases"
        for row in shown.itertuples()
    ]
    if not parts:
        return "No ranking has flagged enough confirmed cases to judge it by."
    return f"At a base rate of {percent(base_rate)}, {'; '.join(parts)}."
