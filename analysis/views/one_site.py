"""Which words come mostly from one site? Those tend to be the names of people and places."""

from collections.abc import Callable

import numpy as np

from ..study.narratives import Narratives

_TO_ONE = 4
"""A word is a site's own if that site has more than this many of its records for each one elsewhere."""
_ONE_IN = _TO_ONE - 1


def from_one_site(narratives: Narratives) -> Callable[[str], bool]:
    """Make a test of whether a word's records come four times in five from a site with under half of all records."""
    if not (site := narratives.factors.get("site")):
        return lambda _: False
    index, sizes = narratives.index, np.bincount(site.codes, minlength=len(site.levels))
    small = sizes < len(site.codes) / 2
    enough = int(sizes[small].max(initial=0)) // _ONE_IN + 1

    def split(records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts = np.bincount(site.codes[records], minlength=len(sizes))
        return counts[small], counts.sum() - counts[small]

    def is_local(word: str) -> bool:
        # A site's count can't exceed its size or the word's uses, so a sample of them proves most words widespread.
        sample, uses = index.some_records(word, one_in=_ONE_IN, most=enough)
        if (np.minimum(sizes[small], uses) <= _TO_ONE * split(sample)[1]).all():
            return False
        there, elsewhere = split(index.mentions([word]))
        return bool((there > _TO_ONE * elsewhere).any())

    return is_local
