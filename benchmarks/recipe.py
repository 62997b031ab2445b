"""The method as it was published: gensim's phrases and vectors, the `ksvd` package, and a loop over windows.

`UNDERTOLD_KSVD_PYTHON` names an interpreter that has `ksvd` and scikit-learn, in an environment of its own.
"""

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors, Phrases, Word2Vec
from sklearn.preprocessing import normalize

_WINDOW, _SAMPLED = 10, 1_000
_KSVD = """
import sys, numpy as np
from ksvd import ApproximateKSVD
fitted = ApproximateKSVD(n_components=int(sys.argv[2]), transform_n_nonzero_coefs=5).fit(np.load(sys.argv[1]))
np.save(sys.argv[1], fitted.components_)
"""


def split(texts: pd.Series) -> list[list[str]]:
    """Give each text's words in lower case."""
    return texts.fillna("").str.lower().str.findall(r"[a-z0-9]+").tolist()


def train(sentences: Sequence[list[str]]) -> tuple[KeyedVectors, float]:
    """Learn the paper's vectors on two workers, and give the seconds of the ten epochs alone."""
    model = Word2Vec(vector_size=200, window=4, min_count=10, workers=2, seed=0)
    model.build_vocab(sentences)
    start = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=10)
    return model.wv, time.perf_counter() - start


def time_recipe(texts: pd.Series, topics: int, *, python: str, scratch: Path) -> tuple[float, float, float]:
    """Give the seconds up to the atoms, and those of two loops over every window, scaled from 1,000 narratives.

    The first loop passes each window through scikit-learn's `normalize`, as the authors' code does. The second leaves
    that out, which changes no window's atom.
    """
    start, sentences = time.perf_counter(), split(texts)
    for _ in range(2):
        sentences = list(Phrases(sentences).freeze()[sentences])
    vectors, _ = train(sentences)
    np.save(file := scratch / "exchange.npy", vectors.vectors)
    subprocess.run([python, "-c", _KSVD, file, str(topics)], check=True, capture_output=True)
    atoms, fitting = np.load(file), time.perf_counter() - start

    counts = np.array([vectors.get_vecattr(word, "count") for word in vectors.index_to_key])
    weights = dict(zip(vectors.index_to_key, (0.001 / (0.001 + counts / counts.sum())).tolist(), strict=True))
    known = pd.Series([[word for word in words if word in weights] for words in sentences])
    windows = known.map(len) - _WINDOW + 1
    sample = known[windows > 0].sample(_SAMPLED, random_state=0)
    # The common component's cost is in removing it, which is the same for any direction.
    common, scale = vectors.get_vector(0, norm=True), windows.clip(lower=0).sum() / windows[sample.index].sum()

    def loop(finish: Callable[[np.ndarray], np.ndarray]) -> float:
        start = time.perf_counter()
        for words in sample:
            rows = []
            for at in range(len(words) - _WINDOW + 1):
                mean = sum(weights[word] * vectors[word] for word in words[at : at + _WINDOW]) / _WINDOW
                rows.append(finish((mean - (mean @ common) * common)[None]))
            (np.vstack(rows) @ atoms.T).argmax(axis=1)
        return scale * (time.perf_counter() - start)

    return fitting, loop(normalize), loop(lambda row: row)
