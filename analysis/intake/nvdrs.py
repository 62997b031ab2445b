"""The preset for exports of the National Violent Death Reporting System, labelled or coded.

It follows public code written by people who hold the data, not a code book, so codes that it can't vouch for
(race, orientation) stay as they are, and everything it proposes can be corrected.
"""

from collections.abc import Collection, Iterable

from ..text.cells import UNKNOWN, plain_name

NARRATIVES = ("narrativecme", "narrativele")
KEY = ("siteid", "incidentyear", "incidentid", "personid")
NOT_TICKED = "No or unknown"
"""A circumstance is a tick box: its other value doesn't say that the circumstance was absent."""

_MANNER_COLUMNS = ("abstractordeathmannerc", "deathmannerabstractor")
# By the word that gives each away in a label. "Unintentional ... self-inflicted" must be tried before suicide.
_MANNERS = {
    "Undetermined": ("undetermined", "9", "c"),
    "Unintentional": ("unintentional", "3", "4", "5", "a"),
    "Legal intervention": ("legal intervention", "6"),
    "Suicide": ("suicide", "1", "8", "s"),
    "Homicide": ("homicide", "2", "7", "h"),
    "Natural": ("natural", "n"),
    "Pending": ("pending", "p"),
    UNKNOWN: ("missing", "99"),
}
_SEXES = {"1": "Male", "m": "Male", "2": "Female", "f": "Female", "9": UNKNOWN, "u": UNKNOWN}
_WEAPONS = {
    "1": "Firearm",
    "6": "Sharp instrument",
    "7": "Blunt instrument",
    "8": "Poisoning",
    "9": "Hanging or suffocation",
    "11": "Fall",
    "13": "Drowning",
    "99": UNKNOWN,
}


def is_export(names: Iterable[str]) -> bool:
    """Recognise an export by columns that nothing else has."""
    return any(plain_name(name) in (*NARRATIVES, *_MANNER_COLUMNS) for name in names)


def propose_levels(values: Collection[str], *, role: str, column: str) -> dict[str, str]:
    """Map the codes and labels of one column to levels; values that need no change are left out."""
    lowered = {value: value.casefold() for value in values}
    if role == "manner":
        # Only the abstractor's manner is numbered this way; a death certificate's has other codes.
        coded = plain_name(column) in _MANNER_COLUMNS
        known = {key: _manner(key) for key in lowered.values() if coded or not key.isdecimal()}
    elif role == "sex":
        known = dict(_SEXES)
    elif role in ("race", "orientation"):
        known = {"9": UNKNOWN, "99": UNKNOWN}
    elif plain_name(column).startswith("weapontype"):
        known = dict(_WEAPONS)
    elif role in ("", "transgender"):
        known = dict(_tick_box(set(lowered.values()), certain=bool(role) or column.lower().endswith("_c")))
    else:
        known = {}
    return {value: level for value, key in lowered.items() if (level := known.get(key))}


def _manner(key: str) -> str | None:
    return next((level for level, (word, *codes) in _MANNERS.items() if key in codes or word in key), None)


def _tick_box(keys: set[str], *, certain: bool) -> dict[str, str]:
    unticked = {key for key in keys if key.startswith("no, no")}
    if not unticked and not (certain and keys <= {"", "0", "1", "9", "yes", "no", "true", "false", "unknown", "na"}):
        return {}
    ticked = dict.fromkeys(("1", "yes", "true"), "Yes")
    return {**ticked, **dict.fromkeys((*unticked, "0", "no", "false"), NOT_TICKED), "9": UNKNOWN}
