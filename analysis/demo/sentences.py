"""Fill in sentence templates, millions at a time.

A template is cut once into pieces, each a short list of strings to choose from. Writing is then index
arithmetic and one Arrow join, with no Python loop over sentences.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..text.prose import upper_first

Slots = Mapping[str, Sequence[str]]

_SLOT = re.compile(r"(\b[Aa] )?\{([^}]+)\}")
_TAKES_AN = re.compile(r"[aeioAEIO]|u(?!ni[tv]|se)|8|1[18]$")
_LONG_WORD = re.compile(r"[a-z]{6,}")
_TYPO_RATE = 0.005


@dataclass(frozen=True)
class Grammar:
    """Families of templates, compiled."""

    strings: pa.Array
    """Every option of every piece."""
    pieces: pd.DataFrame
    """`start` and `count` in `strings`; the `fact` that picks the option, or -1 for chance; and for a slot
    that its sentence has used before, which `repeat` this is and how many pieces `back` the first use lies."""
    template_starts: np.ndarray
    family_starts: np.ndarray


def compile_grammar(families: Sequence[tuple[Sequence[str], Slots]], facts: Sequence[Slots]) -> Grammar:
    """Compile families, each given as its templates and its own slots. Any template may use a slot of `facts`."""
    fact_of = {slot: index for index, slots in enumerate(facts) for slot in slots}
    shared = {slot: options for slots in facts for slot, options in slots.items()}
    strings: list[str] = []
    rows: list[tuple[int, ...]] = []
    template_starts = [0]
    for templates, own in families:
        for template in templates:
            used: list[str] = []
            for slot, options in _cut(template, {**shared, **own}):
                repeat = used.count(slot) if slot in own else 0
                back = len(used) - used.index(slot) if repeat else 0
                rows.append((len(strings), len(options), -1 if slot in own else fact_of.get(slot, -1), repeat, back))
                strings += options if used else map(upper_first, options)
                used.append(slot)
            template_starts.append(len(rows))
    return Grammar(
        strings=pa.array(strings, pa.large_string()),
        pieces=pd.DataFrame(rows, columns=["start", "count", "fact", "repeat", "back"], dtype=np.int32),
        template_starts=np.array(template_starts),
        family_starts=np.cumsum([0, *(len(templates) for templates, _ in families)]),
    )


def write_texts(
    grammar: Grammar, *, text: np.ndarray, family: np.ndarray, facts: np.ndarray, rng: np.random.Generator
) -> pa.Array:
    """Write one sentence for each entry of `family`, into the text that `text` (ascending) numbers.

    `facts` is texts x facts. Neighbours from one family take its templates in turn, so they seldom repeat.
    """
    run = np.cumsum((np.diff(text, prepend=-1) != 0) | (np.diff(family, prepend=-1) != 0))
    turn = rng.integers(1 << 20, size=len(text) + 1)[run] + np.arange(len(text))
    template = grammar.family_starts[family] + turn % np.diff(grammar.family_starts)[family]

    sizes = np.diff(grammar.template_starts)[template]
    ends = np.cumsum(sizes)
    piece = np.arange(sizes.sum()) + np.repeat(grammar.template_starts[template] - (ends - sizes), sizes)
    owner = np.repeat(text, sizes)
    start, count, fact, repeat, back = (column.to_numpy()[piece] for _, column in grammar.pieces.items())

    draw = rng.integers(1 << 30, size=len(piece), dtype=np.int32)
    # Later uses of a slot step on from the first by less than half the list, so up to three uses all differ.
    again = np.flatnonzero(repeat)
    first, options = draw[again - back[again]], count[again]
    draw[again] = first + repeat[again] * (1 + first // options % np.maximum((options - 1) // 2, 1))
    fixed = np.flatnonzero(fact >= 0)
    draw[fixed] = facts[owner[fixed], fact[fixed]]
    chosen = _with_typos(grammar.strings, start + draw % count, rng)

    by_text = pa.LargeListArray.from_arrays(np.searchsorted(owner, np.arange(len(facts) + 1)), chosen)
    return pc.ascii_rtrim_whitespace(pc.binary_join(by_text, pa.scalar("", pa.large_string())))


def _cut(template: str, slots: Slots) -> Iterator[tuple[str, list[str]]]:
    """Yield each piece's slot name and options. An article joins the slot after it, to agree with each option."""
    *parts, tail = _SLOT.split(template)
    for literal, article, slot in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if literal:
            yield "", [literal]
        options = slot.split("|") if "|" in slot else slots[slot.lower()]
        yield slot.lower(), [_with_article(article, option) if article else option for option in options]
    yield "", [f"{tail} "]


def _with_article(article: str, word: str) -> str:
    return f"{article.strip()}{'n' if _TAKES_AN.match(word) else ''} {word}"


def _with_typos(strings: pa.Array, picks: np.ndarray, rng: np.random.Generator) -> pa.Array:
    """Take `picks` from `strings`, mistyping a few. Each typo is drawn afresh, so that few of them recur."""
    slips = np.flatnonzero(rng.random(len(picks), dtype=np.float32) < _TYPO_RATE)
    typos = map(_mistype, strings.take(picks[slips]).to_pylist(), rng.integers(1 << 20, size=len(slips)).tolist())
    picks[slips] = len(strings) + np.arange(len(slips))
    return pa.concat_arrays([strings, pa.array(typos, strings.type)]).take(picks)


def _mistype(string: str, chance: int) -> str:
    """Swap, drop or double a letter of the first long word."""

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        at = 1 + chance // 3 % (len(word) - 2)
        first, second = word[at], word[at + 1]
        return word[:at] + (second + first, second, first + first + second)[chance % 3] + word[at + 2 :]

    return _LONG_WORD.sub(slip, string, count=1)
