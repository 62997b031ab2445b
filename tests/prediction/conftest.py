import pytest

from analysis.demo.labelled import generate_interviews


@pytest.fixture(scope="session")
def interviews():
    """Copy it before changing it."""
    return generate_interviews(people=260, seed=1).rename(columns={"referred": "label"})


@pytest.fixture
def saved(tmp_path):
    def save(table, name="texts.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
