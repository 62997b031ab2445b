"""The word probes, against gensim and SciPy on the same input.

python benchmarks/words.py
"""

import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import KeyedVectors
from scipy.stats import permutation_test

from analysis.bias.space import Space
from analysis.bias.word_lists import WordTest
from analysis.released import Source
from analysis.text.vector_files import WordVectors, read_vectors, write_vectors
from analysis.views.words_analogies import analogy
from analysis.views.words_weat import association

WORDS, DIMENSIONS, FILE_WORDS = 300_000, 300, 30_000


def compare(task: str, ours: Callable[[], object], peer: Callable[[], object], *, repeat: int = 5) -> None:
    """Print the best of several runs of each, taken in turn."""
    runs = [[timeit.timeit(run, number=1) for run in (ours, peer)] for _ in range(repeat)]
    mine, theirs = np.min(runs, axis=0)
    print(f"{task:<58} {mine * 1e3:9.1f} ms against {theirs * 1e3:9.1f} ms  {theirs / mine:6.1f}x")


def main() -> None:
    """Time an analogy, an exact test and the reading of files."""
    words = tuple(f"w{row}" for row in range(WORDS))
    table = np.random.default_rng(0).standard_normal((WORDS, DIMENSIONS), dtype=np.float32)
    space, keyed = Space(words, table, Source("random")), KeyedVectors(DIMENSIONS)
    keyed.add_vectors(list(words), table)
    a, b, c = words[:3]

    def pair_score() -> object:
        # gensim has no pair score; these two queries are the least that it takes to work one out.
        near, along = keyed.most_similar(b, topn=None), keyed.most_similar(c, a, topn=None)
        scores = np.where(near >= 0.5, (along - along[1]) / np.sqrt(np.maximum(2 - 2 * near, 1e-9)), -np.inf)
        return np.argpartition(scores, -10)[-10:]

    def ours() -> object:
        return analogy(space, a=a, b=b, c=c)

    def from_cosines() -> object:
        to_a, to_b, to_c = (keyed.most_similar(word, topn=None) for word in (a, b, c))
        pair = np.where(to_b >= 0.5, (to_c - to_a) / np.sqrt(np.maximum(2 - 2 * to_b, 1e-9)), -np.inf)
        methods = (to_b - to_a + to_c, (1 + to_b) * (1 + to_c) / (1 + to_a + 1e-6), pair)
        return [np.argpartition(scores, -10)[-10:] for scores in methods]

    compare(
        "Three analogy methods, against asking gensim for each",
        ours,
        lambda: (keyed.most_similar([b, c], [a]), keyed.most_similar_cosmul([b, c], [a]), pair_score()),
    )
    compare("Three analogy methods, against NumPy on gensim's cosines", ours, from_cosines)

    test = WordTest(*(words[start : start + 8] for start in range(0, 32, 8)))

    def scipy_weat() -> object:
        x, y, first, second = np.split(space.vectors[:32], 4)
        sides = [(targets @ first.T).mean(axis=1) - (targets @ second.T).mean(axis=1) for targets in (x, y)]
        return permutation_test(
            sides, lambda x, y, axis: x.sum(axis) - y.sum(axis), n_resamples=np.inf, alternative="greater"
        )

    compare("Exact WEAT on 8 + 8 words, against SciPy", lambda: association(space, test=test), scipy_weat)

    with TemporaryDirectory() as folder:
        for form, binary in (("txt", False), ("bin", True)):
            path = Path(folder, f"vectors.{form}")
            write_vectors(WordVectors(words[:FILE_WORDS], table[:FILE_WORDS]), path)
            compare(
                f"Reading {FILE_WORDS:,} words from .{form}, against gensim",
                partial(read_vectors, path),
                partial(KeyedVectors.load_word2vec_format, path, binary=binary),
                repeat=3,
            )


if __name__ == "__main__":
    main()
