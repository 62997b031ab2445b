"""Batched vector unpacking, against a NumPy loop that takes one sentence at a time.

python benchmarks/speech.py DATA_FOLDER VECTORS
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

import undertold
from analysis.speech import unpacking
from analysis.speech.sentences import look_up, make_lexicon, split_sentences
from analysis.stats.directions import unit

_BATCHED, _LOOPED = 300, 10


def one_sentence(target: np.ndarray, lexicon: np.ndarray, rate: float) -> int:
    """Count one sentence's meanings, with the same settings."""
    weights, velocity = np.zeros((2, len(lexicon)), np.float32)
    for step in range(1, unpacking.STEPS + 1):
        velocity = unpacking.MOMENTUM * velocity + lexicon @ (rate * (target - weights @ lexicon))
        weights += velocity
        kept = weights >= step / (unpacking.PRUNING * unpacking.STEPS)
        weights, velocity = weights * kept, velocity * kept
    return unpacking.high_group(weights[None])[0]


def main() -> None:
    """Print the time for each of some distinct sentences of counselling talk, both ways."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors")
    given = parser.parse_args()
    space = undertold.open_vectors(given.vectors)
    said = split_sentences(pd.read_parquet(given.data / "labelled" / "annomi_speech.parquet")["text"][:1_000])
    lexicon = make_lexicon(space.words, space.vectors * space.lengths[:, None], set().union(*said))
    sentences = list(dict.fromkeys(tuple(sorted(rows)) for rows in look_up([said], lexicon)[0].sentences))[:_BATCHED]

    start = time.process_time()
    meanings = unpacking.unpack(sentences, lexicon.vectors).meanings
    own = (time.process_time() - start) / len(sentences)
    words, targets = unit(lexicon.vectors), unpacking.sentence_vectors(sentences[:_LOOPED], lexicon.vectors)
    rate, start = unpacking.step_size(words), time.process_time()
    looped = [one_sentence(target, words, rate) for target in targets]
    peer = (time.process_time() - start) / _LOOPED
    print(
        f"{words.shape[0]:,} words in {words.shape[1]} dimensions: {own * 1e3:.1f} ms a sentence against "
        f"{peer * 1e3:.0f}: {peer / own:.1f}x; equal counts in {(meanings[:_LOOPED] == looped).sum()} of {_LOOPED}"
    )


if __name__ == "__main__":
    main()
