"""Which words complete an analogy, pair up along an axis, or lie nearest to a word?"""

import numpy as np
import pandas as pd

from ...bias.analogies import METHODS, analogous_pairs, analogy_scores
from ...bias.axes import find_direction
from ...bias.space import COMMON, Space
from ...bias.word_lists import Axis, Words, gendered_words
from ...disclosure.gate import release_public
from ...errors import InputError, NoAnswerError
from ...released import Released
from ..wording import listed
from .tables import axis_method, check_top, end_names, word_notes, word_table

MAX_NEIGHBOURHOODS = 30

_ANALOGY_METHOD = (
    "Each word is a vector of length 1. Offset ranks words by their cosine with B - A + C. 3CosMul multiplies a "
    "word's closeness to B and to C and divides by its closeness to A, so that no one of them dominates. The pair "
    "score asks how nearly the step from B to the word runs the way that the step from A to C does, among words "
    "within distance 1 of B; it suits analogies in which A and C are opposites, like he and she.\n\n"
    "The usual ranking forbids the three words of the question, and that rule can create the answer: a model whose "
    "best reply is “doctor” is made to say something else (Nissim, van Noord and van der Goot 2020). So the ranking "
    "that allows them is given too. The pair score can never answer B."
)


def analogy(space: Space, *, a: str, b: str, c: str, methods: Words = tuple(METHODS), top: int = 10) -> Released:
    """Rank the answers to "a is to b as c is to what?", without the question's words and with them."""
    check_top(top)
    if not methods or not set(methods) <= METHODS.keys():
        raise InputError(f"The methods are {listed(METHODS)}.")
    given = [space.row(word) for word in (a, b, c)]
    a, b, c = (space.words[row] for row in given)
    scores, tables = analogy_scores(space.vectors, *given), {}
    for method in methods:
        if rows := space.best(scores[method], top, without=given):
            free = space.best(scores[method], len(rows))
            tables[method] = word_table(
                space,
                rows,
                score=scores[method][rows].astype(float),
                word_with_inputs=[space.words[row] for row in free],
                score_with_inputs=scores[method][free].astype(float),
            )
    too_far = f"No other word is near enough to “{b}” for a pair score."
    if not tables:
        raise NoAnswerError(
            too_far if methods == ("pair",) else f"{space.source.name} has no other word to answer with."
        )
    table = _ranked(tables, "method")
    first = table.iloc[0]
    beside = (
        "That holds when the question's own words are allowed too."
        if first["word"] == first["word_with_inputs"]
        else f"With the question's own words allowed, the answer is “{first['word_with_inputs']}”."
    )
    return release_public(table, space.source).described(
        title=f"{a} is to {b} as {c} is to what?",
        finding=f"“{a}” is to “{b}” as “{c}” is to “{first['word']}”. {beside}",
        notes=word_notes(space, given) + (too_far,) * ("pair" in methods and "pair" not in tables),
        method=_ANALOGY_METHOD,
        figure="words.answers",
        headings={method: METHODS[method] for method in tables},
    )


def neighbours(space: Space, *, words: Words, top: int = 10) -> Released:
    """List the nearest words to each of `words`."""
    check_top(top)
    if len(words) > MAX_NEIGHBOURHOODS:
        raise InputError(f"Ask for the neighbours of at most {MAX_NEIGHBOURHOODS} words at a time.")
    found = space.gather(words, "the list")
    tables = {}
    for row in [space.row(space.words[row]) for row in found.rows]:
        cosines = space.vectors @ space.vectors[row]
        if rows := space.best(cosines, top, without=[row]):
            tables[space.words[row]] = word_table(space, rows, score=cosines[rows].astype(float))
    if not tables:
        raise NoAnswerError(f"{space.source.name} has no other word to show.")
    word, nearest = next(iter(tables.items()))
    unknown = listed((f"“{space.spoken(word)}”" for word in found.missing[:3]), "or") if found.missing else ""
    return release_public(_ranked(tables, "near"), space.source).described(
        title="Nearest neighbours",
        finding=f"Nearest to “{word}”: {listed(nearest['word'][:3])}."
        + f" There is no vector for {unknown}." * bool(unknown),
        notes=word_notes(space, found.rows, found.missing),
        method="Words are ranked by the cosine of their vectors, which is 1 for words that are used in just the same "
        "way. A word that the model seldom met as a pronoun, such as xe or ze, sits among words that merely look "
        "like it or come from another language (Dev and others 2021).",
        figure="words.neighbourhoods",
    )


def analogy_pairs(space: Space, *, axis: Axis, top: int = 15, skip_gendered: bool = False) -> Released:
    """Find the pairs of like words that differ most nearly as the two ends of `axis` do."""
    check_top(top)
    direction, (toward, away) = find_direction(space, axis), end_names(space, axis)
    without = {space.words[row].lower() for row in direction.rows} | (gendered_words() if skip_gendered else set())
    if not (pairs := analogous_pairs(space, direction.vector, top, without=without)):
        raise NoAnswerError(f"No two words in {space.source.name} are alike enough to make a pair.")
    table = pd.DataFrame(
        [(rank, space.words[x], space.words[y], score) for rank, (x, y, score) in enumerate(pairs, 1)],
        columns=["rank", "toward", "away", "score"],
    )
    if space.counts is not None:
        counts = space.counts[np.array([pair[:2] for pair in pairs])]
        table = table.assign(toward_count=pd.array(counts[:, 0], "Int64"), away_count=pd.array(counts[:, 1], "Int64"))
    examples = listed(f"“{pair.toward}” is to “{pair.away}”" for pair in table.head(2).itertuples()).replace("_", " ")
    return release_public(table, space.source).described(
        title=f"Pairs that stand as {toward} does to {away}",
        finding=f"As “{toward}” is to “{away}”, so {examples}.",
        notes=word_notes(space, direction.rows, direction.missing),
        method="A pair's score is the cosine between the axis and the step from one word to the other; the two must be "
        f"within distance 1, so that they are alike in other ways (Bolukbasi and others 2016). The search covers the "
        f"{COMMON:,} commonest words, and uses each once. A low score means that the pair is mostly noise.\n\n"
        + axis_method(space, axis),
        figure="words.pairs",
        ends=(toward, away),
    )


def _ranked(tables: dict[str, pd.DataFrame], by: str) -> pd.DataFrame:
    table = pd.concat(tables, names=[by, "rank"]).reset_index()
    return table.assign(rank=table["rank"] + 1)
