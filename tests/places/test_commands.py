import json
import shutil

import numpy as np
import pytest

import undertold
from analysis.errors import InputError
from analysis.places.covid_study import GROUPS

PAPER = ["--outcome", "d_r_log_usaf", "--exposure", "seg_reldiv_all", "--fixed-effects", "state_ab"]
PAPER += ["--weights", "dem_totpop", "--cluster", "state_ab"]
MODEL = ["--outcome", "y", "--exposure", "d", "--controls", "x0,x1,x2,x3"]


@pytest.fixture
def rows(cli):
    def rows(*arguments):
        result = cli(*arguments, "--format", "json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return rows


@pytest.fixture
def table(confounded, tmp_path):
    confounded.assign(label="text").to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_segregation(rows, tmp_path):
    (tmp_path / "t.csv").write_text("geoid,white,black\n1001020100,30,10\n1001020200,10,30\n2013000100,5,5\n")
    autauga, aleutians = rows("segregation", tmp_path / "t.csv")
    assert (autauga["fips"], autauga["relative_diversity"], autauga["dissimilarity"]) == ("01001", 0.25, 0.5)
    assert (aleutians["fips"], aleutians["theil_h"]) == ("02013", None)


def test_lasso_on_the_papers_file(rows, public_data):
    file, also = public_data / "as-saved" / "merged-for-analysis.dta", "--also-select-on"
    models = rows("lasso", file, *PAPER, "--controls", ",".join(GROUPS), also, "c_r_log_usaf", also, "seg_theil_all")
    assert [model["model"] for model in models] == ["unadjusted", "fixed_effects", "double_lasso", "all_controls"]
    assert (round(models[0]["estimate"], 4), round(models[0]["se"], 4), models[0]["n"]) == (0.3597, 0.0477, 2174)
    assert 0.07 <= models[2]["estimate"] <= 0.095
    assert 14 <= len(models[2]["controls"]) <= 21


def test_sensitivity_on_the_papers_file(rows, public_data, expected):
    given = ["--controls", ",".join(expected["paper18"]["controls"]), "--penalty", "none", "--benchmark", "dem_white"]
    bounds = rows("sensitivity", public_data / "counties" / "paper_counties.csv.gz", *PAPER, *given)
    reference = expected["sensemakr"]["deaths"]
    once = reference["weights_applied_to_benchmarks"][0]
    assert [row["multiple"] for row in bounds] == [1, 2, 3]
    assert [bounds[0][name] for name in ("r2_exposure", "r2_outcome", "adjusted_estimate", "robustness_value")] == (
        pytest.approx([once["r2dz.x"], once["r2yz.dx"], once["adjusted_estimate"], reference["stats"]["rv_q"]])
    )


def test_counts_from_a_wonder_export_need_no_other_file(cli, public_data):
    model = ["--outcome", "deaths", "--population", "population", "--exposure", "relative_diversity"]
    result = cli("lasso", public_data / "as-saved" / "wonder_homicide_raw.txt", *model, "--fixed-effects", "state")
    assert "more per 100,000" in result.stderr
    assert "975 rows with no value" in result.stderr


def test_the_api_takes_a_frame_and_agrees_with_the_command(rows, confounded, table):
    result = undertold.lasso(confounded, outcome="y", exposure="d", controls=["x0", "x1", "x2", "x3"])
    raw = rows("lasso", table, *MODEL, "--raw-exposure")
    assert result.table.estimate.tolist() == pytest.approx([row["estimate"] * confounded.d.std() for row in raw])


def test_a_group_typed_two_ways_is_one_group(confounded):
    names = "state " + confounded.group.astype(str)
    tables = (
        confounded.assign(group=labels) for labels in (names, names.mask(names.index < 90, names.str.upper() + "."))
    )
    clean, typed = (
        undertold.lasso(one, outcome="y", exposure="d", fixed_effects="group", cluster="group") for one in tables
    )
    assert typed.table.se.tolist() == pytest.approx(clean.table.se.tolist())


def test_state_totals_are_not_taken_for_counties(confounded, census):
    table = confounded.assign(fips=np.unique(census.county)[:400])
    table.loc[0, "fips"] = 1000
    result = undertold.lasso(table, outcome="y", exposure="d")
    assert (result.table.n[0], result.notes) == (399, ("Set aside 1 row: a state or national total.",))


def test_options_on_a_file_are_read_as_in_a_study(rows, table):
    models = rows("lasso", table, *MODEL, "--without", "X1", "--weights", "none", "--cluster", "none")
    assert models[-1]["controls"] == ["x0", "x2", "x3"]


def test_a_census_index_works_as_any_column(confounded, census):
    table = confounded.assign(fips=np.unique(census.county)[:400])
    result = undertold.lasso(table, outcome="y", exposure="theil_h", keep="Black isolation", fixed_effects="State")
    assert result.table.controls.iat[-1] == ["black_isolation"]
    assert "more segregated" in result.finding


def test_a_count_needs_a_population_that_can_hold_it(confounded):
    table = confounded.assign(deaths=np.arange(400) % 7, people=1_000, rate=confounded.w)
    for outcome, population, cause in (("people", "deaths", "swapped"), ("rate", "people", "a rate already")):
        with pytest.raises(InputError, match=cause):
            undertold.lasso(table, outcome=outcome, population=population, exposure="d")
    table.loc[0, "deaths"] = 1_001
    result = undertold.lasso(table, outcome="deaths", population="people", exposure="d")
    assert result.table.n[0] == 399
    assert "counts are zero" in result.notes[-1]
    common = undertold.lasso(table.assign(deaths=table.deaths + 1), outcome="deaths", population="people", exposure="d")
    assert "counts are zero" not in " ".join(common.notes)


def test_one_rate_everywhere_gives_a_finding_only_as_often_as_chance():
    counties = undertold.segregation().table.dropna(subset="relative_diversity").iloc[::3]
    people, random = counties.population.to_numpy(float), np.random.default_rng(0)
    model = {"outcome": "deaths", "population": "population", "exposure": "relative_diversity", "weights": "population"}
    table = counties[["population", "relative_diversity"]]
    results = [undertold.lasso(table.assign(deaths=random.poisson(people * 30 / 100_000)), **model) for _ in range(60)]
    assert sum(result.table.p[0] < 0.05 for result in results) <= 8
    assert abs(np.mean([result.table.estimate[0] for result in results])) < 0.002
    assert "counts are zero" not in " ".join(results[0].notes)


def test_an_impossible_multiple_has_no_numbers_and_says_why(cli, table):
    result = cli("sensitivity", table, *MODEL, "--benchmark", "x1", "--format", "json")
    assert [row["adjusted_estimate"] is None for row in json.loads(result.stdout)] == [False, False, True]
    assert "No confounder can be more than 2." in result.stderr


def test_a_benchmark_that_no_lasso_picked_joins_the_model(cli, table):
    assert "added to the model" in cli("sensitivity", table, *MODEL, "--benchmark", "x3").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lasso", "--outcome", "y"], "exposure"),
        (["lasso", *MODEL, "--keep", "nope"], "no column 'nope'"),
        (["lasso", *MODEL, "--without", "nope"], "no column 'nope'"),
        (["lasso", *MODEL, "--keep", "label"], "does not hold numbers"),
        (["lasso", *MODEL, "--cluster", "label"], "one cluster"),
        (["lasso", *MODEL, "--weights", "x4"], "below zero"),
        (["sensitivity", *MODEL, "--benchmark", "x7"], "one of the controls"),
        (["sensitivity", *MODEL, "--benchmark", "x0", "--multiple", "50"], "No confounder can be"),
        (["sensitivity", *MODEL, "--multiple", "0"], "above zero"),
        (["segregation"], "tract codes"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, table, arguments, cause):
    result = cli(arguments[0], table, *arguments[1:])
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_tables_are_added_replaced_and_removed(rows, small_counts, tmp_path):
    study, tracts = tmp_path / "study", tmp_path / "tracts.csv"
    tracts.write_text("geoid,white,black\n1001020100,30,10\n1001020200,10,30\n")
    rows("add-places", study, "--counties", small_counts, "--copy")
    small_counts.write_text("FIPS,Deaths,Population\n01001,50,100000\n")
    listed = rows("add-places", study, "--counties", small_counts, "--tracts", tracts, "--copy")
    assert [(row["table"], row["counties"]) for row in listed] == [("tracts.csv", 1), ("overdose", 1)]
    assert sorted(path.name for path in study.glob("county-data/*/*")) == ["overdose.csv", "tracts.csv"]

    moved = shutil.move(study, tmp_path / "moved")
    assert [row["table"] for row in rows("add-places", moved, "--remove", "tracts.csv")] == ["2010 Census", "overdose"]


def test_a_study_of_places_alone_is_rebuilt_from_its_settings(cli, tmp_path):
    (tmp_path / "t.csv").write_text("res_co,od_total,adults,clinics\n1001,30,60000,2\n")
    undertold.add_places(
        study := tmp_path / "study", counties=tmp_path / "t.csv", county="res_co", counts={"od_total": "adults"}
    )
    assert undertold.county_values(study).table.value[0] == 50
    assert undertold.county_values(study, measure="clinics").table.status[0] == "withheld"
    settings = study / "study.toml"
    settings.write_text(
        settings.read_text().replace('county = "res_co"', 'county = "res_co"\nnot_counts = ["clinics"]')
    )
    assert cli("build", study).returncode == 0
    assert undertold.county_values(study, measure="clinics").table.value[0] == 2


def test_a_table_that_cannot_be_read_changes_nothing(cli, table, tmp_path):
    assert cli("add-places", tmp_path / "study", "--counties", table, "--copy").returncode == 2
    assert not (tmp_path / "study").exists()
