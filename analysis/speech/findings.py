"""The whole analysis, from speakers' texts to tables that say nothing of any one of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..progress import Progress, portion, silent
from ..stats.directions import unit
from . import content, measures, model
from .sentences import Lexicon, Speech, look_up, make_lexicon, split_sentences
from .unpacking import sentence_vectors

FEWEST = 10
"""Speakers in each group, or with a rating."""
_AMPLE = 10
"""Sentences. No speaker with this many is left out for having too few."""
_LEAST_KNOWN = 0.5
_PROBED_SENTENCES, _REFERENCE_SENTENCES = 100_000, 20_000


@dataclass(frozen=True, eq=False)
class Speakers:
    """What each speaker said, with either their group (True for a case) or a rating."""

    texts: Sequence[Sequence[str]]
    outcomes: np.ndarray

    @property
    def grouped(self) -> bool:
        """Whether the outcomes are groups."""
        return self.outcomes.dtype == bool


def analyse(
    speakers: Speakers,
    words: Sequence[str],
    vectors: np.ndarray,
    *,
    reference: Sequence[str] | None = None,
    sentences: int,
    holdout: float,
    word_floor: int,
    hides: Callable[[str], bool],
    seed: int,
    progress: Progress = silent,
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Give tables by name (`markers`; with groups also `content`, `model` and `holdout`), and facts about them.

    At most about `sentences` are unpacked. A probe is a word that `word_floor` speakers use and that isn't hidden.
    """
    progress("Finding content words", 0.0)
    rng, said = np.random.default_rng(seed), [split_sentences(texts) for texts in speakers.texts]
    lexicon = make_lexicon(words, vectors, {word for one in said for sentence in one for word in sentence})
    speeches = look_up(said, lexicon)
    known = _known_share(speeches)
    kept = _enough_said(speeches, grouped=speakers.grouped)
    speeches, outcomes = [speeches[place] for place in np.flatnonzero(kept)], speakers.outcomes[kept]
    check_sizes(outcomes, FEWEST)
    users = Counter(row for speech in speeches for row in {row for rows in speech.sentences for row in rows})
    probes = [row for row in range(lexicon.common) if users[row] >= word_floor and not hides(lexicon.words[row])]
    if speakers.grouped and len(probes) < content.FEWEST_PROBES:
        raise InputError(
            f"Only {len(probes)} common words are used by {word_floor} or more speakers, and latent content needs "
            f"{content.FEWEST_PROBES}. Give more speakers, or more of what each one said."
        )
    sampled = _sample(speeches, sentences, rng)
    probed = _probe(_sample(speeches, _PROBED_SENTENCES, rng), lexicon, probes, reference) if speakers.grouped else None

    table, survivors = measures.measure(sampled, lexicon, seed=seed, progress=portion(progress, 0.03, 0.92))
    with_length = measures.against_ratings(table[["density"]], table["sentence_length"].to_numpy())["rho"][0]
    facts: dict[str, Any] = {
        "speakers": len(speeches),
        "too_short": int((~kept).sum()),
        "known_share": known,
        "survivors": survivors,
    }
    facts |= {"sentences": _count(sampled), "all_sentences": _count(speeches), "lexicon": len(lexicon.words)}
    facts |= {"density_with_length": None if np.isnan(with_length) else float(with_length)}
    if probed is None:
        return {"markers": measures.against_ratings(table, outcomes)}, facts

    progress("Choosing the cluster in each fold", 0.92)
    fitted = model.fit_model(table, probed, outcomes, model.deal(outcomes, holdout=holdout, seed=seed))
    themes = fitted.themes
    rows, (x, y) = np.array(probes)[themes.probes], content.map_of(probed.probes[themes.probes], seed=seed).T
    found = {"word": [lexicon.words[row] for row in rows], "speakers": [users[row] for row in rows]}
    placed = {"contrast": themes.contrasts, "cluster": pd.factorize(themes.clusters)[0] + 1}
    mapped = pd.DataFrame(found | placed | {"chosen": themes.clusters == themes.chosen, "x": x, "y": y})
    facts |= {"cases": int(outcomes.sum()), "probes": len(probes), "equalised": probed.sentences}
    facts |= {"agreeing_folds": fitted.agreeing_folds}
    markers = measures.between_groups(table, outcomes)
    return {"markers": markers, "content": mapped, "model": fitted.terms, "holdout": fitted.holdout}, facts


def check_sizes(outcomes: np.ndarray, fewest: int) -> None:
    """Refuse too few speakers, without saying how few."""
    grouped = outcomes.dtype == bool
    if (min(outcomes.sum(), (~outcomes).sum()) if grouped else len(outcomes)) < fewest:
        needed = "in each group" if grouped else "with a rating"
        raise InputError(f"There are too few speakers. At least {fewest} {needed} must have text with content words.")


def _count(speeches: Sequence[Speech]) -> int:
    return sum(len(speech.sentences) for speech in speeches)


def _known_share(speeches: Sequence[Speech]) -> float:
    if not (total := sum(speech.content_words for speech in speeches)):
        raise InputError("The texts have no content words. Check that the right column was chosen as the text.")
    share = sum(len(rows) for speech in speeches for rows in speech.sentences) / total
    if share < _LEAST_KNOWN:
        raise InputError(
            f"The vectors know only {share:.0%} of the content words in these texts. Choose vectors in the texts' "
            "language with a larger vocabulary, such as general English."
        )
    return share


def _enough_said(speeches: Sequence[Speech], *, grouped: bool) -> np.ndarray:
    """Leave out up to a tenth of speakers, where they would hold everyone else to very few sentences."""
    counts = np.array([len(speech.sentences) for speech in speeches])
    return counts >= (min(np.quantile(counts[counts > 0], 0.1, method="lower"), _AMPLE) if grouped else 1)


def _sample(speeches: Sequence[Speech], budget: int, rng: np.random.Generator) -> list[Speech]:
    """Draw sentences from those who said most, so that all together have no more than the budget, or one each."""
    counts = np.sort([len(speech.sentences) for speech in speeches])
    # What each speaker from this one up could have, if those before kept all theirs.
    shares = (budget - np.cumsum(counts) + counts) // np.arange(len(counts), 0, -1)
    most = max(int(shares[np.argmax(shares < counts)]), 1) if counts.sum() > budget else counts[-1]
    return [
        replace(speech, sentences=[speech.sentences[place] for place in rng.permutation(len(speech.sentences))[:most]])
        for speech in speeches
    ]


def _probe(
    speeches: Sequence[Speech], lexicon: Lexicon, probes: list[int], reference: Sequence[str] | None
) -> content.Probed:
    speakers = [sentence_vectors(speech.sentences, lexicon.vectors) for speech in speeches]
    base = None
    if reference is not None:
        texts = reference[:: len(reference) // _REFERENCE_SENTENCES + 1]
        rows = look_up([split_sentences(texts)], lexicon)[0].sentences[:_REFERENCE_SENTENCES]
        if len(rows) < (needed := FEWEST * min(map(len, speakers))):
            raise InputError(
                f"The reference corpus has {len(rows):,} usable sentences, and needs {needed:,}. Add more."
            )
        base = sentence_vectors(rows, lexicon.vectors)
    return content.probe(speakers, unit(lexicon.vectors[probes]), reference=base)
