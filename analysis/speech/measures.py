"""Each speaker's density and the measures that it is compared with, and how those go with groups or ratings."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from ..progress import Progress, silent
from ..stats.ranks import spearman_interval
from .sentences import Lexicon, Speech, shuffle_words
from .unpacking import unpack


def measure(
    speakers: Sequence[Speech], lexicon: Lexicon, *, seed: int, progress: Progress = silent
) -> tuple[pd.DataFrame, float]:
    """Give a row a speaker, which must not leave the library, and the median count of surviving weights."""
    rng, lengths = np.random.default_rng(seed), np.linalg.norm(lexicon.vectors, axis=1)
    spoken = [rows for speech in speakers for rows in speech.sentences]
    shuffled = [rows for speech in speakers for rows in shuffle_words(speech.sentences, rng)]
    unpacked, sizes = unpack(spoken + shuffled, lexicon.vectors, progress=progress), np.array(list(map(len, spoken)))
    density, control = unpacked.meanings.reshape(2, -1) / sizes
    sentences = {
        "density": density,
        "shuffled_density": control,
        "density_less_shuffled": density - control,
        "density_net_of_length": density - pd.Series(density).groupby(sizes).transform("mean"),
        "vector_length": [lengths[rows].mean(dtype=float) for rows in spoken],
        "sentence_length": sizes,
    }
    owners = np.repeat(np.arange(len(speakers)), [len(speech.sentences) for speech in speakers])
    table = pd.DataFrame(sentences).groupby(owners).mean()
    table.insert(5, "idea_density", [speech.content_words / speech.words for speech in speakers])
    return table, float(np.median(unpacked.survivors[: len(spoken)]))


def between_groups(measures: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    """Compare each measure's means by Welch's test, in units of the groups' standard deviation."""
    rows = []
    for name, values in measures.items():
        cases, others = values[labels], values[~labels]
        row = {"measure": name, "mean_cases": cases.mean(), "mean_others": others.mean()}
        if (spread := np.sqrt((cases.var() + others.var()) / 2)) > _rounding(values):
            # SciPy warns if either group is constant, which Welch's test allows.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                test = stats.ttest_ind(cases, others, equal_var=False)
            low, high = np.array(test.confidence_interval()) / spread
            row |= {"d": (cases.mean() - others.mean()) / spread, "low": low, "high": high, "p": test.pvalue}
        rows.append(row)
    return pd.DataFrame(rows, columns=["measure", "mean_cases", "mean_others", "d", "low", "high", "p"])


def against_ratings(measures: pd.DataFrame, ratings: np.ndarray) -> pd.DataFrame:
    """Give each measure's Spearman correlation with the ratings, with Bonett and Wright's (2000) interval.

    Density net of length is density's partial correlation: ranking its residuals would put the ties in order of length.
    """
    ranks, rows = measures.round(12).rank(), []
    for name, values in measures.items():
        row, pair = {"measure": name, "mean": values.mean()}, np.column_stack([ranks[name], stats.rankdata(ratings)])
        if name == "density_net_of_length":
            pair[:, 0], design = ranks["density"], np.column_stack([np.ones(len(pair)), ranks["sentence_length"]])
            pair -= design @ np.linalg.lstsq(design, pair)[0]
        if values.std() > _rounding(values) and (pair.std(axis=0) > 1e-6).all():
            rho, p = stats.pearsonr(*pair.T)
            low, high = spearman_interval(rho, len(values))
            row |= {"rho": rho, "low": low, "high": high, "p": p}
        rows.append(row)
    return pd.DataFrame(rows, columns=["measure", "mean", "rho", "low", "high", "p"])


def _rounding(values: pd.Series) -> float:
    """Give the spread that float32 rounding alone could make, as in the lengths of vectors that are all unit."""
    return 1e-5 * float(values.abs().max())
