import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.text.negation import Negation
from analysis.text.positions import index_words, join_indexes
from analysis.topics.concepts import Concept
from tests.made_up import corpus

texts = st.text("abAB -,\n", max_size=20)


@given(*[st.lists(st.text("abc .,", max_size=20), min_size=1, max_size=5)] * 2)
def test_joining_two_indexes_gives_the_index_of_both_corpora(first, later):
    joined, whole = (
        join_indexes(*(index_words(corpus(one)) for one in (first, later))),
        index_words(corpus(first + later)),
    )
    assert list(joined.numbers) == list(whole.numbers)
    for name in ("starts", "positions", "offsets", "sentences", "commas"):
        np.testing.assert_array_equal(getattr(joined, name), getattr(whole, name), strict=True)


@given(
    st.lists(st.tuples(texts, texts), min_size=1, max_size=10),
    st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=3),
)
def test_the_index_finds_what_a_regular_expression_does(rows, words):
    pattern = re.compile(r"\b" + r"\W+".join(words) + r"\b", re.IGNORECASE)
    found = index_words(corpus(*zip(*rows, strict=True))).mentions([" ".join(words)])
    assert found.tolist() == [any(map(pattern.search, row)) for row in rows]


def test_a_phrase_crosses_a_full_stop_only_if_it_has_one():
    index = index_words(corpus(["were laid. Off the road", "St. Louis", "laid off"]))
    assert index.mentions(["laid off", "st. louis"]).tolist() == [False, True, True]


def counts(concept, *narratives, floor=10):
    index = index_words(corpus(narratives))
    hits = index.find([*concept.words, *concept.slips(index, floor=floor)])
    return index.records_of(concept.counted(hits, index, lambda: Negation.of(index))).tolist()


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("Pills were found.", True),
        ("No pills were found.", False),
        ("There was no evidence of alcohol, needles or pills.", False),
        ("Pills were not found.", False),
        ("She didn’t take pills.", False),
        ("Family denied pills", False),
        ("There was no note. Pills lay nearby.", True),
        ("No note, but pills lay nearby", True),
        ("He had no pulse and pills lay nearby", True),
        ("She could not afford pills", True),
        ("No pills upstairs. Pills in the car.", True),
        ("No one had seen the large open jar of pills", True),
        ("No one saw the pills", True),
        ("V had no pulse, pills lay nearby.", True),
        ("No pulse or breath, pills nearby", True),
        ("No note: pills nearby", True),
        ("No alcohol, pills or needles", False),
        ("Pills nearby, not found earlier", True),
    ],
)
def test_negation(text, counted):
    # A cue that ends the record before, or opens the one after, must not reach across.
    assert counts(Concept("Pills", ("pills",)), "said no", text, "not found")[1] == counted
    assert counts(Concept("Pills", ("pills",), negation=False), text) == [True]


def test_an_exclusion_reaches_only_its_own_sentence():
    concept = Concept("Guns", ("gun",), exclusions=("nail gun",))
    assert counts(concept, "A nail gun.", "A nail gun. A gun.", "A nail. Gun oil.") == [False, True, True]


def test_a_misspelling_counts_only_if_it_is_rare_and_the_word_is_long():
    concept = Concept("Drugs", ("oxycodone", "meth", "evicted"), misspellings=True)
    found = counts(concept, "oxycodnoe", "oxycodon", "math", "evinced", "evicts", *["evictee"] * 3, floor=3)
    assert np.flatnonzero(found).tolist() == [0, 1]
