from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from analysis.errors import InputError
from analysis.intake.tables import read_table
from analysis.places import marks
from analysis.places.choices import CountyFile
from analysis.places.county_table import tidy_counties
from analysis.places.double_selection import double_lasso
from analysis.places.geography import find_counties
from analysis.places.joined import assemble
from analysis.places.outcomes import adjust_for_age, log_rate, standard_bands
from analysis.places.question import Question, pose
from analysis.places.sample import draw_sample


@pytest.fixture
def join(census, saved):
    def join(*lines, **choices):
        return assemble(census, [(CountyFile(file=Path("deaths.csv"), **choices), saved(*lines))])

    return join


def noted(table, words):
    return any(words in note for note in table.notes)


@pytest.mark.parametrize(
    "lines",
    [
        ["FIPS,x", "1001.0,1.5", "17031,2.5"],
        ["GEO_ID,NAME,x", "0500000US01001,a,1.5", "0500000US17031,b,2.5"],
        ["State FIPS Code,County FIPS Code,x", "1,1,1.5", "17,031,2.5"],
        ["County,x", '"Autauga County, AL",1.5', '"COOK, Illinois",2.5'],
        ["State,County,x", "Alabama,Autauga,1.5", "IL,Cook County,2.5"],
        ["State FIPS Code,5-digit FIPS Code,Name,x", "statecode,fipscode,county,x", "01,01000,Alabama,9",
         "01,01001,Autauga,1.5", "17,17031,Cook,2.5"],
    ],
)  # fmt: skip
def test_the_ways_of_naming_a_county(saved, lines):
    assert tidy_counties(saved(*lines)).values.to_dict() == {"x": {"01001": 1.5, "17031": 2.5}}


def test_a_name_is_matched_only_where_it_is_clear():
    names = ["Cook", "DuPage", "La Salle", "Saint Clair", "Baltimore, MD", "Baltimore city, MD", "Dona Ana, NM"]
    assert find_counties(pd.Series(names)).fillna("").tolist() == [
        "17031",
        "17043",
        "17099",
        "17163",
        "",
        "24510",
        "35013",
    ]
    assert find_counties(pd.Series(["Washington"])).isna().all()


def test_every_row_that_is_not_a_county_is_counted(saved):
    table = tidy_counties(
        saved(
            "fips,county,deaths",
            *(f"0900{i},a,1{i}" for i in (1, 3, 5, 7, 9)),
            "09001,a,11", "09110,Capitol,40", "09000,Connecticut,99", "0,Statewide Unallocated,3", "90009,Unassigned,4",
            ",New York City,500", "72001,Adjuntas,12",
        )
    )  # fmt: skip
    assert list(table.values.index) == ["09001", "09003", "09005", "09007", "09009", "72001"]
    assert sum(int(note.split()[2]) for note in table.notes if note.startswith("Set aside")) == 6
    assert all(noted(table, words) for words in ("planning regions", "New York City", "72001", "unallocated"))


def test_planning_regions_alone_are_kept_and_reported(join):
    places = join("fips,x", "09110,1.5", "09120,2.5", "01001,3.5")
    assert places.values.x.count() == 3
    assert noted(places.reports[1], "Not in the tract counts: 2 counties (09110, 09120)")


def test_recoded_counties_add_their_counts_and_average_the_rest(saved):
    rows = ["51019,30,3000,10.0", "51515,20,1000,30.5", "46113,12,500,7.5", "02270,,,", "02158,15,800,1.5"]
    table = tidy_counties(saved("fips,deaths,population,poverty", *rows))
    assert table.values.T.to_dict("list") == {
        "02158": [15, 800, 1.5],
        "46102": [12, 500, 7.5],
        "51019": [50, 4000, 15.125],
    }


def test_a_merged_part_with_no_count_does_not_lower_the_rate(saved):
    table = tidy_counties(saved("fips,deaths,population", "51019,30,3000", "51515,Suppressed,1000"))
    assert table.values.loc["51019"].tolist() == [30, 3000]
    assert noted(table, "Set aside 51515")


def test_five_kinds_of_cell_stay_apart(saved):
    cells = ["Suppressed", "Unreliable", "1-9", "0", "", "-999", "4.5 (Unreliable)"]
    table = tidy_counties(saved("fips,x,y", *(f"{1001 + 2 * i},{cell},1" for i, cell in enumerate(cells))))
    np.testing.assert_equal(table.values.x.to_numpy(), [np.nan, np.nan, np.nan, 0, np.nan, np.nan, 4.5])
    assert table.marks.x.tolist() == [marks.SUPPRESSED, marks.UNSTABLE, marks.SMALL, 0, 0, 0, marks.UNSTABLE]


