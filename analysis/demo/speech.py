"""Made-up speakers, with made-up word vectors to match. Their sentences are strings of words, and mean nothing."""

import tomllib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..assets import ASSETS
from ..text.vector_files import WordVectors

_DIMENSIONS = 64
_JOINERS = ("the", "and", "my", "was", "with", "of", "um", "a")


@dataclass(frozen=True, eq=False)
class DemoSpeech:
    """A file of speech, and what is needed to analyse it."""

    table: pd.DataFrame
    """`speaker`, `group` ("case" or "control") and `text`, a row a sentence."""
    vectors: WordVectors
    planted: tuple[str, ...]
    """The words that the cases favour."""


def generate_speech(*, speakers: int = 150, sentences: int = 12, effect: float = 1.0, seed: int = 0) -> DemoSpeech:
    """Make cases who repeat themselves within sentences and, separately, talk more about sounds.

    With an `effect` of 0 the groups are alike.
    """
    rng = np.random.default_rng(seed)
    filed = tomllib.loads((ASSETS / "speech" / "demo.toml").read_text(encoding="utf-8"))
    themes = [words.split() for words in filed.values()]
    centres = np.repeat(rng.normal(size=(len(themes), _DIMENSIONS)), list(map(len, themes)), axis=0)
    vectors = (centres + rng.normal(size=centres.shape)) * rng.uniform(0.8, 1.2, (len(centres), 1))

    rows = []
    for speaker in range(speakers):
        case = speaker % 5 < 2
        repeating, sounds = rng.uniform(0, 0.16) + 0.1 * effect * case, 0.025 + 0.11 * effect * case
        interests = np.append(sounds, (1 - sounds) * rng.dirichlet(np.full(len(themes) - 1, 3)))
        for theme in rng.choice(len(themes), sentences + rng.integers(4), p=interests):
            words = rng.choice(themes[theme], rng.integers(3, 7), replace=False)
            words = np.where(rng.random(len(words)) < repeating, words[0], words)
            text = " ".join(f"{_JOINERS[rng.integers(len(_JOINERS))]} " * (rng.random() < 0.6) + w for w in words)
            rows.append((f"S{speaker + 1}", "case" if case else "control", f"{text.capitalize()}."))
    vocabulary = WordVectors(tuple(word for words in themes for word in words), vectors.astype(np.float32))
    return DemoSpeech(pd.DataFrame(rows, columns=["speaker", "group", "text"]), vocabulary, tuple(themes[0]))
