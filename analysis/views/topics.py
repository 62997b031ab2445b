"""What the topics are, and how much of each record they make up."""

import numpy as np
import pandas as pd

from ..disclosure.gate import release_public
from ..released import RecordLevel, Released
from ..study.labels import hidden_topics, topic_labels
from ..study.narratives import Narratives
from ..study.published import catalogue
from ..study.study import Study


def topic_words(study: Study) -> Released:
    """Give a row for each of each topic's top words, and one for a topic that is published by number only."""
    narratives, hidden = catalogue(study), hidden_topics(study)
    rows = [
        (topic, label, rank, word, bool(hidden[topic - 1]))
        for topic, (label, words) in enumerate(zip(topic_labels(study), narratives.top_words, strict=True), 1)
        for rank, word in (enumerate(words, 1) if words else [(pd.NA, pd.NA)])
    ]
    table = pd.DataFrame(rows, columns=["topic", "label", "rank", "word", "hidden"]).astype(
        {"rank": "Int64"} if study.published else {}
    )
    return release_public(table, narratives.source()).described(title="Topics and their words")


def topic_weights(study: Study) -> RecordLevel:
    """Give each record's id, then the share of its windows that each topic took.

    A record with no narrative has nulls, and one in which no window took a topic has zeros.
    """
    narratives = study.part(Narratives)
    weights = narratives.windows.astype(np.float32).toarray(order="F")
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    weights[~narratives.has_narrative] = np.nan
    table = pd.DataFrame(weights, columns=[f"topic_{n}" for n in range(1, narratives.n_topics + 1)], copy=False)
    table.insert(0, "id", narratives.stages["records"].table("ids")["id"].to_pandas())
    return RecordLevel(table, narratives.source())
