"""What each column of a file of records is for, proposed from its name and its first rows."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..text.cells import find_column, plain_name, quoted_names
from . import nvdrs
from .choices import ROLES
from .formats import as_text

# Patterns over folded names, best first.
_ROLE_NAMES = {
    "manner": "manner abstractordeathmannerc deathmannerabstractor mannerofdeath deathmanner mannerdeath mod nashu",
    "sex": "sex (victim|decedent)sex sex(victim|c) gender",
    "age": "age age(in)?(years|yrs)c? ageatdeath (victim|decedent)age age(group|band|category|range)",
    "race": "race race(and)?ethnicityc? raceeth (victim|decedent)race racegroup",
    "year": "year incidentyear (death|data|event)year yearofdeath dateofdeath deathdate dod "
    "(incident|event|injury)date dateof(incident|injury) date recvdate",
    "site": "site siteid sitename state statename jurisdiction",
    "county": "county injuryfips (county)?fips(code)? deathfips residencefips county(name|code) "
    "injurycounty deathcounty residencecounty countyof(injury|death|residence)",
    "orientation": "orientation sexualorientation",
    "transgender": "transgender",
}
_ID_NAMES = "id (record|case|death|decedent|report|vaers|unique)(id|number|no|num)"
_TEXT_NAME = re.compile(r".*(narrative|text$).*|cod|(primary|immediate)?cause(ofdeath)?|description(ofinjury)?|summary")
_IDENTIFYING = {
    "names people": r"^((first|last|middle|full|given|family|maiden|nick|victim|decedent|patient|inmate|s) ?)?"
    r"names?$|\b(first|last|middle|full|maiden|victim|decedent|patient|kin) ?name|\b([flm]|sur)name\b|"
    r"\bname (of (the )?(decedent|deceased|victim)|first|last)\b|^(decedent|deceased)$|\binitials?\b",
    "holds addresses or exact places": r"address|\b(addr|street|lat|latitude|lon|lng|longitude|geo|coordinates)\b|"
    r"census ?(tract|block)|tract ?fips|^tract$",
    "holds ZIP codes": r"zip( ?code)?\d?\b|\bpost(al)? ?code",
    "holds exact dates": r"\b(dob|dod|birthday)\b|birth ?date|\bdate ?of|\bdate$",
    "holds personal numbers or contacts": r"\b(ssn|mrn|(tele)?phone|e ?mail)( number| no)?$|social security n|"
    r"(certificate|medical record) (number|no)\b",
}
_DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -]?[A-Za-z]{3,9}[ -]?\d{4}|\w+ \d\d?, \d{4})"
_WORDS_IN_PROSE = 8


def propose_roles(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Fill the roles that were not chosen from the columns' names. A role chosen to be empty stays so."""
    chosen = {role.strip().lower(): column and find_column(names, column) for role, column in chosen.items()}
    if strange := [role for role in chosen if role not in ROLES]:
        raise InputError(f"There is no role {strange[0]!r}. The roles: {', '.join(ROLES)}.")
    free = [name for name in names if name not in chosen.values()]
    proposed = {role: column for role in ROLES if (column := _first(free, _ROLE_NAMES[role].split()))}
    return {role: column for role in ROLES if (column := chosen.get(role, proposed.get(role))) is not None}


def propose_id(names: Sequence[str]) -> tuple[str, ...]:
    """Propose the NVDRS key, or a column called something like "id"; nothing if there is neither."""
    key = _each(names, nvdrs.KEY)
    if _each(names, ("personid",)) and len(key) > 1:
        return key
    column = _first(names, _ID_NAMES.split())
    return (column,) if column else ()


def propose_text(head: pa.Table) -> tuple[str, ...]:
    """Propose the narrative columns: by name where that is clear, or else the one column of prose."""
    names = head.column_names
    if named := _each(names, nvdrs.NARRATIVES) or _each(names, ("text",)):
        return named
    words = {name: _mean_words(head[name]) for name in names if not identifies(name, head[name])}
    named = tuple(name for name in words if _TEXT_NAME.fullmatch(plain_name(name)) and words[name] > 1)
    if named:
        return tuple(name for name in named if "narrative" in plain_name(name)) or named
    prose = [name for name in words if words[name] >= _WORDS_IN_PROSE]
    if len(prose) == 1:
        return tuple(prose)
    if prose:
        raise InputError(f"Several columns could be the narrative: {quoted_names(prose)}. Choose one or more (--text).")
    raise InputError("No column looks like a narrative. Choose the one that holds the text (--text).")


def identifies(name: str, head: pa.ChunkedArray) -> str:
    """Say how a column could identify a person, judging by its name and first cells; empty if it couldn't."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()
    for reason, pattern in _IDENTIFYING.items():
        if re.search(pattern, words):
            return reason
    if pa.types.is_integer(head.type) or pa.types.is_floating(head.type):
        return ""
    dates = pc.mean(pc.match_substring_regex(as_text(head), _DATE + r"([ T][\d:.+ APMZ-]*)?$")).as_py()
    return "holds exact dates" if (dates or 0) > 0.5 else ""


def describe_left_out(reasons: Mapping[str, str]) -> list[str]:
    """Say which columns are left out, in a sentence for each reason; those that identify people come first."""
    sentences = []
    for reason in sorted(dict.fromkeys(reasons.values()), key=lambda reason: reason not in _IDENTIFYING):
        columns = [column for column in reasons if reasons[column] == reason]
        more = f" and {len(columns) - 12} more" if len(columns) > 12 else ""
        sentences.append(f"Left out, as {'each' if columns[1:] else 'it'} {reason}: {', '.join(columns[:12])}{more}.")
    return sentences


def _first(names: Sequence[str], patterns: Iterable[str]) -> str | None:
    folded = [(name, plain_name(name)) for name in names]
    return next((name for pattern in patterns for name, key in folded if re.fullmatch(pattern, key)), None)


def _each(names: Sequence[str], patterns: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for pattern in patterns if (name := _first(names, [pattern])))


def _mean_words(cells: pa.ChunkedArray) -> float:
    """Average the words of the distinct cells; a column of a few long labels counts as having none."""
    filled = as_text(cells).drop_null()
    distinct = pc.unique(filled)
    if not len(distinct) or len(distinct) < min(20, len(filled) / 2):
        return 0
    return pc.mean(pc.count_substring(distinct, " ")).as_py() + 1
