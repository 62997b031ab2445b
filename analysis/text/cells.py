"""What a table's cells mean, however they were typed: column names, numbers, years and county codes."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from ..errors import InputError

UNKNOWN = "Unknown"
"""The level of every blank or unknown value."""

# In a file without a header the "names" are a record, so nothing long enough to be one is repeated.
_LONGEST_QUOTED = 40
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_PLAIN = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_UNIT = r"\s*(?:%|\([a-z ]+\)|[a-z][a-z/. ]*)$"
_MULTIPLIER = r"k|m|bn?|(?:thousand|million|billion)s?"
# A number that can be read one way only shows which mark is the decimal one. "1,234" shows nothing.
_EITHER = r"-?[1-9]\d{0,2}[.,]\d{3}"
_WRITTEN_WITH = {
    ".": r"-?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?",
    ",": r"-?(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?|\d+,?\d*|,\d+)(?:e[-+]?\d+)?",
}


def plain_name(name: str) -> str:
    """Reduce a name to its letters and digits, so that "Injury FIPS" and "injury_fips" are the same."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(names: Iterable[str], wanted: str) -> str:
    """Return the column called `wanted`, whatever its case, spaces and punctuation."""
    names = list(names)
    if wanted in names:
        return wanted
    key = plain_name(wanted)
    found = [name for name in names if key and plain_name(name) == key]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"More than one column could be {wanted!r}: {quoted_names(found)}. Give its exact name.")
    short = {plain_name(name): name for name in names if len(name) <= _LONGEST_QUOTED}
    near = [*difflib.get_close_matches(key, short), *(other for other in short if key and key in other)]
    if near:
        nearest = list(dict.fromkeys(short[other] for other in near))
        raise InputError(f"There is no column {wanted!r}. The nearest names: {quoted_names(nearest[:5])}.")
    more = ", ..." if len(short) > 15 else ""
    raise InputError(f"There is no column {wanted!r}. The columns: {quoted_names(list(short.values())[:15])}{more}.")


def to_numbers(series: pd.Series) -> pd.Series:
    """Read cells as floats: "1,5", "1,234.5", "12%" (12), "40 Years", "(3)" (-3), "Yes" (1). Anything else is NaN.

    The whole column decides what a comma or a point means, and failing that the file (`attrs["decimal"]`).
    """
    if pd.api.types.is_numeric_dtype(series):
        numbers = series.astype("float64")
    else:
        text = _as_text(series)
        if not (text.str.fullmatch(_PLAIN) | text.isna()).all():
            text = _bare_numbers(text)
        decimal = _decimal_mark(text, series.attrs.get("decimal", ""))
        if decimal == "," or text.str.contains(",", regex=False).any():
            text = text.str.replace("," if decimal == "." else ".", "", regex=False).str.replace(",", ".", regex=False)
        numbers = text.astype("float64[pyarrow]").astype("float64")
    return numbers.where(np.isfinite(numbers))


def decimal_marks(text: pd.Series) -> set[str]:
    """Return the decimal marks that the numbers among these cells prove: none, ".", "," or both."""
    marked = text[text.str.contains("[.,]")]
    point, comma = (marked.str.fullmatch(_WRITTEN_WITH[mark]) for mark in ".,")
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def to_years(series: pd.Series) -> pd.Series:
    """Read years, or dates in any order, as nullable whole years. A spreadsheet's day count is a date too."""
    codes, values = pd.factorize(_as_text(series))
    years = pd.array([_year(value) for value in values], dtype="Int64")
    return pd.Series(years.take(codes, allow_fill=True), index=series.index, name=series.name)


def to_fips(series: pd.Series, *, width: int = 5) -> pd.Series:
    """Read 1001, 1001.0, "1,001", "01001" or "0500000US01001" as "01001"; null where a cell is not such a code.

    Only the state's leading zero can have been lost, so a shorter number is not a code.
    """
    text = _as_text(series).str.replace(r"""^\d{7}US|^=?["']|"$|[.,]0{1,2}$""", "", regex=True)
    if text.str.fullmatch(r"\d[.,]\d{1,5}[eE]\+?\d+").any():
        raise InputError(
            f"A spreadsheet has rounded the codes in column {series.name!r} to scientific notation. "
            "Export the file again with that column as text."
        )
    grouped = text.str.fullmatch(r"\d{1,3}(?:[., ]\d{3})+")
    text = text.mask(grouped, text.str.replace(r"\D", "", regex=True))
    return text.where(text.str.fullmatch(rf"[0-9]{{{width}}}|[1-9][0-9]{{{width - 2}}}")).str.zfill(width)


