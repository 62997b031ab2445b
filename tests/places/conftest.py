import json

import numpy as np
import pandas as pd
import pytest

from analysis.intake.tables import read_table
from analysis.places.covid_study import GROUPS
from analysis.places.sample import Specification
from analysis.places.tracts import census_2010


@pytest.fixture(scope="session")
def expected(public_data):
    return json.loads((public_data / "counties" / "expected.json").read_text())


@pytest.fixture(scope="session")
def paper(public_data):
    return pd.read_csv(public_data / "counties" / "paper_counties.csv.gz")


@pytest.fixture(scope="session")
def paper_model():
    return Specification(
        outcome="d_r_log_usaf",
        exposure="seg_reldiv_all",
        controls=tuple(GROUPS),
        fixed_effects="state_ab",
        weights="dem_totpop",
        cluster="state_ab",
    )


@pytest.fixture(scope="session")
def census():
    return census_2010()


@pytest.fixture
def saved(tmp_path):
    """Write lines to a file and read them back as the product does."""

    def save(*lines):
        (tmp_path / "table.csv").write_text("\n".join(lines) + "\n")
        return read_table(tmp_path / "table.csv")

    return save


@pytest.fixture
def confounded():
    """400 rows in 25 groups, where `x0` and `x1` drive both `d` and `y`, and `d` has an effect of 0.5."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 8)), columns=[f"x{i}" for i in range(8)])
    table["group"] = np.arange(400) % 25
    table["w"] = random.uniform(1, 9, 400)
    table["d"] = table.x0 + 0.7 * table.x1 + random.normal(size=400)
    table["y"] = 0.5 * table.d + table.x0 - table.x2 + table.group / 10 + random.normal(size=400)
    return table
