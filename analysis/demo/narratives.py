"""Turn what is true of each synthetic death into its two reports."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .sentences import Slots, compile_grammar, write_texts
from .themes import Theme, read_demo_asset

_FRAME = ("routine", "cme_opening", "le_opening", "cme_closing", "le_closing")
_ROUTINE_SHARE = 0.4
_BATCH = 10_000


def write_narratives(
    themes: Sequence[Theme],
    *,
    mentions: np.ndarray,
    room: np.ndarray,
    facts: pd.DataFrame,
    wording: Mapping[str, Slots],
    rng: np.random.Generator,
) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Write the medical examiner's and the police report of each death; a report with no room is empty.

    `mentions` is deaths x themes. `room` is deaths x 2: the sentences that each report has between its opening
    and its closing. `facts` holds each death's position in the lists of `reports.toml` and of `wording`.
    """
    reports = read_demo_asset("reports")
    slots = {**reports["facts"], **wording}
    families = [(theme.sentences, theme.slots) for theme in themes]
    families += [(reports[part], {}) for part in _FRAME]
    grammar = compile_grammar(families, [slots[fact] for fact in facts])
    batches = []
    for start in range(0, len(room), _BATCH):
        rows = slice(start, start + _BATCH)
        report, family = _outline(mentions[rows], room[rows], rng)
        known = facts.iloc[rows].to_numpy().repeat(2, axis=0)
        batches.append(_vary_typing(write_texts(grammar, text=report, family=family, facts=known, rng=rng), rng))
    return pa.chunked_array(batch[::2] for batch in batches), pa.chunked_array(batch[1::2] for batch in batches)


def _outline(mentions: np.ndarray, room: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Give each sentence's report (two to a death) and family, in reading order.

    Every mention gets a sentence. The room that is left goes to more about the same themes or to routine
    matters, so a report's length is settled before its themes are, and is no consequence of them.
    """
    deaths, routine = mentions.shape
    death, theme = np.nonzero(mentions)
    carried, total = mentions.sum(axis=1), room.sum(axis=1)
    spare = np.repeat(np.arange(deaths), np.maximum(total - carried, 0))
    # Past two more sentences a theme on average, its few templates would begin to repeat.
    expands = rng.random(len(spare)) < np.minimum(1 - _ROUTINE_SHARE, 2 * carried[spare] / total[spare])
    more, filler = spare[expands], spare[~expands]
    more_theme = theme[(np.cumsum(carried) - carried)[more] + rng.integers(carried[more])]
    death = np.concatenate([death, more, filler])
    family = np.concatenate([theme, more_theme, np.full(len(filler), routine)])
    report = 2 * death + (rng.random(len(death)) * total[death] >= room[death, 0])
    place = 1 + (family + rng.integers(routine + 1, size=2 * deaths)[report]) % (routine + 1)

    written = np.flatnonzero(room.ravel())
    report = np.concatenate([report, written, written])
    family = np.concatenate([family, routine + 1 + written % 2, routine + 3 + written % 2])
    place = np.concatenate([place, np.zeros_like(written), np.full_like(written, routine + 2)])
    order = np.argsort(report * (routine + 3) + place, kind="stable")
    return report[order], family[order]


def _vary_typing(texts: pa.Array, rng: np.random.Generator) -> pa.Array:
    """Some abstractors paste from a word processor, and some leave caps lock on."""
    texts = pc.if_else(rng.random(len(texts)) < 0.3, pc.replace_substring(texts, "'", "’"), texts)
    return pc.if_else(rng.random(len(texts)) < 0.07, pc.ascii_upper(texts), texts)
