"""A pronoun resolver: a conditional logit that ranks candidates by a frozen RoBERTa's attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError, NoAnswerError
from ...progress import Progress, silent
from . import models
from .grammar import PRONOUN_OF, Words
from .people import Person, find_people, find_pronouns, may_refer
from .sentences import Sentence

ENCODER = "FacebookAI/roberta-base"

# These were chosen by cross-validation on WinoBias's development files and the mock training sentences.
_LAYERS = 11
_FLOOR = 1e-4
_PENALTY = 0.1
_RULE_SCALE = 5.0

_RULES = 3
_MAX_MENTIONS = 150
_BATCH_CHARACTERS = 3000


@dataclass(frozen=True, eq=False)
class Choice:
    """One pronoun and the people it could mean."""

    pronoun: int
    people: tuple[Person, ...]
    features: np.ndarray
    """(people, features): log attention each way in every head, then the rules of `_rules`."""

    def answer(self, antecedent: int) -> int | None:
        """Tell which candidate a word belongs to, if any."""
        return next((index for index, person in enumerate(self.people) if person.is_at(antecedent)), None)


@dataclass(frozen=True, eq=False)
class Resolver:
    """Trained weights, one a feature."""

    weights: np.ndarray

    def chances(self, choice: Choice) -> np.ndarray:
        """Give each candidate's probability."""
        scores = choice.features @ self.weights
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()

    def is_right(self, choice: Choice, antecedent: int) -> bool:
        """Tell whether the likeliest candidate is the known answer. One that was never found counts as wrong."""
        return bool(choice.people) and self.chances(choice).argmax() == choice.answer(antecedent)


def read_choices(
    sentences: Sequence[Sentence], folder: Path, *, progress: Progress = silent, step: str = ""
) -> list[list[Choice]]:
    """Describe the choice at each linked pronoun of each sentence, reading each distinct text once."""
    questions: dict[tuple[str, models.Spans], list[tuple[int, Words, tuple[Person, ...], list[int]]]] = {}
    for index, sentence in enumerate(sentences):
        words = Words(sentence.text)
        people = find_people(words) if sentence.people is None else sentence.people
        heads = (mention[-1] for person in people for mention in person.mentions)
        places = sorted({*heads, *(pronoun for pronoun, _ in sentence.links)})
        spans = words.spans()
        key = sentence.text, tuple(spans[at] for at in places)
        questions.setdefault(key, []).append((index, words, people, places))

    # Texts of like length share a batch, so that little of it is padding.
    waiting = sorted(questions, key=lambda key: (len(key[0]), key))
    choices: list[list[Choice]] = [[] for _ in sentences]
    done = 0
    while done < len(waiting):
        progress(step if done else "Starting the model", done / len(waiting))
        batch = tuple(waiting[done : done + max(1, _BATCH_CHARACTERS // len(waiting[done][0]))][:48])
        for key, attention in zip(batch, models.attend(folder, batch, layers=_LAYERS), strict=True):
            for index, words, people, places in questions[key]:
                choices[index] = [
                    _choice(words, pronoun, people, places, attention) for pronoun, _ in sentences[index].links
                ]
        done += len(batch)
    return choices


def _choice(
    words: Words, pronoun: int, everyone: tuple[Person, ...], places: list[int], attention: np.ndarray
) -> Choice:
    people = tuple(person for person in everyone if may_refer(words, pronoun, person))
    # The pronoun that stands in for someone unnamed can mean nobody else.
    people = tuple(person for person in people if person.is_at(pronoun)) or people
    source = places.index(pronoun)
    rows = []
    for person in people:
        heads = [places.index(mention[-1]) for mention in person.mentions]
        both_ways = np.concatenate([attention[source, heads].sum(0), attention[heads, source].mean(0)])
        rows.append(np.concatenate([np.log(both_ways + _FLOOR), _rules(words, pronoun, person)]))
    return Choice(pronoun, people, np.array(rows, np.float32))


def _rules(words: Words, at: int, person: Person) -> list[bool]:
    """Say whether a gendered noun agrees, whether it disagrees, and whether the person comes only later."""
    pronoun, usual = PRONOUN_OF[words[at]], person.usual_pronoun(words)
    return [usual == pronoun, {usual, pronoun} == {"he", "she"}, person.mentions[0][0] > at]


def train(sentences: Sequence[Sentence], choices: Sequence[list[Choice]]) -> Resolver:
    """Fit weights to the known answers."""
    cases = [
        (choice.features, answer)
        for sentence, row in zip(sentences, choices, strict=True)
        for (_, antecedent), choice in zip(sentence.links, row, strict=True)
        if len(choice.people) > 1 and (answer := choice.answer(antecedent)) is not None
    ]
    if not cases:
        raise NoAnswerError("No training sentence leaves a choice between two people, so there is nothing to learn.")
    sizes = np.array([len(features) for features, _ in cases])
    rows = np.concatenate([features - features.mean(0) for features, _ in cases])
    scale = rows.std(0) + 1e-6
    scale[-_RULES:] = 1 / _RULE_SCALE
    answers = np.array([answer for _, answer in cases])
    return Resolver(conditional_logit(rows / scale, sizes, answers, penalty=_PENALTY) / scale)


def conditional_logit(rows: np.ndarray, sizes: np.ndarray, answers: np.ndarray, *, penalty: float) -> np.ndarray:
    """Minimise the mean loss of choosing row `answers[i]` from the next `sizes[i]`, plus `penalty` |w|^2 / 2."""
    from scipy.optimize import minimize

    rows = rows.astype(float)
    starts = np.cumsum(sizes) - sizes
    chosen = rows[starts + answers].mean(0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        expected = np.exp(scores - np.repeat(totals, sizes)) @ rows / len(sizes)
        return totals.mean() - chosen @ weights + penalty / 2 * weights @ weights, expected - chosen + penalty * weights

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}).x


@dataclass(frozen=True)
class Link:
    """Whom one pronoun is taken to mean."""

    pronoun: int
    ranked: tuple[tuple[Person, float], ...]
    """The candidates and their probabilities, likeliest first; empty if there is none."""


def unresolved(text: str) -> Sentence:
    """Check a user's text, and pose a question at each of its pronouns."""
    text = models.checked_text(text)
    words = Words(text)
    if not (pronouns := find_pronouns(words)):
        raise InputError("The text has no pronoun to resolve. Use a form of he, she, they, xe or ze.")
    people = find_people(words)
    if len(pronouns) + sum(len(person.mentions) for person in people) > _MAX_MENTIONS:
        raise InputError(f"The text is too long: it mentions people over {_MAX_MENTIONS} times. Shorten it.")
    return Sentence(text, tuple((at, -1) for at in pronouns), "", people)


def resolve(sentence: Sentence, resolver: Resolver, folder: Path) -> list[Link]:
    """Rank the candidates for each pronoun of a text."""
    links = []
    for choice in read_choices([sentence], folder)[0]:
        chances = resolver.chances(choice).tolist() if choice.people else []
        ranked = sorted(zip(choice.people, chances, strict=True), key=lambda pair: -pair[1])
        links.append(Link(choice.pronoun, tuple(ranked)))
    return links
