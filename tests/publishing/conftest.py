import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.places.geography import counties
from tests import made_up

FREQUENT_NAME, RARE_SITE, SECRET_FILE = "Quillfeather", "Vrokkenby", "morgue-export"
SMALL = {"manner": "Undetermined", "sex": "Female"}


def planted_records():
    """Made-up records with a name in three narratives, another in many, a site of four deaths and small cells."""
    table = made_up.records(2400)
    table["id"] = "case-q" + table["id"]
    table.loc[100:103, "site"] = RARE_SITE
    pills = table["text"].str.contains("pharmacy")
    table.loc[pills, "text"] = table.loc[pills, "text"].str.replace("pharmacy", f"pharmacy {FREQUENT_NAME}")
    few = table.index[(table["manner"] == SMALL["manner"]) & (table["sex"] == SMALL["sex"])]
    table.loc[few[7:], "sex"] = "Male"
    return table


def county_deaths(seed=0):
    rng, fips = np.random.default_rng(seed), counties().index[::4]
    population = rng.lognormal(10.5, 1, len(fips)).astype(int) + 500
    controls = {name: rng.normal(size=len(fips)) for name in ("income", "rain", "density")}
    return pd.DataFrame(
        {
            "fips": fips,
            "deaths": rng.poisson(population * np.exp(controls["income"] / 10) / 1500),
            "population": population,
            **controls,
        }
    )


@pytest.fixture(scope="session")
def planted(built_once):
    def make(folder):
        planted_records().to_csv(file := folder.parent / f"{SECRET_FILE}.csv", index=False)
        county_deaths().to_csv(table := folder.parent / "county-deaths.csv", index=False)
        undertold.build(folder, records=file, topics=8, quick=True)
        undertold.add_places(folder, counties=table, name="Overdose")
        undertold.define(folder, f"{FREQUENT_NAME} cases", words=[FREQUENT_NAME])
        undertold.approve(folder, topics=range(1, 8), without=[FREQUENT_NAME])
        return undertold.open_study(folder)

    return built_once("planted", make)


@pytest.fixture(scope="session")
def published(built_once, planted):
    def make(folder):
        undertold.publish(planted, folder)
        return undertold.open_study(folder)

    return built_once("planted-published", make)
