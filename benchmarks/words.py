"""The word probes, against gensim and SciPy on the same input."""

from collections.abc import Iterator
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
from analysis.views.words.analogies import analogy
from analysis.views.words.weat import association

from .timing import Comparison, best, whole_process

WORDS, DIMENSIONS, FILE_WORDS = 300_000, 300, 30_000

_GENSIM_SCRIPT = """
import sys
from gensim.models import KeyedVectors
print(KeyedVectors.load_word2vec_format(sys.argv[1]).most_similar(["w1", "w2"], ["w0"]))
"""


def cases() -> Iterator[Comparison]:
    """Time the probes in Python, then the files and the command."""
    words = tuple(f"w{row}" for row in range(WORDS))
    table = np.random.default_rng(0).standard_normal((WORDS, DIMENSIONS), dtype=np.float32)
    space = Space(words, table, Source("random"))
    yield _analogy(space)
    yield _weat(space)
    with TemporaryDirectory() as folder:
        yield from _files(WordVectors(words[:FILE_WORDS], table[:FILE_WORDS]), Path(folder))


def _analogy(space: Space) -> Comparison:
    keyed, (a, b, c) = KeyedVectors(DIMENSIONS), space.words[:3]
    keyed.add_vectors(space.words, space.vectors)

    def ask_for_each() -> object:
        # gensim has no pair score; these two queries are the least that it takes to work one out.
        near, along = keyed.most_similar(b, topn=None), keyed.most_similar([c], [a], topn=None)
        pair = np.where(near >= 0.5, (along - along[1]) / np.sqrt(np.maximum(2 - 2 * near, 1e-9)), -np.inf)
        return keyed.most_similar([b, c], [a]), keyed.most_similar_cosmul([b, c], [a]), np.flatnonzero(pair > 0)

    ours = best(lambda: analogy(space, a=a, b=b, c=c))
    return Comparison(
        f"Three analogy methods over {WORDS:,} words", "gensim, asked for each", ours, best(ask_for_each), 2
    )


def _weat(space: Space) -> Comparison:
    x, y, a, b = (tuple(space.words[start : start + 8]) for start in range(0, 32, 8))

    def with_scipy() -> object:
        *targets, first, second = np.split(space.vectors[:32], 4)
        sides = [(side @ first.T).mean(axis=1) - (side @ second.T).mean(axis=1) for side in targets]
        return permutation_test(
            sides, lambda x, y, axis: x.sum(axis) - y.sum(axis), n_resamples=np.inf, alternative="greater"
        )

    ours = best(lambda: association(space, test=WordTest(x, y, a, b)))
    return Comparison("Exact WEAT on 8 + 8 words", "SciPy's permutation test", ours, best(with_scipy), 2)


def _files(vectors: WordVectors, folder: Path) -> Iterator[Comparison]:
    for form, path in (("binary", folder / "vectors.bin"), ("text", folder / "vectors.txt")):
        write_vectors(vectors, path)
        theirs = best(partial(KeyedVectors.load_word2vec_format, path, binary=form == "binary"), 2)
        yield Comparison(
            f"Read {FILE_WORDS:,} vectors, word2vec {form}", "gensim", best(partial(read_vectors, path), 2), theirs, 2
        )
    ours, _ = whole_process(["-m", "undertold", "analogy", path, "w0", "w1", "w2"])
    theirs, _ = whole_process(["-c", _GENSIM_SCRIPT, path])
    yield Comparison("`undertold analogy` on that text file", "a gensim script", ours, theirs, 2)
