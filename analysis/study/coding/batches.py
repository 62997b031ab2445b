"""Choosing the records that a batch holds."""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...coding import sampling
from ...coding.estimate import smoothed_rates
from ...errors import InputError, NoAnswerError
from ..factors import Where
from .columns import save_column
from .entries import Batch, Kind
from .log import Log, stored
from .samples import read_sample

MOST_RECORDS = 5_000
SMALLEST_SAMPLE = 40


@dataclass(frozen=True)
class Team:
    """Who makes a batch and who reads it."""

    author: str = ""
    readers: int = 2
    """How many people code each record; 0 for everyone."""
    coders: tuple[str, ...] = ()
    """Who may; empty for anyone."""
    simulated: bool = False


def practice_batch(
    log: Log, codes: tuple[str, ...], scores: np.ndarray, *, size: int, team: Team, seed: int = 0
) -> Batch:
    """Mix likely cases, near misses and others in equal parts. Practice answers count towards nothing."""
    strata = np.where(_unread(log, codes, size), np.minimum(sampling.stratify(scores), sampling.LOW), sampling.OUTSIDE)
    rows, rng = np.flatnonzero(strata != sampling.OUTSIDE), _randomness(log, seed)
    chances = 1 / np.bincount(strata[rows])[strata[rows]]
    rows = rng.choice(rows, min(size, len(rows)), replace=False, p=chances / chances.sum())
    return _add(log, "practice", codes, rng.permutation(rows), "Likely cases, near misses and others", team)


def random_batch(log: Log, codes: tuple[str, ...], *, size: int, team: Team, seed: int = 0) -> Batch:
    """Draw records with equal chances. One that has been read before may come up, or the draw would not be fair."""
    _check(size)
    rows = np.flatnonzero(log.narratives.has_narrative)
    rows = _randomness(log, seed).choice(rows, min(size, len(rows)), replace=False)
    return _add(log, "random", codes, rows, "A simple random sample", team)


def picked_batch(
    log: Log, codes: tuple[str, ...], scores: np.ndarray, *, ranking: str, size: int, team: Team, seed: int = 0
) -> Batch:
    """Take the unread records that score highest, shuffled so that their order gives no score away."""
    rows = np.flatnonzero(_unread(log, codes, size) & ~np.isnan(scores))
    if not len(rows):
        raise NoAnswerError("Every record that has a score is in a batch already.")
    rows = _randomness(log, seed).permutation(rows[np.argsort(-scores[rows], kind="stable")[:size]])
    return _add(log, "picked", codes, rows, f"The highest by {ranking}", team)


def draw_sample(
    log: Log, code: str, scores: np.ndarray, *, ranking: str, size: int, team: Team, where: Where = (), seed: int = 0
) -> Batch:
    """Draw a sample stratified by score. Every record's stratum is saved now, so no later score can move it."""
    _check(size, fewest=SMALLEST_SAMPLE)
    selection = log.narratives.select(where)
    strata = np.full(len(scores), sampling.OUTSIDE, np.int8)
    strata[selection.counted] = sampling.stratify(scores[selection.counted])
    sizes = np.bincount(strata[selection.counted], minlength=len(sampling.STRATA))
    rows = sampling.draw(strata, sampling.allocate(sizes, size), _randomness(log, seed))
    design = {"frame": save_column(log, strata), "selection": selection.source.selection}
    return _add(log, "sample", (code,), rows, f"At random, stratified by {ranking}", team, **design)


def extend_sample(log: Log, first: Batch, *, size: int, team: Team, seed: int = 0) -> Batch:
    """Draw more of a sample, from the strata in which reviews will narrow its interval most."""
    _check(size)
    sample = read_sample(log, first)
    (reviews,) = sample.tally()
    drawn = np.bincount(sample.strata[sample.drawn], minlength=len(sampling.STRATA))
    wanted = sampling.allocate_more(reviews.sizes, drawn, smoothed_rates(reviews), size)
    if not wanted.any():
        raise NoAnswerError("This sample already holds every record.")
    left = sample.strata.copy()
    left[sample.drawn] = sampling.OUTSIDE
    rows = sampling.draw(left, wanted, _randomness(log, seed))
    return _add(log, "sample", first.codes, rows, f"At random, adding to batch {first.number}", team, extends=first.key)


def archive(log: Log, batch: Batch, *, archived: bool = True, author: str = "") -> None:
    """Take a batch out of every list and result, or bring it back. Its answers are kept."""
    log.save([(f"archive/{batch.key}", {"archived": archived}, author)])


def _check(size: int, *, fewest: int = 1) -> None:
    if not fewest <= size <= MOST_RECORDS:
        raise InputError(f"Choose {fewest} to {MOST_RECORDS:,} narratives.")


def _unread(log: Log, codes: tuple[str, ...], size: int) -> np.ndarray:
    """Mark the records with a narrative that no batch of the first code holds yet."""
    _check(size)
    unread = log.narratives.has_narrative.copy()
    unread[[log.rows[record] for _, record, _ in log.items_of(codes[0], log.batches.values())]] = False
    if not unread.any():
        raise NoAnswerError("Every narrative is in a batch of this code already.")
    return unread


def _randomness(log: Log, seed: int) -> np.random.Generator:
    # A sample must owe nothing to the draws that its score was trained on, even under the same seed.
    return np.random.default_rng([seed, len(log.all_batches)])


def _add(
    log: Log, kind: Kind, codes: tuple[str, ...], rows: np.ndarray, chosen: str, team: Team, **design: Any
) -> Batch:
    if 0 < len(team.coders) < team.readers:
        raise InputError(f"Each narrative needs {team.readers} readers, so name at least that many coders, or none.")
    records, key = tuple(log.ids.take(rows).to_pylist()), secrets.token_hex(4)
    batch = Batch(kind, codes, records, team.readers, chosen, team.coders, simulated=team.simulated, **design)
    log.save([(f"batch/{key}", stored(batch), team.author)])
    return log.all_batches[key]
