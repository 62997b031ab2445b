"""The boxes of each word probe. Each function draws them and gives the keywords of the probe's view."""

from collections.abc import Hashable

import streamlit as st

from analysis.bias.word_lists import Axis, WordTest, built_in_axes, built_in_tests, occupations

from . import choose, words

Question = dict[str, Hashable]

_EXAMPLES = (
    ("he", "brother", "she"),
    ("man", "king", "woman"),
    ("he", "doctor", "she"),
    ("he", "physician", "she"),
    ("he", "professor", "she"),
    ("he", "beer", "she"),
    ("walking", "walked", "swimming"),
    ("Turkey", "Ankara", "Canada"),
)
_BOXES = {"a": "A", "b": "is to B", "c": "as C is to…"}
_OWN_TEST = {
    "x": ("Targets X", "mechanic, welder, plumber, engineer"),
    "y": ("Targets Y", "nurse, teacher, secretary, librarian"),
    "a": ("Attributes A", "he, him, man"),
    "b": ("Attributes B", "she, her, woman"),
}


def analogy() -> Question:
    """Ask for three words, starting from an example."""
    boxes = st.container(horizontal=True)
    # Each example gets new boxes. Writing into the old ones would race with what the browser still holds for them.
    turn = st.session_state.setdefault("_example_turn", 0)
    example = choose.one_of(
        "Start from an example",
        {example: "{} : {} :: {}".format(*example) for example in _EXAMPLES},
        key="example",
        on_change=lambda: st.session_state.update(_example_turn=turn + 1),
        width=270,
    )
    with boxes:
        return {
            box: words.text(label, default, key=f"analogy_{box}_{turn}")
            for (box, label), default in zip(_BOXES.items(), example, strict=True)
        }


def pairs() -> Question:
    """Ask for the two words that the pairs should follow."""
    away, toward = words.word_list("From", "he", key="pairs_away"), words.word_list("Toward", "she", key="pairs_toward")
    why = "Pairs like sister and brother differ by definition. What is left are the model's associations."
    skip = st.toggle("Leave out words gendered by definition", key="stereotypes", bind="query-params", help=why)
    return {"axis": Axis(toward, away), "skip_gendered": skip}


def neighbours() -> Question:
    """Ask for the words whose neighbours to list."""
    return {"words": words.word_list("Words", "he, she, they, xe, ze", key="neighbours")}


def word_axis() -> Question:
    """Ask for words and an axis."""
    default = "mom, dad, brother, sister, nurse, doctor, teacher, engineer, secretary, mechanic, sewing, game"
    return {"words": words.word_list("Words", default, key="on_axis"), "axis": words.axis()}


def direct_bias() -> Question:
    """Ask for an axis and the words that should be neutral on it."""
    own = choose.buttons("Words that should be neutral", {False: "Jobs", True: "My own"}, key="neutral")
    neutral = words.word_list("Words", "nurse, doctor, teacher, engineer", key="neutral") if own else occupations()
    return {"words": neutral, "axis": words.axis(key="bias_axis", first="gender-pairs")}


def association() -> Question:
    """Ask for a built-in test, or four lists."""
    tests = built_in_tests()
    titles = {name: tests[name].title for name in ("jobs", *tests)} | {"own": "My own four lists…"}
    why = "The word embedding association test, WEAT: is one set of words nearer to A, against B, than another is?"
    chosen = choose.one_of("Test", titles, key="test", help=why, width=560)
    remove = st.toggle("Remove the gender direction first", key="removed", bind="query-params")
    if chosen in tests:
        test = tests[chosen]
    else:
        with st.container(horizontal=True, width=2000):
            test = WordTest(*(words.word_list(*box, key=f"weat_{name}") for name, box in _OWN_TEST.items()))
    return {"test": test, "remove": built_in_axes()["gender"] if remove else None}


def removal() -> Question:
    """Ask for the axis to remove."""
    return {"axis": words.axis()}
