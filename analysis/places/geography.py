"""The counties on the map, and the ways in which files name them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import pandas as pd

from ..assets import ASSETS
from ..text.cells import to_fips

FOLDER = ASSETS / "places"

RECODED = {
    "02063": "02261",  # Chugach and Copper River, split from Valdez-Cordova in 2019
    "02066": "02261",
    "02270": "02158",  # Wade Hampton, now Kusilvak
    "12025": "12086",  # Dade, now Miami-Dade
    "46113": "46102",  # Shannon, now Oglala Lakota
    "51515": "51019",  # Bedford city, merged into Bedford County
    "51560": "51005",  # Clifton Forge, merged into Alleghany
    "51780": "51083",  # South Boston, merged into Halifax
}
"""Codes that lie wholly inside one county of the map."""

_KIND = re.compile(r"\s+(city and borough|census area|county|co|parish|borough|municipality|city)$")


@cache
def counties() -> pd.DataFrame:
    """The 3,142 counties of 2016: `name`, `state` and `state_name`, indexed by `fips`."""
    return pd.read_csv(FOLDER / "counties.csv", dtype=str, index_col="fips", keep_default_na=False)


@cache
def state_names() -> dict[str, str]:
    """Each state's name by its postal code, in order of name."""
    return dict(sorted(zip(counties()["state"], counties()["state_name"], strict=True), key=lambda pair: pair[1]))


def states_of(fips: pd.Index) -> pd.Series:
    """The postal code of each county's state; for a territory, its two digits."""
    postal = dict(zip(counties().index.str[:2], counties()["state"], strict=True))
    return pd.Series([postal.get(code[:2], code[:2]) for code in fips], index=fips, dtype=str)


def is_planning_region(fips: pd.Series) -> pd.Series:
    """Mark Connecticut's nine planning regions, which replaced its eight counties in 2022 and cut across them."""
    return fips.str.startswith("091", na=False)


def find_counties(labels: pd.Series, *, states: pd.Series | None = None, distinct: bool = False) -> pd.Series:
    """Give the map's code for each label: a code, "Cook County, IL", or a bare name. Null where it is not clear.

    Bare names are looked up in `states`, or else in the one state that has nearly all of them. If `distinct` labels
    are different places, as in a county table, then "Baltimore" beside "Baltimore City" is the county.
    """
    labels = labels.astype("str")
    found = to_fips(labels).replace(RECODED)
    unread = found.isna() & labels.notna()
    if not unread.any():
        return found
    given = (labels if states is None else labels + ", " + states.astype("str").fillna(""))[unread]
    parts = {label: _split(label) for label in given.unique()}
    home = _home_state(name for name, state in parts.values() if not state)
    matches = {
        label: {code for code, where in _by_name().get(name, ()) if (state or home) in ("", where)}
        for label, (name, state) in parts.items()
    }
    taken = {code for options in matches.values() if distinct and len(options) == 1 for code in options}
    left = {label: options if len(options) == 1 else options - taken for label, options in matches.items()}
    codes = {label: min(options) if len(options) == 1 else None for label, options in left.items()}
    return found.mask(unread, given.map(codes)).astype("str")


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"\bsaint(e?)\b", r"st\1", " ".join(re.sub(r"[.']", "", letters).replace("-", " ").split()))


def _split(label: str) -> tuple[str, str]:
    name, comma, state = label.rpartition(",")
    if not comma:
        return _plain(label).replace(" ", ""), ""
    return _plain(name).replace(" ", ""), _postal_codes().get(_plain(state), _plain(state))


@cache
def _postal_codes() -> dict[str, str]:
    return {_plain(spelling): code for code, name in state_names().items() for spelling in (code, name)}


@cache
def _by_name() -> dict[str, list[tuple[str, str]]]:
    places = defaultdict(list)
    for code, name, state in counties()[["name", "state"]].itertuples():
        full = _plain(name)
        for spelling in {full, _KIND.sub("", full), re.sub(r" county$", " co", full)}:
            places[spelling.replace(" ", "")].append((code, state))
    return places


def _home_state(names: Iterable[str]) -> str:
    known = [{state for _, state in _by_name()[name]} for name in names if name in _by_name()]
    leaders = Counter(state for states in known for state in states).most_common(2)
    clear = leaders and leaders[0][1] >= 0.9 * len(known) and (len(leaders) == 1 or leaders[0][1] > leaders[1][1])
    return leaders[0][0] if clear else ""
