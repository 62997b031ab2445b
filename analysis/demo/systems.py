"""Made-up outputs of made-up systems, one table for each kind that can be compared."""

import numpy as np
import pandas as pd
from scipy.special import expit

SITES = {"Site A": 0.9, "Site B": 0.7, "Site C": 0.55, "Site D": 0.2, "Site E": 0.0, "Site F": 0.0}
"""How much further apart the encoder sets cases and others than the keywords do, in standard deviations."""


def classifier_scores(*, seed: int = 0, items: int = 600) -> pd.DataFrame:
    """Give three classifiers' probabilities. The encoder is the best, and the other two are equally good."""
    return _classifiers({"Encoder": 1.75, "TF-IDF": 1.3, "Keywords": 1.3}, items, np.random.default_rng(seed))


def scores_by_site(*, seed: int = 0, items: int = 400) -> pd.DataFrame:
    """Give two classifiers' probabilities at each of `SITES`."""
    rng = np.random.default_rng(seed)
    tables = (_classifiers({"Encoder": 1 + lead, "Keywords": 1}, items, rng) for lead in SITES.values())
    return pd.concat([table.assign(site=site) for site, table in zip(SITES, tables, strict=True)], ignore_index=True)


def summary_ratings(*, seed: int = 0, items: int = 40) -> pd.DataFrame:
    """Give a quality score for each of two systems' summaries. The differences are normal, with a mean of 3."""
    rng = np.random.default_rng(seed)
    ease = rng.normal(60, 8, items)
    return pd.DataFrame({"Revised": ease + rng.normal(3, 4, items), "Original": ease + rng.normal(0, 4, items)})


def reading_answers(*, seed: int = 0, passages: int = 90) -> pd.DataFrame:
    """Give four questions a passage in RACE's format, with two readers' answers. The large one is more often right."""
    rng = np.random.default_rng(seed)
    passage, key = np.repeat(np.arange(passages), 4), rng.integers(4, size=4 * passages)
    ease, letters = rng.normal(0, 0.9, passages)[passage], np.array(list("ABCD"))
    table = {
        "article": [f"Passage {number + 1}" for number in passage],
        "question": [f"Question {number + 1}" for number in range(len(key))],
        "options": [["First", "Second", "Third", "Fourth"]] * len(key),
        "answer": letters[key],
    }
    for name, skill in {"Large reader": 1.0, "Small reader": 0.3}.items():
        wrong = (key + rng.integers(1, 4, len(key))) % 4
        table[name] = letters[np.where(rng.random(len(key)) < expit(skill + ease), key, wrong)]
    return pd.DataFrame(table)


def _classifiers(gaps: dict[str, float], items: int, rng: np.random.Generator) -> pd.DataFrame:
    labels, shared = rng.random(items) < 0.4, rng.normal(size=items)
    table = {"label": labels.astype(int)}
    for name, gap in gaps.items():
        evidence = gap * (labels - 0.5) + 0.8 * shared + 0.6 * rng.normal(size=items)
        table[name] = expit(gap * evidence + np.log(0.4 / 0.6))
    return pd.DataFrame(table)