def _as_text(series: pd.Series) -> pd.Series:
    text = series.astype("str").str.strip()
    if (text.str.isascii() | text.isna()).all():
        return text
    # Python takes the digits of every script for digits, and Arrow only ours.
    return text.str.normalize("NFKC").str.replace(r"(?![0-9])\d", lambda digit: str(int(digit[0])), regex=True)


def _bare_numbers(text: pd.Series) -> pd.Series:
    """Take off signs of currency, units and spacing; blank whatever is then not a number."""
    text = text.str.lower().replace(_TRUTH).str.replace("^[−–]", "-", regex=True)
    text = text.str.replace(r"^(-?)[+$€£]\s*|\s*[€£]$", r"\1", regex=True)
    text = text.str.replace(r"^\(([\d.,]+)\)$", r"-\1", regex=True).str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    bare = text.str.replace(_UNIT, "", regex=True).str.replace(r"[ '’](\d{3})", r"\1", regex=True)
    bare = bare.where(bare.str.fullmatch(_WRITTEN_WITH["."]) | bare.str.fullmatch(_WRITTEN_WITH[","]))
    units = text[bare.notna()].str.replace(r"^.*\d|\(.*\)|[. ]", "", regex=True).unique()
    units = {unit for unit in units if unit}
    if len({unit[0] for unit in units}) > 1 or any(re.fullmatch(_MULTIPLIER, unit) for unit in units):
        raise InputError(f"The numbers in column {text.name!r} are not all in one unit. Write them as plain numbers.")
    return bare


def _decimal_mark(text: pd.Series, in_file: str) -> str:
    marks = decimal_marks(text)
    if len(marks) == 1:
        return marks.pop()
    either = text.str.fullmatch(_EITHER)
    if not marks and not either.any():
        return "."
    if not marks:
        used = {mark for mark in ".," if text[either].str.contains(mark, regex=False).any()}
        # Counts with thousands marks have small whole numbers among them; measurements to three places don't.
        like_counts = text.str.fullmatch(r"-?[1-9]\d{0,2}").sum() > 0.1 * text.count()
        if in_file in (".", ",") and not (like_counts and in_file in used):
            return in_file
        if used == {","} and in_file != "," and (like_counts or not in_file):
            return "."
        if used == {"."} and not like_counts and not in_file:
            return "."
    row = int(np.argmax(text.str.contains("[.,]").to_numpy())) + 1
    raise InputError(
        f"In column {text.name!r} (from row {row}) a point or comma could mark either decimals or thousands. "
        "Save the column without thousands marks, and with one kind of decimal mark."
    )


def _year(cell: str) -> int | None:
    if re.fullmatch(r"[12][., ]\d{3}", cell):
        cell = re.sub(r"\D", "", cell)
    if re.fullmatch(r"[2-5]\d{4}(\.\d+)?", cell):
        return date.fromordinal(date(1899, 12, 30).toordinal() + int(cell[:5])).year
    if re.fullmatch(r"1\d{9}(\d{3})?", cell):
        return date.fromordinal(date(1970, 1, 1).toordinal() + int(cell[:10]) // 86_400).year
    if found := re.search(r"(?<![\d:+])((?:19|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)", cell):
        return int(found[1])
    if found := re.match(r"\d\d?(?:[/.-]\d\d?[/.-]|[ -]?[A-Za-z]{3}[ -]?)(\d\d)(?!\d)", cell):
        year = 2000 + int(found[1])
        return year if year <= date.today().year else year - 100
    return None


def quoted_names(names: Iterable[str]) -> str:
    """List columns for a message."""
    return ", ".join(repr(name) if len(name) <= _LONGEST_QUOTED else "one with a long name" for name in names)
