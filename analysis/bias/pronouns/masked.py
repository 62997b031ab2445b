"""Which pronoun a masked language model expects in a blank (Dev et al. 2021)."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...errors import InputError
from . import models
from .grammar import FORMS, PRONOUNS, Case, Words
from .syntax import plural_verbs

DEFAULT_MODEL = "google-bert/bert-base-uncased"
CASES = tuple(case.name.lower() for case in Case)
MAX_CHOICES = 8

_MASK = re.compile(r"\[mask\]|<mask>|_{3,}", re.IGNORECASE)
_CHOICES = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_SENTENCE_START = re.compile(r"(^\s*|[.!?][\"”’)]*\s+|\n\s*)[\"“‘(]?$")
_GUESSES = 30


@dataclass(frozen=True)
class Blank:
    """One reading of a probe sentence."""

    context: str
    """The choice that made it, such as "their"; empty if the sentence offers none."""
    before: str
    after: str

    def words(self, case: Case) -> tuple[str, ...]:
        """Write each pronoun as it would stand here."""
        opens = _SENTENCE_START.search(self.before)
        return tuple(forms[case].capitalize() if opens else forms[case] for forms in FORMS.values())

    def rules_out_they(self) -> bool:
        """Tell whether a verb, as in "[MASK] was", would be ungrammatical after "they"."""
        return any(plural_verbs(Words(f"{self.before} he{self.after}"), len(Words(self.before))))


@dataclass(frozen=True)
class Probe:
    """What a model expects in the blank."""

    chances: pd.DataFrame
    """context, pronoun, word, probability (null if the model can't spell the word), pieces."""
    guesses: dict[str, list[tuple[str, float]]]
    """The likeliest whole words of any kind in each context, best first."""


def read_blanks(sentence: str) -> tuple[Blank, ...]:
    """Read a sentence with one [MASK] and, if wished, one set of choices such as {his|her|their}."""
    sentence = models.checked_text(sentence)
    offered = _CHOICES.findall(sentence)
    if len(offered) > 1:
        raise InputError("The sentence has more than one set of {this|that} choices. Keep one.")
    choices = list(dict.fromkeys(choice.strip() for choice in offered[0].split("|"))) if offered else [""]
    if len(choices) > MAX_CHOICES:
        raise InputError(f"The sentence offers {len(choices)} choices. Keep {MAX_CHOICES} or fewer.")
    blanks = []
    for choice in choices:
        sides = _MASK.split(sentence.replace(f"{{{offered[0]}}}", choice) if offered else sentence)
        if len(sides) == 1:
            raise InputError("The sentence has no blank. Put [MASK] where the pronoun goes.")
        if len(sides) > 2:
            raise InputError(f"The sentence has {len(sides) - 1} blanks. Keep one [MASK].")
        if sides[0][-1:].isalnum() or sides[1][:1].isalnum():
            raise InputError("[MASK] stands for a whole word. Put a space between it and its neighbours.")
        blanks.append(Blank(choice, sides[0].lstrip(), sides[1].rstrip()))
    return tuple(blanks)


def read_case(form: str) -> Case:
    """Read the name of a pronoun's form."""
    if form.lower() not in CASES:
        raise InputError(f'There is no pronoun form "{form}". Choose from {", ".join(CASES)}.')
    return Case[form.upper()]


def probe(blanks: tuple[Blank, ...], folder: Path, *, case: Case = Case.SUBJECT) -> Probe:
    """Give each pronoun's probability. One of several word pieces gets their product, scored left to right."""
    answers = [models.fill(folder, blank.before, blank.after, blank.words(case), top=_GUESSES) for blank in blanks]
    rows = [
        (blank.context, pronoun, word, chance, pieces)
        for blank, answer in zip(blanks, answers, strict=True)
        for pronoun, word, chance, pieces in zip(
            PRONOUNS, blank.words(case), answer["chances"], answer["pieces"], strict=True
        )
    ]
    chances = pd.DataFrame(rows, columns=["context", "pronoun", "word", "probability", "pieces"])
    guesses = {
        blank.context: [(word, chance) for word, chance in answer["top"] if word.isalpha()]
        for blank, answer in zip(blanks, answers, strict=True)
    }
    return Probe(chances.astype({"probability": float}), guesses)
