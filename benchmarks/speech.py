"""Batched vector unpacking, against a NumPy loop that takes one sentence at a time.

The vectors are RoBERTa's, which are downloaded if need be, or those that UNDERTOLD_TEST_VECTORS names.
"""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd

import undertold
from analysis.speech import unpacking
from analysis.speech.sentences import look_up, make_lexicon, split_sentences
from analysis.stats.directions import unit

from .timing import Comparison, best, public_data

_BATCHED, _LOOPED = 220, 5


def one_sentence(target: np.ndarray, lexicon: np.ndarray, rate: float) -> int:
    """Count one sentence's meanings, with the same settings."""
    weights, velocity = np.zeros((2, len(lexicon)), np.float32)
    for step in range(1, unpacking.STEPS + 1):
        velocity = unpacking.MOMENTUM * velocity + lexicon @ (rate * (target - weights @ lexicon))
        weights += velocity
        kept = weights >= step / (unpacking.PRUNING * unpacking.STEPS)
        weights, velocity = weights * kept, velocity * kept
    return unpacking.high_group(weights[None])[0]


def cases() -> Iterator[Comparison]:
    """Time a sentence both ways, on distinct sentences of counselling talk."""
    space = undertold.open_vectors(os.environ.get("UNDERTOLD_TEST_VECTORS", "FacebookAI/roberta-base"))
    said = split_sentences(pd.read_parquet(public_data() / "labelled" / "annomi_speech.parquet")["text"][:1_000])
    lexicon = make_lexicon(space.words, space.vectors * space.lengths[:, None], set().union(*said))
    sentences = list(dict.fromkeys(tuple(sorted(rows)) for rows in look_up([said], lexicon)[0].sentences))[:_BATCHED]
    words, targets = unit(lexicon.vectors), unpacking.sentence_vectors(sentences[:_LOOPED], lexicon.vectors)
    rate, batched, looped = unpacking.step_size(words), list[int](), list[int]()
    own = best(lambda: batched.extend(unpacking.unpack(sentences, lexicon.vectors).meanings), 1) / len(sentences)
    peer = best(lambda: looped.extend(one_sentence(target, words, rate) for target in targets), 1) / _LOOPED
    case = f"Unpacking a sentence, {len(words):,} words in {words.shape[1]} dimensions"
    note = f"equal counts in {np.equal(batched[:_LOOPED], looped).sum()} of {_LOOPED}"
    yield Comparison(case, "a NumPy loop", own, peer, 10, note=note)
