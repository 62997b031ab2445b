"""Column names as health departments write them."""

import numpy as np
import pandas as pd
import pytest

from analysis.places.county_table import tidy_counties
from analysis.places.geography import find_counties
from analysis.places.marks import SMALL, read_numbers
from analysis.places.measures import find_measures
from analysis.places.segregation import measure_segregation


@pytest.fixture(scope="module")
def illinois(census):
    people = measure_segregation(census).population.loc["17001":"17203"]
    return people, pd.Series(np.random.default_rng(0).poisson(people * 2e-4), people.index)


def measured(people, columns):
    found = find_measures(tidy_counties(pd.DataFrame(columns).reset_index()), residents=people, counts={})
    return {measure.name: measure for measure in found.measures}


@pytest.mark.parametrize("name", ["Average annual deaths", "Deaths per year", "Deaths (ICD code X60)"])
def test_a_count_is_guarded_whatever_else_its_name_says(illinois, name):
    people, deaths = illinois
    ages = 40 + np.arange(len(people)) % 9
    measures = measured(people, {name: deaths, "Mean age at death": ages, "Population": people})
    assert (measures[name].kind, measures[name].counts) == ("count", (name,))
    assert measures["Mean age at death"].kind == "value"


@pytest.mark.parametrize("name", ["Upper", "Deaths upper", "UCL", "Upper bound"])
def test_a_confidence_limit_is_tied_to_its_count(illinois, name):
    people, deaths = illinois
    limit = 1e5 * (deaths + 2 * np.sqrt(deaths) + 3) / people
    assert measured(people, {"Deaths": deaths, name: limit, "Population": people})[name].counts == ("Deaths",)


@pytest.mark.parametrize(
    ("count", "shares", "expected"),
    [
        ("Deaths 2020", {"pop2010": 0.9, "pop2020": 1}, ("pop2020",)),
        ("Deaths", {"pop2010": 0.9, "pop2020": 1}, ()),
        ("Deaths", {"pop2010": 0.9, "Population": 1}, ("Population",)),
        ("Deaths", {"Population in poverty": 0.15}, ()),
        ("Deaths", {"Population in poverty": 0.15, "Population estimate": 1}, ("Population estimate",)),
        ("Female deaths", {"Female population": 0.5}, ("Female population",)),
    ],
)
def test_a_count_is_never_set_over_the_wrong_population(illinois, count, shares, expected):
    people, deaths = illinois
    columns = {name: (people * share).round() for name, share in shares.items()}
    assert measured(people, {count: deaths, **columns})[count].populations == expected


def test_three_or_fewer_is_a_small_count():
    assert read_numbers(pd.Series(["3 or fewer", "12", "3 or fewer"]))[1].tolist() == [SMALL, 0, SMALL]


def test_a_bare_name_beside_its_city_is_the_county():
    names = pd.Series(["Baltimore", "Baltimore City", "Calvert", "Harford"])
    table = tidy_counties(pd.DataFrame({"Jurisdiction": names, "Deaths": [10, 20, 30, 40]}))
    assert table.values.Deaths[["24005", "24510"]].tolist() == [10, 20]
    assert pd.isna(find_counties(names)[0])  # Among records, it may be another spelling of the city.
