"""Telling "no pills were found" from "pills were found", after NegEx (Chapman et al. 2001).

A bare "not" is no cue: "could not pay the mortgage" documents money trouble, and doesn't deny it.
"""

from dataclasses import dataclass

import numpy as np

from .index import Hits, WordIndex

_DENIED_VERBS = ("have", "own", "take", "taking", "use", "using", "drink", "drinking", "find", "show", "report", "been")
BEFORE = (
    *("no", "without", "never", "neither", "nor", "deny", "denies", "denied", "negative for", "free of", "absence of"),
    *(f"no {noun} of" for noun in ("evidence", "history", "sign", "signs", "indication", "record")),
    # "didn't" is written "didn", "t".
    *(f"{negative} {verb}" for negative in ("not", "t") for verb in _DENIED_VERBS),
)
AFTER = (
    *("not found", "not detected", "not present", "not located", "not involved", "not suspected", "not reported"),
    *("ruled out", "was negative", "were negative"),
)
TURNS = (
    *("and", "but", "however", "although", "though", "except", "other than", "besides", "only", "because", "due"),
    *("after", "before", "until", "since", "when", "while", "with", "from", "by", "to", "at"),
    *("he", "she", "they", "who", "v", "victim", "decedent", "one", "doubt"),
)
"""Words that start a new thought, which a cue on the other side of them says nothing about."""
_REACH_BEFORE, _REACH_AFTER = 5, 2


@dataclass(frozen=True, eq=False)
class Negation:
    """Where a corpus's cues stand. Each array is in rising order, with a bound at both ends."""

    before: np.ndarray
    """Where each cue that denies what follows it ends."""
    after: np.ndarray
    """Where each cue that denies what precedes it starts."""
    barriers: np.ndarray
    """Where each sentence or new thought starts."""
    commas: np.ndarray
    ors: np.ndarray

    @classmethod
    def of(cls, index: WordIndex) -> "Negation":
        """Find a corpus's cues."""

        def bounded(*positions: np.ndarray) -> np.ndarray:
            joined = np.concatenate([*positions, np.array([0, 2**32 - 1], np.uint32)])
            joined.sort()
            return joined

        return cls(
            before=bounded(index.find(BEFORE).ends),
            after=bounded(index.find(AFTER).starts),
            barriers=bounded(index.sentences, *(starts for starts, _ in index.find_each(TURNS))),
            commas=bounded(index.commas),
            ors=bounded(index.find(("or", "nor")).starts),
        )

    def denies(self, hits: Hits) -> np.ndarray:
        """Mark the hits that a cue denies."""
        earlier = self.before[np.searchsorted(self.before, hits.starts, side="right") - 1]
        later = self.after[np.searchsorted(self.after, hits.ends)]
        from_before, from_after = hits.starts - earlier < _REACH_BEFORE, later - hits.ends <= _REACH_AFTER
        # Few hits have a cue in reach, and only those need a look for a barrier in between.
        from_before[from_before] = self._reaches(earlier[from_before], hits.where(from_before))
        ends, cues = hits.ends[from_after], later[from_after]
        from_after[from_after] = np.minimum(_next(self.barriers, ends), _next(self.commas, ends)) > cues
        return from_before | from_after

    def _reaches(self, cues: np.ndarray, hits: Hits) -> np.ndarray:
        """A comma ends a denial ("no pulse, gunshot wound") unless it is in a list ("no drugs, alcohol or guns")."""
        barrier, comma = _next(self.barriers, cues), _next(self.commas, cues)
        closing_or = _next(self.ors, comma)
        in_list = (closing_or < barrier) & (closing_or <= hits.ends + _REACH_AFTER)
        return (barrier > hits.starts) & ((comma > hits.starts) | in_list)


def _next(positions: np.ndarray, start: np.ndarray) -> np.ndarray:
    return positions[np.searchsorted(positions, start)]