def test_the_cdc_injury_file_is_widened(join):
    places = join(
        "GEOID,NAME,ST_GEOID,ST_NAME,Intent,Period,Count,Rate,Data_As_Of",
        "01001,Autauga County,01,Alabama,All_Homicide,2023,1-9,4.1,07/09/2025",
        "01001,Autauga County,01,Alabama,All_Suicide,2023,14,23.3,07/09/2025",
        "01003,Baldwin County,01,Alabama,All_Homicide,2023,12,4.8,07/09/2025",
        "01003,Baldwin County,01,Alabama,All_Suicide,2023,51,-999,07/09/2025",
    )
    rate = places.measures["Rate (All_Homicide)"]
    assert (rate.kind, rate.counts) == ("rate", ("Count (All_Homicide)",))
    assert places.smallest_count(rate)[:2].tolist() == [1, 12]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["fips,deaths", "01001,12", "01001,15"], "repeat a county"),
        (["zip,deaths", "60601,12"], "which county"),
        (["fips,label", "01001,high"], "no column of numbers"),
    ],
)
def test_a_table_that_cannot_be_joined_says_why(join, lines, cause):
    with pytest.raises(InputError, match=f"deaths.csv: .*{cause}"):
        join(*lines)


def test_county_health_rankings_is_read_by_its_labels(join):
    places = join(
        "State FIPS Code,5-digit FIPS Code,Name,Homicides raw value,Homicides numerator,Homicides denominator,"
        "Homicides CI low,Adult Obesity raw value,Residential Segregation - Black/White raw value",
        "statecode,fipscode,county,v015_rawvalue,v015_numerator,v015_denominator,v015_cilow,v011_rawvalue,v141_rawvalue",
        "01,01000,Alabama,12.9,4500,34800000,12.5,0.41,57.3",
        "01,01001,Autauga County,2.1,8,397389,0.9,0.38,30.6",
        "01,01003,Baldwin County,3.9,61,1577463,3.1,0.37,42.2",
    )
    assert places.values.loc["01003", "Homicides per 100,000"] == pytest.approx(3.867, abs=1e-3)
    assert [places.smallest_count(places.find(f"Homicides {part}"))[0] for part in ("raw value", "CI low")] == [8, 8]
    assert pose(places, Question()).specification.controls == ("Adult Obesity raw value",)


def test_rates_and_gaps_from_counts(join):
    places = join(
        "County Code,Race,Deaths,Population",
        "01001,Black or African American,30,10000", "01001,White,40,40000", "01001,,70,50000",
        "01003,Black or African American,0,500", "01003,White,19,20000",
    )  # fmt: skip
    rate, gap = places.measures["Deaths (White) per 100,000"], places.measures["Black-White gap in deaths"]
    assert places.values.loc["01003", [rate.name, rate.log]].tolist() == pytest.approx([95, np.log(97.5)])
    np.testing.assert_allclose(places.values[gap.name][:2], [np.log(3), np.nan])
    assert gap.index == "black_white_relative_diversity"


def test_with_one_death_added_the_estimate_is_the_references(paper, paper_model, expected):
    outcome = log_rate(paper.d_usaf.to_numpy(float), paper.dem_totpop.to_numpy(float), added=1)
    model = replace(paper_model, controls=tuple(expected["paper18"]["controls"]), penalty="none")
    ours = double_lasso(draw_sample(paper.assign(d_r_log_usaf=outcome), model)).models["double_lasso"]
    assert ours.estimate == pytest.approx(expected["zero_handling"]["log_plus_one_everywhere"]["coef"], abs=1e-6)


def test_with_one_age_band_the_interval_is_poissons():
    adjusted = adjust_for_age(np.array([[12.0], [0]]), np.full((2, 1), 1e5), standard=np.ones(1))
    assert adjusted.low == pytest.approx([chi2.ppf(0.025, 24) / 2, 0])
    assert adjusted.high == pytest.approx(chi2.ppf(0.975, [26, 2]) / 2)


