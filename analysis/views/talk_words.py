"""Scenes made on the spot, from words that an audience suggests."""

from collections.abc import Iterator
from dataclasses import asdict

from ..bias.input_tables import GENERAL_MODELS
from ..bias.slurs import is_slur
from ..bias.word_lists import built_in_axes
from ..errors import InputError
from ..study.narratives import has_narratives
from ..study.scenes import Scene
from ..study.study import Study
from .asking import OWN_SPACE, asked
from .regression import regression, usual_covariates
from .subjects import Subject, split_words
from .trends import trend
from .words.analogies import analogy, neighbours
from .words.axes import word_axis
from .words.spaces import has_model

EVERYDAY_WORDS = "mom, dad, brother, sister, nurse, doctor, teacher, engineer, secretary, mechanic, sewing, game"
IN_NARRATIVES = {"regression": "Who mentions it", "trend": "Its trend"}
IN_VECTORS = {"neighbours": "Neighbours", "axis": "Gender lean", "analogy": "Analogy"}
_SPACES = {OWN_SPACE: "This study's narratives"} | {
    name: f"General English: {title}" for name, title in GENERAL_MODELS.items()
}


def spaces(study: Study) -> dict[str, str]:
    """Title the vectors that are at hand, as the Word probes page does."""
    return {name: _SPACES[name] for name in spaces_at_hand(study)}


def spaces_at_hand(study: Study) -> Iterator[str]:
    """Name the study's own vectors first, since looking for the others takes a slow import."""
    if has_narratives(study):
        yield OWN_SPACE
    yield from filter(has_model, GENERAL_MODELS)


def questions(study: Study) -> dict[str, str]:
    """Title what this study can be asked about a word."""
    return (IN_NARRATIVES if has_narratives(study) else {}) | (IN_VECTORS if spaces(study) else {})


def word_scene(study: Study, question: str, text: str, *, space: str = OWN_SPACE) -> Scene:
    """Make the scene that asks one of the `questions` about a list of words. Slurs are refused."""
    words = split_words(text)
    if any(map(is_slur, words)):
        raise InputError("That is, or looks like, a slur or an obscenity, so it can't be shown.")
    if question in IN_NARRATIVES:
        subject, typed = Subject(words=words), {"_words": text}
        if question == "trend":
            page, stored = "trends", asked(trend, subject=subject)
        else:
            on = tuple((name, None) for name in usual_covariates(study))
            page, stored = "regression", asked(regression, subject=subject, on=on)
        return Scene("", "", "", page, {"subject": ["words"]}, typed, asdict(stored), result=question)

    if question == "analogy":
        probe, stored = "Analogy", asked(analogy, space=space, a="he", b=text.strip(), c="she")
        typed = {"_analogy_a": "he", "_analogy_b": text.strip(), "_analogy_c": "she"}
    elif question == "axis":
        probe, stored = "Words on an axis", asked(word_axis, space=space, words=words, axis=built_in_axes()["gender"])
        typed = {"_on_axis": text}
    else:
        probe, stored, typed = "Neighbours", asked(neighbours, space=space, words=words), {"_neighbours": text}
    address = {"probe": [probe], "left": [_SPACES[space]]}
    return Scene("", "", "", "word_probes", address, typed, asdict(stored), result="probe_left")
