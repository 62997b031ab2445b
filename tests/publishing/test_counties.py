"""What could be worked out from the counts that a published study keeps of restricted county tables."""

import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.places import covid_study
from analysis.places.geography import counties
from analysis.places.question import Question
from analysis.study.places import load_places
from analysis.views.places import models

ILLINOIS = counties().index[counties()["state"] == "IL"]


@pytest.fixture
def publish(tmp_path):
    """Publish tables of Illinois's counties, each given as its columns, and open the result."""

    def from_tables(**tables):
        for name, columns in tables.items():
            table = pd.DataFrame({"fips": ILLINOIS, **columns, "population": 50_000 + 100 * np.arange(len(ILLINOIS))})
            if name.endswith(".dta"):
                table.to_stata(tmp_path / name, write_index=False)
            else:
                table.to_csv(tmp_path / (name := f"{name}.csv"), index=False)
            undertold.add_places(tmp_path / "study", counties=tmp_path / name)
        undertold.publish(tmp_path / "study", tmp_path / "out")
        return undertold.open_study(tmp_path / "out")

    return from_tables


def shown(study):
    return study.part(load_places).values.loc[ILLINOIS]


def large(seed):
    return np.random.default_rng(seed).integers(40, 90, len(ILLINOIS))


def test_a_total_less_its_parts_is_never_small(publish):
    male, female, unknown = large(0), large(1), np.arange(len(ILLINOIS)) % 15
    values = shown(publish(sex={"deaths": male + female + unknown, "male_deaths": male, "female_deaths": female}))
    rest = values["deaths"] - values["male_deaths"] - values["female_deaths"]
    assert values["deaths"].notna().all()
    assert rest.count() == (~pd.Series(unknown).between(1, 9)).sum()
    assert not rest.between(1, 9).any()


def test_one_table_less_another_is_never_small(publish):
    firearm, other = large(0), np.arange(len(ILLINOIS)) % 30
    values = shown(publish(all={"suicides": firearm + other}, firearm={"firearm_suicides": firearm}))
    rest = values["suicides"] - values["firearm_suicides"]
    assert values["suicides"].notna().all()
    assert rest.count() == (~pd.Series(other).between(1, 9)).sum()
    assert not rest.between(1, 9).any()


def test_a_lone_small_countys_partner_cant_be_added_up_from_its_parts(publish):
    male, female = large(0), large(1)
    male[:3], female[:3] = (3, 60, 15), (2, 4, 15)
    values = shown(publish(sex={"deaths": male + female, "male_deaths": male, "female_deaths": female}))
    known = values["deaths"].fillna(values["male_deaths"] + values["female_deaths"])
    assert known.isna().tolist()[:4] == [True, False, True, False]


def test_a_file_is_not_public_for_sharing_the_covid_studys_name(publish):
    values = shown(publish(**{covid_study.FILE_NAME: {"deaths": np.arange(len(ILLINOIS))}}))
    assert values["deaths"].count() > 50
    assert not values["deaths"].between(1, 9).any()


def test_a_column_that_is_left_out_isnt_given_as_the_mean_of_one_county(publish):
    deaths, average = large(0).astype(float), np.random.default_rng(1).uniform(1, 2, len(ILLINOIS))
    deaths[:3], average[0] = (np.nan, 3, 4), 0.667
    published = publish(deaths={"deaths": deaths, "average": average})
    assert "average" not in shown(published)
    table = models.kept_and_dropped(published, question=Question()).table
    assert "Residents" in table["measure"].tolist()
    assert 0.667 not in table["dropped"].tolist()
