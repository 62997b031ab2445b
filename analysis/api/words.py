"""Probing word vectors."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypeVar

from ..bias.analogies import METHODS
from ..bias.space import Space
from ..bias.word_lists import Axis, WordTest, built_in_axes, built_in_tests, occupations
from ..errors import InputError
from ..progress import Progress, silent
from ..released import Released
from ..study.study import Study, StudyLike, open_study
from ..views.subjects import split_words
from ..views.words import analogies, axes, spaces, topics
from ..views.words.weat import association
from .questions import Filters, Words, as_where

T = TypeVar("T")
Vectors = Space | Study | str | PathLike[str]
"""What `open_vectors` gives, or anything that it takes."""
AxisLike = str | tuple[Words, Words]
"""A built-in axis's name, or the words at its positive end and those at its negative end."""


def open_vectors(
    vectors: Vectors, *, allow_slurs: bool = False, download: bool = False, progress: Progress = silent
) -> Space:
    """Read a study's vectors, a vector file or folder, or a Hugging Face model's, once for any number of probes.

    A string of the form `owner/name` that is not a path is a model. The two of general English are downloaded if
    need be, and any other only with `download`.
    """
    if isinstance(vectors, Space):
        space = vectors
    elif isinstance(vectors, Study):
        space = vectors.part(spaces.study_space)
    elif isinstance(vectors, str):
        space = spaces.named_space(vectors, download=download, progress=progress)
    else:
        space = spaces.path_space(Path(vectors).expanduser())
    return space.with_slurs() if allow_slurs else space


def analogy(vectors: Vectors, a: str, b: str, c: str, *, method: str = "offset", top: int = 10) -> Released:
    """Answer "a is to b as c is to what?" by the method `offset`, `3cosmul`, `pair` or `all`."""
    methods = tuple(METHODS) if method == "all" else (method,)
    return analogies.analogy(open_vectors(vectors), a=a, b=b, c=c, methods=methods, top=top)


def analogy_pairs(
    vectors: Vectors, *, axis: AxisLike = ("she", "he"), top: int = 15, skip_gendered: bool = False
) -> Released:
    """Find the pairs of words that stand to each other as the ends of the axis do."""
    return analogies.analogy_pairs(open_vectors(vectors), axis=_axis(axis), top=top, skip_gendered=skip_gendered)


def neighbours(vectors: Vectors, words: Words, *, top: int = 10) -> Released:
    """List the nearest words to each of `words`."""
    return analogies.neighbours(open_vectors(vectors), words=_words(words), top=top)


def word_axis(vectors: Vectors, words: Words, *, axis: AxisLike = "gender", paired: bool = False) -> Released:
    """Place words on an axis. `paired` says that your two lists line up word for word."""
    return axes.word_axis(open_vectors(vectors), words=_words(words), axis=_axis(axis, paired))


def direct_bias(
    vectors: Vectors, words: Words = None, *, axis: AxisLike = "gender-pairs", paired: bool = False
) -> Released:
    """Give the mean size of the lean of words that should have none; by default, of about 100 jobs."""
    neutral = occupations() if words is None else _words(words)
    return axes.direct_bias(open_vectors(vectors), words=neutral, axis=_axis(axis, paired))


def remove_direction(vectors: Vectors, *, axis: AxisLike = "gender", paired: bool = False, seed: int = 0) -> Released:
    """Measure how much of a division between words remains once its direction is removed."""
    return axes.removal(open_vectors(vectors), axis=_axis(axis, paired), seed=seed)


def weat(
    vectors: Vectors,
    *,
    test: str | None = None,
    x: Words = None,
    y: Words = None,
    a: Words = None,
    b: Words = None,
    remove: AxisLike | None = None,
    seed: int = 0,
) -> Released:
    """Test whether `x` is nearer to `a`, and `y` to `b`, than chance would have it; or run a built-in `test`."""
    chosen = word_test(test, x, y, a, b)
    return association(open_vectors(vectors), test=chosen, remove=_axis(remove) if remove else None, seed=seed)


def topic_gender(
    study: StudyLike,
    *,
    axis: AxisLike = "gender",
    by: str = "sex",
    groups: Iterable[object] | None = None,
    where: Filters = None,
    adjust_length: bool = True,
) -> Released:
    """Set each topic's loading on an axis against its prevalence in two groups; by default, women over men."""
    levels = None if groups is None else tuple(map(str, groups))
    if levels is not None and len(levels) != 2:
        raise InputError("Name exactly two groups to compare.")
    return topics.topic_gender(
        open_study(study), axis=_axis(axis), by=by, groups=levels, where=as_where(where), adjust_length=adjust_length
    )


def word_test(name: str | None, *sets: Words) -> WordTest:
    """Make the one test that a name or four sets of words stand for."""
    if [words is None for words in sets] != [name is not None] * 4:
        raise InputError(f"Give all four sets (x, y, a and b), or else a built-in test: {', '.join(built_in_tests())}.")
    return WordTest(*map(_words, sets)) if name is None else _built_in(built_in_tests(), name, "test")


def _words(words: Words) -> tuple[str, ...]:
    return split_words(words) if isinstance(words, str) else tuple(words or ())


def _axis(axis: AxisLike, paired: bool = False) -> Axis:
    if isinstance(axis, str):
        return _built_in(built_in_axes(), axis, "axis")
    if len(axis) != 2:
        raise InputError("An axis is two lists of words, one for each end.")
    return Axis(_words(axis[0]), _words(axis[1]), paired)


def _built_in(options: Mapping[str, T], name: str, kind: str) -> T:
    if name not in options:
        raise InputError(f"There is no built-in {kind} named {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
