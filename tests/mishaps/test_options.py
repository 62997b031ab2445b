"""Columns whose names hold the signs that options are split at."""

import json

import pytest

import undertold
from analysis.study.published import Published

AWKWARD = ["Race, ethnicity", "BMI >= 30", "Veteran (1=yes)"]


@pytest.fixture(scope="module")
def awkward(records, tmp_path_factory):
    table = records.assign(**{f"{name} band": ["a=b", "c"] * (len(records) // 2) for name in AWKWARD})
    table.to_csv(file := tmp_path_factory.mktemp("awkward") / "deaths.csv", index=False)
    return undertold.build(file.with_name("study"), records=file, topics=8, quick=True)


@pytest.mark.parametrize("name", AWKWARD)
def test_a_filter_names_any_column(cli, awkward, name):
    asked = cli("prevalence", awkward.folder, "--by=sex", "--topic=1", f"--where={name} band=a=b", "--format=json")
    expected = undertold.prevalence(awkward, by="sex", topic=1, where={f"{name} band": "a=b"}).table
    assert [row["records"] for row in json.loads(asked.stdout)] == expected["records"].tolist()


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("reference", ["", "=c"])
def test_a_regression_names_any_column(cli, awkward, name, reference):
    asked = cli("regress", awkward.folder, f"--on={name} band{reference}", "--topic=1", "--format=json")
    assert {row["term"] for row in json.loads(asked.stdout)} == {f"{name} band"}


@pytest.mark.parametrize("where", ["sex!=Male", "sex ~= Male", "year>=2018", "year<=2018", "year>2018", "=Male"])
def test_a_comparison_is_never_taken_for_an_equals_sign(cli, awkward, where):
    refused = cli("prevalence", awkward.folder, "--by=manner", "--topic=1", f"--where={where}")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "COL=VALUE" in refused.stderr


def test_a_published_table_names_a_column_with_a_comma(cli, awkward, tmp_path):
    undertold.approve(awkward, all=True)
    assert cli("publish", awkward.folder, tmp_path / "out", "--table=sex, Race, ethnicity band").returncode == 0
    assert frozenset(["sex", "Race, ethnicity band"]) in undertold.open_study(tmp_path / "out").part(Published).tables
