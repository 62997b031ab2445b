from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.text import corpus as corpus_module
from analysis.text.passes import count_tokens, restrict
from analysis.text.phrases import _common_pairs, join_phrases
from analysis.text.spelling import Cleaning, built_in_shorthand, find_spans, written_words
from analysis.text.terms import choose_cleaning, learn_vocabulary
from tests.made_up import corpus, spelled

CLEANING = Cleaning(built_in_shorthand(violent_deaths=True))
narratives = st.one_of(st.none(), st.text("ab cÉ.,'\n/1", max_size=25))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("V’s GF", "victim girlfriend"),
        ("45 y/o w/ hx of ETOH", "year old with history of alcohol"),
        ("He DIDN'T self-inflict the GSW", "he did not self inflict the gunshot wound"),
        ("U.S. Army, 12/3/2019, .38", "army"),
        ("ﬁre and/or Café", "fire and or café"),
    ],
)
def test_cleaning(text, words):
    assert [word for word in CLEANING.clean(text) if word] == words.split()


def test_violent_death_shorthand_is_only_for_such_narratives():
    clinical = choose_cleaning({"v": 3}, records=1000, abbreviations={"Vax": "vaccine"}, mask=["Male"])
    assert clinical.clean("LE vax male") == ["le", "vaccine", ""]
    assert choose_cleaning({"v": 900}, records=1000, abbreviations={}, mask=[]).clean("LE") == ["law", "enforcement"]


@given(st.lists(st.tuples(narratives, narratives), min_size=1, max_size=12))
def test_a_stream_spells_out_each_narrative_whatever_the_batch_size(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus_module, "BATCH", 5)
        stream = corpus(*zip(*rows, strict=True)).stream(written_words)
        counted = dict(zip(stream.tokens, count_tokens(stream)[1], strict=True))
    assert spelled(stream) == [written_words(text or "") for row in rows for text in row]
    assert counted == Counter(word for row in rows for word in set(written_words(" ".join(filter(None, row)))))


letters = st.lists(st.text("abc,", max_size=12), min_size=1, max_size=6)


def stream_of_letters(texts):
    return corpus([" ".join(text) for text in texts]).stream(lambda chunk: [chunk.strip(",")])


@given(letters, st.lists(st.sampled_from(list(product("abc", repeat=2))), unique=True))
def test_a_pair_is_joined_unless_one_that_overlaps_it_is_stronger_or_as_strong_and_earlier(texts, phrases):
    def joined(text):
        ranks = [np.inf, *(phrases.index(pair) if pair in phrases else np.inf for pair in pairwise(text)), np.inf]
        wins = {at for at in range(len(text) - 1) if ranks[at] > ranks[at + 1] <= ranks[at + 2]}
        return ["_".join(text[at : at + 1 + (at in wins)]) for at in range(len(text)) if at - 1 not in wins]

    stream = join_phrases(stream_of_letters(texts), phrases)
    kept, unknown = restrict(stream, [token for token in stream.tokens if token != "c"])
    assert spelled(kept) == [[term for term in joined(text) if term not in "c,"] for text in texts]
    assert unknown == sum(joined(text).count("c") for text in texts)


@given(letters, st.integers(1, 3))
def test_pairs_are_counted_within_narratives(texts, least):
    stream = stream_of_letters(texts)
    found = _common_pairs(stream, count_tokens(stream)[0], least).T
    expected = Counter(pair for text in texts for pair in pairwise(text) if "," not in pair)
    assert {(stream.tokens[left], stream.tokens[right]): times for left, right, times in found} == {
        pair: times for pair, times in expected.items() if times >= least
    }


def filler(rng):
    return " ".join(rng.choice([f"w{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"], 20))


def test_phrases_join_two_and_three_words_but_never_across_a_mark_or_a_narrative():
    rng = np.random.default_rng(0)
    first = [f"{filler(rng)} blunt force trauma {filler(rng)} cocaine, heroin {filler(rng)} ending" for _ in range(60)]
    second = [f"opening {filler(rng)} carbon monoxide {filler(rng)}" for _ in range(60)]
    vocabulary, stream, unknown = learn_vocabulary(corpus(first, second), CLEANING, floor=10)
    assert {term for term in vocabulary.terms if "_" in term} == {"blunt_force_trauma", "carbon_monoxide"}
    assert unknown == 0
    assert spelled(vocabulary.read(corpus(first, second))[0]) == spelled(stream)


def test_the_floor_counts_records_and_not_occurrences():
    texts = ["common " + "repeated " * 50] * 9 + ["common"]
    vocabulary, _, unknown = learn_vocabulary(corpus(texts, texts), CLEANING, floor=10)
    assert vocabulary.terms == ("common",)
    assert unknown == pytest.approx(450 / 460)


def test_spans_point_at_the_text_as_written():
    text = "İlk: LAID  off; laid-off, waylaid off"
    assert [text[start:end] for start, end in find_spans(text, ["laid off"])] == ["LAID  off", "laid-off"]
