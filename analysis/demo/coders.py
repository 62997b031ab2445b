"""Simulated coders for the demo: they know the truth, and now and then get it wrong."""

from dataclasses import dataclass

import numpy as np

MISSES = np.array([0.02, 0.03, 0.04, 0.05, 0.06, 0.24])
FALSE_ALARMS = np.array([0.002, 0.003, 0.004, 0.004, 0.006, 0.04])
"""For each of six coders. The last is the one whom the agreement page should pick out."""
_KEEPS_A_MISTAKE = 0.25


@dataclass(frozen=True)
class DemoCode:
    """A code sheet about one of the demo's themes. Its words miss some cases, as real ones do."""

    theme: str
    name: str
    definition: str
    present_when: str
    absent_when: str
    examples: str
    words: tuple[str, ...]


CODES = (
    DemoCode(
        "messages",
        "Texts or social media",
        "The narrative documents a text message, a post or other online contact around the time of the death.",
        "The decedent sent, received or posted something on a phone or online, whatever it said.",
        "The only contact was a call or a letter, or a phone is merely listed among belongings.",
        "Present: a cousin was worried by a late post.\nAbsent: nobody picked up when a friend rang.",
        ("texted", "texts", "posted", "facebook"),
    ),
    DemoCode(
        "job_loss",
        "Job loss",
        "The narrative documents that the decedent had lost work, or had hours or rank cut.",
        "Dismissal, layoff, furlough or demotion is stated, however long ago.",
        "The decedent had retired or was a student, or the narrative only names an occupation.",
        "Present: let go when the plant closed.\nAbsent: a retired welder.",
        ("unemployed", "layoffs", "terminated"),
    ),
    DemoCode(
        "homelessness",
        "Homelessness",
        "The narrative documents that the decedent had no fixed home.",
        "They slept outdoors, in a vehicle or in a shelter.",
        "They faced eviction but were still housed, or were camping by choice.",
        "Present: sleeping in a car since spring.\nAbsent: behind on rent.",
        ("homeless", "shelter"),
    ),
)


def first_answers(truth: np.ndarray, coders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Say whether each of (records, readers) `coders` finds the code present, given (records,) `truth`."""
    chances = np.where(truth[:, None], MISSES[coders], FALSE_ALARMS[coders])
    return truth[:, None] ^ (rng.random(coders.shape) < chances)


def recoded_answers(truth: np.ndarray, first: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the answers after a discussion, which puts most mistakes right."""
    return np.where(rng.random(first.shape) < _KEEPS_A_MISTAKE, first, truth[:, None])


def pick_readers(records: int, readers: int, rng: np.random.Generator) -> np.ndarray:
    """Choose (records, readers) different coders for each record."""
    return rng.random((records, len(MISSES))).argsort(axis=1)[:, :readers]
