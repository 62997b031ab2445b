"""`python -m benchmarks.quality` prints the tables of topic and concept quality in docs/topics.md.

Both models get the same measures from the same code, with default settings and the same number of topics.
"""

import re
import time
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import tomotopy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import undertold
from analysis.study.narratives import Narratives
from analysis.text.index import WordIndex
from analysis.topics.stability import matched_overlaps
from analysis.views.subjects import Subject, find_outcome

from .timing import public_data

LABELS = {"msha": "body_part", "ntsb": "phase", "vaers": "hospital"}
DRUGS = {
    "opioids": ["any_opioids"],
    "benzodiazepines": ["benzodiazepines"],
    "stimulants": ["cocaine", "methamphetamine", "amphetamine", "mdma", "mda"],
    "alcohol": ["alcohol"],
}
Topics = Sequence[Sequence[str]]


def npmi(topics: Topics, index: WordIndex) -> float:
    """Average the normalised PMI in records over pairs of each topic's first ten words; never together is -1."""
    scores, records = [], len(index.offsets)
    for words in topics:
        for one, other in combinations([index.mentions([word]) for word in words[:10]], 2):
            both, first, second = (np.count_nonzero(marks) / records for marks in (one & other, one, other))
            scores.append(np.log(first * second) / np.log(both) - 1 if both else -1)
    return float(np.mean(scores))


def label_f1(weights: np.ndarray, labels: pd.Series) -> float:
    """Cross-validate a logistic model of the twelve commonest labels on the roots of 6,000 records' weights."""
    sample = labels[labels.isin(labels.value_counts().index[:12])].sample(6_000, random_state=0)
    model, folds = make_pipeline(StandardScaler(), LogisticRegression(C=0.02, max_iter=300)), StratifiedKFold(3)
    features = np.sqrt(np.nan_to_num(weights[sample.index]))
    return float(cross_val_score(model, features, sample.to_numpy(str), cv=folds, scoring="f1_macro").mean())


def fit_lda(texts: pd.Series, k: int) -> tuple[Topics, np.ndarray]:
    """Fit LDA by 200 Gibbs sweeps, without stop words or numbers."""
    model, weights = tomotopy.LDAModel(k=k, min_df=10, seed=0), np.zeros((len(texts), k))
    split = (re.findall(r"\b[a-z]{2,}\b", text.lower()) for text in texts.fillna(""))
    documents = [[word for word in words if word not in ENGLISH_STOP_WORDS] for words in split]
    for words in filter(None, documents):
        model.add_doc(words)
    model.train(200, workers=2)
    weights[[bool(words) for words in documents]] = [document.get_topic_dist() for document in model.docs]
    return [[word for word, _ in model.get_topic_words(topic, 10)] for topic in range(k)], weights


def compare_topics(name: str, scratch: Path) -> None:
    """Print a row for each model on one corpus."""
    records = pd.read_parquet(file := public_data() / "narratives" / f"{name}.parquet")
    start = time.perf_counter()
    study = undertold.build(scratch / name, records=file, quick=True)
    seconds, narratives, stabilities = time.perf_counter() - start, study.part(Narratives), []
    for seed in (1, 2):
        records.sample(frac=0.9, random_state=seed).to_parquet(part := scratch / "part.parquet")
        refit = undertold.build(scratch / "part", records=part, topics=narratives.n_topics, seed=seed, quick=True)
        stabilities.append(matched_overlaps(narratives.top_words, refit.part(Narratives).top_words).mean())

    def row(model: str, topics: Topics, weights: np.ndarray, stability: str, seconds: float) -> None:
        diversity = len({word for words in topics for word in words[:10]}) / (10 * len(topics))
        scores = (
            f"{npmi(topics, narratives.index):.3f} | {diversity:.2f} | {label_f1(weights, records[LABELS[name]]):.3f}"
        )
        print(
            f"| `{name}`, `{LABELS[name]}` | {len(topics)} | {model} | {scores} | {stability} | {seconds:.0f} s |",
            flush=True,
        )

    row(
        "Undertold",
        narratives.top_words,
        undertold.weights(study).table.iloc[:, 1:].to_numpy(),
        f"{np.mean(stabilities):.2f}",
        seconds,
    )
    start = time.perf_counter()
    row("LDA", *fit_lda(records["text"], narratives.n_topics), "", time.perf_counter() - start)


def score_concepts(scratch: Path) -> None:
    """Print the built-in drug concepts' precision and recall against the publishers' own labels."""
    records = pd.read_parquet(file := public_data() / "narratives" / "me_multicounty_2020.parquet")
    study = undertold.build(scratch / "drugs", records=file, quick=True)
    print("\n| Concept | Labelled deaths | Precision | Recall |\n|---|--:|--:|--:|")
    for concept, drugs in DRUGS.items():
        truth = records[[f"drug_{drug}" for drug in drugs]].fillna(0).any(axis=1).to_numpy(bool)
        found = find_outcome(study, Subject(concept=concept)).mentioned
        precision, recall, _, _ = precision_recall_fscore_support(truth, found, average="binary")
        print(f"| `{concept}` | {truth.sum():,} | {precision:.3f} | {recall:.3f} |")


if __name__ == "__main__":
    print("| Corpus, label | Topics | Model | NPMI | Diversity | Label F1 | Stability | Fit |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for corpus in LABELS:
            compare_topics(corpus, Path(folder))
        score_concepts(Path(folder))
