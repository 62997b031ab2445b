import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from analysis.errors import InputError
from analysis.intake.tables import read_table
from analysis.places.geography import RECODED, counties
from analysis.places.segregation import INDICES, Tracts, measure_segregation
from analysis.places.tracts import read_tracts


def one_county(counts):
    counts = np.array(counts).T
    return measure_segregation(Tracts(np.full(counts.shape[1], 1001), counts)).iloc[0]


def test_shipped_counts_are_the_census(census):
    indices = measure_segregation(census)
    assert census.counts.shape == (5, 73_057)
    assert census.counts.sum() == 308_745_538
    assert list(indices.index) == list(counties().index)
    assert indices.loc["17031", ["relative_diversity", "theil_h"]].tolist() == pytest.approx(
        [0.434506, 0.413498], abs=1e-6
    )


@pytest.mark.parametrize("source", ["shipped", "file"])
def test_indices_match_pysal(public_data, census, source):
    folder = public_data / "counties"
    tracts = census if source == "shipped" else read_tracts(read_table(folder / "tracts_2010.csv.gz"))
    reference = pd.read_csv(folder / "segregation_2010.csv.gz", dtype={"fips": str}, index_col="fips")
    reference = reference.drop(["51019", "51515"]).rename(RECODED)
    ours = measure_segregation(tracts).loc[reference.index]
    several, columns = reference.populated_tracts > 1, ["relative_diversity", "theil_h"]
    assert ours.population.tolist() == reference.population.tolist()
    np.testing.assert_allclose(ours.loc[several, columns], reference.loc[several, columns], atol=1e-6, rtol=0)
    assert ours.loc[~several, list(INDICES)].isna().all(axis=None)


def test_two_group_and_contact_indices_match_pysal(expected, census):
    theirs = {
        "dissimilarity": "multi_dissimilarity",
        "black_white_relative_diversity": "bw_relative_diversity",
        "hispanic_white_relative_diversity": "hw_relative_diversity",
        "black_white_dissimilarity": "bw_dissimilarity",
        "black_white_theil_h": "bw_theil_h",
        "black_isolation": "black_isolation",
        "black_white_exposure": "black_exposure_to_white_by_formula",
    }
    ours = measure_segregation(census)
    for fips, reference in expected["segregation"].items():
        assert ours.loc[fips, list(theirs)].tolist() == pytest.approx([reference[n] for n in theirs.values()], abs=1e-9)


def test_the_extremes():
    columns = ["relative_diversity", "theil_h", "dissimilarity"]
    assert one_county([[10, 0, 0, 0, 0], [0, 30, 0, 0, 0]])[columns].tolist() == pytest.approx([1, 1, 1])
    assert one_county([[10, 5, 0, 1, 0], [20, 10, 0, 2, 0]])[columns].tolist() == pytest.approx([0, 0, 0], abs=1e-12)
    assert one_county([[10, 5, 0, 1, 0], [0, 0, 0, 0, 0]])[columns].isna().all()
    assert one_county([[10, 0, 0, 0, 0], [20, 0, 0, 0, 0]])[columns].isna().all()


@given(arrays(int, (6, 5), elements=st.integers(0, 500)))
def test_splitting_every_tract_evenly_changes_no_index(counts):
    counts[:2, :2] += 1
    whole, halves = one_county(counts), one_county(np.vstack([counts, counts[::-1]]) / 2)
    np.testing.assert_allclose(whole[list(INDICES)], halves[list(INDICES)], atol=1e-9)


COUNTS = [[60, 0], [20, 70], [7, 5], [10, 20], [3, 5]]
ACS = "B03002_001E,B03002_001M,B03002_002E,B03002_003E,B03002_004E,B03002_006E,B03002_007E,B03002_012E,B03002_013E"
NOT_HISPANIC = "Estimate!!Total:!!Not Hispanic or Latino:!!"


@pytest.mark.parametrize(
    "lines",
    [
        ["geoid,white,black,asian,hispanic,other", "1001020100,60,20,7,10,3", "1001020200.0,0,70,5,20,5"],
        ["GISJOIN,Total,NH White,Non-Hispanic Black,API,Latino,% white", "G0100010020100,100,60,20,7,10,60",
         "G0100010020200,100,0,70,5,20,0"],
        [f"GEO_ID,NAME,{ACS}", "Geography,Name,a,b,c,d,e,f,g,h,i", "0500000US01001,All,200,9,170,60,90,11,1,30,2",
         "1400000US01001020100,One,100,9,90,60,20,6,1,10,1", "1400000US01001020200,Two,100,9,80,0,70,5,0,20,1"],
        [f"{ACS},state,county,tract", "100,9,90,60,20,6,1,10,1,01,001,020100", "100,9,80,0,70,5,0,20,1,1,1,20200"],
        [f"Geography,Estimate!!Total:,Margin of Error!!Total:,{NOT_HISPANIC}White alone,{NOT_HISPANIC}Black or African "
         f"American alone,{NOT_HISPANIC}Asian alone,{NOT_HISPANIC}Native Hawaiian and Other Pacific Islander alone,"
         "Estimate!!Total:!!Hispanic or Latino:,Estimate!!Total:!!Hispanic or Latino:!!White alone",
         "1400000US01001020100,100,9,60,20,6,1,10,4", "1400000US01001020200,100,9,0,70,5,0,20,4"],
        ["GEOID20,P2_001N,P2_002N,P2_005N,P2_006N,P2_008N", "01001020100,100,10,60,20,7", "01001020200,100,20,0,70,5"],
    ],
)  # fmt: skip
def test_tract_tables_as_people_bring_them(saved, lines):
    tracts = read_tracts(saved(*lines))
    assert tracts.county.tolist() == [1001, 1001]
    assert tracts.counts.tolist() == COUNTS


def test_groups_can_be_named(saved):
    table = saved("tract,a,b,c", "01001020100,1,2,3", "01001020200,4,5,6")
    assert read_tracts(table, groups={"white": "a", "other": "b+c"}).counts[[0, 4]].tolist() == [[1, 4], [5, 11]]


def test_rows_that_are_left_out_are_counted(saved):
    rows = ["46113940500,1,2", "46113940500,1,2", "46113940800,-666666666,2", "46113940900,5,1", "46113,7,5"]
    tracts = read_tracts(saved("geoid,white,black", *rows))
    assert tracts.county.tolist() == [46102, 46102]
    assert sum(note.startswith("Set aside 1 row") for note in tracts.notes) == 3
    assert "46113 into 46102" in tracts.notes[-1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["geoid,total,white,hispanic", "01001020100,10,8,5"], "overlap"),
        (["geoid,white,black", "01001020100,0.4,0.6", "01001020200,0.5,0.5"], "shares"),
        (["geoid,white,black", "01001020100,4,6", "01001020100,5,5"], "repeat a tract"),
        (["geoid,white,black", "1.00102E+09,4,6"], "scientific notation"),
        (["geoid,white,black", "10010201001,4,6", "170310101001,4,6"], "tract codes"),
        (["geoid,white_2010,white_2020,black", "01001020100,4,6,1"], "could be the white count"),
        (["geoid,income", "01001020100,4"], "two groups"),
    ],
)
def test_tract_tables_that_would_mislead_are_refused(saved, lines, cause):
    with pytest.raises(InputError, match=cause):
        read_tracts(saved(*lines))
