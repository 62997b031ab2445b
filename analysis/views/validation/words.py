"""Which words does the model lean on, and has the vocabulary moved between the sets?"""

import numpy as np
import pandas as pd

from ...errors import NoAnswerError
from ...released import Released
from ...study.runs import EXTERNAL, INTERNAL
from ..wording import listed, percent
from .question import Question

_IN_A_SENTENCE = 3
_CLEAR_RISE = 15.13
"""G² at p = 0.0001. Among thousands of words, smaller rises come by chance."""


def features(question: Question) -> Released:
    """List the terms that push a score up or down the most."""
    facts = question.run.facts
    weighted = facts["words"]["weighted"]
    table = _terms(question, facts["words"]["features"], ("Toward a case", "Toward a non-case"))
    stems = weighted and facts["choices"]["model"] == "ngram-svm"
    start = "The model's largest weights toward a case are on" if weighted else "High scores go most with"
    return question.release(table).described(
        title=f"Top features. {question.run.title}",
        finding=_contrast(table, start, "toward a non-case, on" if weighted else "low scores with"),
        notes=(_floor(question), *(("Terms are Porter stems: “alon” stands for “alone”.",) if stems else ())),
        method="These are the weights of the model trained on the whole development set, after its scaling of features."
        if weighted
        else "This model has no weights on words. Listed instead are the words and pairs whose TF-IDF weight "
        "correlates most with its held-out probabilities in the development set.",
        figure="validation.terms",
        measure="Weight" if weighted else "Correlation with the score",
    )


def markers(question: Question) -> Released:
    """List the words that tell true positives from true negatives."""
    facts = question.run.facts
    table = _terms(question, facts["words"]["markers"][question.chosen], ("True positives", "True negatives"))
    start = f"{question.place}, the cases that the model finds stand out by"
    return question.release(table.assign(validation=question.chosen)).described(
        title=f"Words of true positives and true negatives. {question.run.title}",
        finding=_contrast(table, start, "the non-cases that it clears, by"),
        notes=(_floor(question),),
        method=f"At a threshold of {percent(facts['threshold'])}, the development set's share of cases, we take the "
        "items that the model got right. A word's value is its mean TF-IDF weight among the true positives less its "
        "mean among the true negatives (after Ophir et al. 2020). It describes those texts, and need not be what the "
        "model used.",
        figure="validation.terms",
        measure="Difference in mean TF-IDF weight",
    )


def drift(question: Question) -> Released:
    """List the words whose use differs most between the development and external sets."""
    found = question.run.facts["words"]
    if "drift" not in found:
        raise NoAnswerError("Drift needs two sets. Validate again with a second file or a later period.")
    table = _terms(question, found["drift"], ("Commoner in the external set", "Rarer in the external set"))
    rules = []
    for kind in (INTERNAL, EXTERNAL):
        size = len(question.run.rows(kind))
        table[f"{kind}_share"] = table[kind] / size
        rules.append((table.pop(kind), size, [f"{kind}_share", "value"]))
    risen = table.loc[table["value"] > _CLEAR_RISE, "term"]
    finding = (
        f"Training never saw {percent(found['unseen'])} of the words in the external set, where "
        f"{percent(found['unseen_expected'])} would be expected with no drift."
    )
    released = question.release(table, *rules)
    return released.described(
        title=f"Vocabulary drift. {question.run.title}",
        finding=finding + (f" The largest rises are in {_quoted(risen)}." if len(risen) else ""),
        notes=(
            f"The two sets' word frequencies differ by {found['divergence']:.3f} bits (Jensen-Shannon; 0 is none and 1 "
            "is total; small sets differ more by chance).",
            _floor(question),
        ),
        method="Words are ranked by Dunning's G² on the number of items that use them. The expected share of unseen "
        "words is the share of the development set's words that only one person uses, which is what more text of the "
        "same kind would bring (Good-Turing). A share that would reveal a small count is withheld, with its G².",
        figure="validation.drift",
    )


def _terms(question: Question, stored: list[dict], sides: tuple[str, str]) -> pd.DataFrame:
    """Apply the floor again, since the owner may have raised it after the run."""
    table = pd.DataFrame([row for row in stored if row["people"] >= question.policy.min_word_records])
    if table.empty:
        raise NoAnswerError(
            f"There is no word to list here that {question.policy.min_word_records} or more people use."
        )
    table.insert(0, "side", np.where(table["value"] > 0, *sides))
    table.insert(1, "rank", table.groupby("side").cumcount() + 1)
    return table.drop(columns="people")


def _floor(question: Question) -> str:
    return f"Only terms that {question.policy.min_word_records} or more different people use are named, and no numbers."


def _quoted(terms: pd.Series) -> str:
    return listed(f"“{term}”" for term in terms[:_IN_A_SENTENCE]) if len(terms) else "no term that may be named"


def _contrast(table: pd.DataFrame, first: str, second: str) -> str:
    rising = table["value"] > 0
    return f"{first} {_quoted(table['term'][rising])}; {second} {_quoted(table['term'][~rising])}."
