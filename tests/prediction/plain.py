"""The models as one would write them in scikit-learn: the independent answers, and the benchmark's peers."""

from functools import cache

import numpy as np
import pandas as pd
import snowballstemmer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from analysis.prediction.choices import ValidationChoices
from analysis.prediction.examples import Rows, gather
from analysis.prediction.splits import plan_folds
from analysis.text.spelling import fold


def stemmed(texts):
    stem = cache(snowballstemmer.stemmer("porter").stemWord)
    return np.array([" ".join(stem(word) or word for word in fold(text).split()) for text in texts], object)


def svm_pipeline(setting):
    """Takes texts that are already stemmed."""
    kernel = {"kernel": "linear"} if setting.gamma is None else {"gamma": setting.gamma / setting.k}
    return make_pipeline(
        CountVectorizer(ngram_range=(1, 3), token_pattern=r"\S+", lowercase=False, dtype=np.float64),
        SelectKBest(f_classif, k=setting.k or "all"),
        StandardScaler(with_mean=False),
        SVC(C=setting.c, class_weight="balanced" if setting.balanced else None, **kernel),
    )


def tfidf_pipeline(**options):
    return make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=r"[^\W_]+(?:'[^\W_]+)*"),
        LogisticRegression(class_weight="balanced", **options),
    )


def prepared(table, *, label="label", external=None, **asked):
    """Give our examples, choices and plan for a table with `text`, and perhaps `subject` and `site`."""
    choices = ValidationChoices(label=label, **asked)
    people, sites = (table[name].astype(str) if name in table else None for name in ("subject", "site"))
    tiers = [table[list(tier)].to_numpy(float) for tier in choices.tiers]
    marked = np.zeros(len(table), bool) if external is None else np.asarray(external)
    rows = Rows(pd.Series(table["text"], dtype="str"), table[label].astype(str), marked, people, sites, {}, tiers)
    examples = gather(rows, choices)
    return examples, choices, plan_folds(examples, scheme=choices.scheme, folds=choices.folds, seed=choices.seed)