def test_the_standard_population_in_ten_year_bands():
    edges = [0, 1, 5, 15, 25, 35, 45, 55, 65, 75, 85, 95, np.inf]
    pools, standard = standard_bands(list(zip(edges, edges[1:], strict=False)))  # noqa: RUF007
    published = [13818, 55317, 145565, 138646, 135573, 162613, 134834, 87247, 66037, 44842, 15508]
    assert standard == pytest.approx(published, abs=1)
    assert pools[-2:] == [85, 85]


@pytest.mark.parametrize(
    "lines",
    [
        ["fips,Age Group,Deaths,Population", "01001,< 25 years,3,30000", "01001,25-64 years,40,50000",
         "01001,65+ years,90,10000", "01001,Not Stated,1,Not Applicable", "01003,< 25 years,Suppressed,9000",
         "01003,25-64 years,12,9000", "01003,65+ years,50,3000"],
        ["fips,deaths_0_24,deaths_25_64,deaths_65plus,pop_0_24,pop_25_64,pop_65plus", "01001,3,40,90,30000,50000,10000",
         "01003,Suppressed,12,50,9000,9000,3000"],
    ],
)  # fmt: skip
def test_counts_by_age_give_an_adjusted_rate_and_are_not_kept(join, lines):
    places = join(*lines)
    rate = places.measures[places.of_kind("rate")[0]]
    weights = np.array([0.353346, 0.520267, 0.126386]) / [0.3, 0.5, 0.1]
    mean, variance, heaviest = weights @ [3, 40, 90], weights**2 @ [3, 40, 90], weights.max()
    low = variance / (2 * mean) * chi2.ppf(0.025, 2 * mean**2 / variance)
    mean_up, variance_up = mean + heaviest, variance + heaviest**2
    high = variance_up / (2 * mean_up) * chi2.ppf(0.975, 2 * mean_up**2 / variance_up)
    assert places.values.loc["01001", [rate.name, *rate.interval]].tolist() == pytest.approx(
        [mean, low, high], rel=1e-5
    )
    assert places.marks.loc["01003", rate.name] == marks.SUPPRESSED
    assert [places.values.loc["01001", name] for name in places.of_kind("count")] == [133]
    assert not any("25" in name for name in places.measures)


def test_columns_that_would_give_a_small_count_away_are_tied_to_it(join):
    deaths, people = np.array([3, 7, 25, 40, 2, 90, 12, 5]), np.array([9, 11, 47, 50, 21, 333, 13, 17]) * 1013
    table = pd.DataFrame({"fips": range(1001, 1017, 2), "od": deaths, "population": people})
    table["odd_name"] = np.log(deaths / people)
    table["homicide_rate"] = (deaths[::-1] / people * 1e5).round(1)
    table["% poor"] = [11.3, 19.7, 12.9, 10.1, 15.3, 9.7, 14.9, 20.3]
    places = join(*table.to_csv(index=False).splitlines())
    revealed = {name: places.smallest_count(places.measures[name])[0] for name in table.columns[1:]}
    np.testing.assert_equal(
        revealed, {"od": 3, "population": 9117, "odd_name": 3, "homicide_rate": 5, "% poor": np.nan}
    )


def test_homicide_from_wonder_beside_the_published_controls(public_data, census, expected):
    files = [public_data / "as-saved" / name for name in ("merged-for-analysis.dta", "wonder_homicide_raw.txt")]
    places = assemble(census, [(CountyFile(file=file), read_table(file)) for file in files])
    posed = pose(places, Question())
    assert (posed.outcome.name, posed.exposure.name) == ("Deaths per 100,000", "seg_reldiv_all")
    assert len(posed.specification.controls) == 48
    assert not {"rwj_life_expec", "rwj_prem_mort"} & set(posed.specification.controls)
    ours = double_lasso(draw_sample(posed.table, posed.specification)).models["double_lasso"]
    # The reference adds nothing to the count, weights by residents and keeps the two mortality controls.
    reference = expected["other_outcomes"]["wonder_homicide"]["hdm_union_then_wls"]
    assert (ours.n, ours.estimate) == (reference["n"], pytest.approx(reference["coef"], abs=reference["se"]))


def test_a_gap_from_shares_of_deaths_and_of_people(public_data, census):
    file = public_data / "as-saved" / "nchs_race_raw_20210113.csv.gz"
    places = assemble(census, [(CountyFile(file=file), read_table(file))])
    gap = places.values.loc["02020", "Asian-White gap in COVID-19 deaths"]
    assert gap == pytest.approx(np.log(0.153 / 0.095 / (0.305 / 0.556)))
