import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from analysis.text.cells import find_column, to_fips, to_numbers, to_years

NAN = np.nan


def cells(*values, decimal=""):
    series = pd.Series(values, dtype="str", name="deaths")
    series.attrs["decimal"] = decimal
    return series


def test_a_column_is_found_whatever_its_case_and_punctuation():
    assert find_column(["id", "Injury FIPS"], "injury_fips") == "Injury FIPS"
    assert find_column(["Age", "AGE"], "AGE") == "AGE"
    with pytest.raises(InputError, match="More than one"):
        find_column(["Age", "AGE"], "age")
    with pytest.raises(InputError, match="nearest names: 'manner'"):
        find_column(["manner", "sex"], "maner")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (cells("1,5", "2", "1.234,5"), [1.5, 2, 1234.5]),
        (cells("1,234", "12", None), [1234, 12, NAN]),
        (cells("1.234.567", "1.200"), [1234567, 1200]),
        (cells("1\u202f234", "1 234 567", "1'234"), [1234, 1234567, 1234]),
        (cells("1.234", "2.345"), [1.234, 2.345]),
        (cells("1,234", "2,345", decimal=","), [1.234, 2.345]),
        (cells("1.234", "2.345", decimal=","), [1234, 2345]),
        (cells("40 Years", "1 year", "3"), [40, 1, 3]),
        (cells("12.5%", "$3", "(4)", "−5", "6-", "１２", "1E-3"), [12.5, 3, -4, -5, -6, 12, 0.001]),
        (cells("4.2 (Unreliable)", "Suppressed", "1-9", "<10", "inf", "1,2,3"), [4.2, NAN, NAN, NAN, NAN, NAN]),
        (cells("TRUE", "no"), [1, 0]),
        (cells(None, None), [NAN, NAN]),
        (pd.Series([1, None], dtype="Int64"), [1, NAN]),
    ],
)
def test_numbers_as_people_type_them(typed, expected):
    np.testing.assert_array_equal(to_numbers(typed), expected)


@pytest.mark.parametrize(
    "typed",
    [
        cells("1.912", "217", "14"),
        cells("1.912", "217", "14", decimal="."),
        cells("1,234", "2,345", decimal="?"),
        cells("1,5", "1.5"),
        cells("40 years", "6 months"),
        cells("5k", "700"),
    ],
)
def test_ambiguous_numbers_are_refused(typed):
    with pytest.raises(InputError, match="'deaths'"):
        to_numbers(typed)


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_any_amount_survives_any_convention(cents, marks):
    typed = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert to_numbers(cells(*typed)).tolist() == [amount / 100 for amount in cents]


def test_years_from_dates_in_any_order():
    typed = "2019|2019.0|2,019|3/4/2019 11:00 PM|2019-03-04T10:00+0200|04MAR2019|4-Mar-19|3/4/19|20190304|43528"
    assert to_years(cells(*typed.split("|"))).tolist() == [2019] * 10
    assert to_years(cells("9999", "Unknown", None)).isna().all()
    assert to_years(pd.Series(pd.to_datetime(["2019-03-04"]))).tolist() == [2019]


def test_fips_regain_their_zero():
    assert set(to_fips(cells("1001", "1001.0", "01001", "1,001", '="01001"', "0500000US01001"))) == {"01001"}
    assert to_fips(pd.Series([1001020100.0]), width=11).tolist() == ["01001020100"]
    assert to_fips(cells("1", "Cook", "170310", None)).isna().all()
    with pytest.raises(InputError, match="scientific notation"):
        to_fips(cells("1.00102E+09"), width=11)
