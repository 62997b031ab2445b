import json
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undertold
from analysis.coding.agreement import MEASURES, suggest_partners
from analysis.errors import InputError, NoAnswerError


def measures(ratings, **options):
    return undertold.agreement(ratings, **options).table.set_index("measure")


def noisy(records=60, coders=4, *, gaps=0.0, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, (records, 1), p=[0.6, 0.3, 0.1])
    said = np.where(rng.random((records, coders)) < 0.25, rng.integers(3, size=(records, coders)), truth)
    return pd.DataFrame(said, columns=list("ABCDEF")[:coders]).mask(rng.random(said.shape) < gaps)


@pytest.fixture(scope="module")
def expected(public_data):
    return json.loads((public_data / "statistics" / "expected.json").read_text())


@pytest.mark.parametrize(
    "name", ["fleiss1971", "krippendorff_example", "rare_code_paradox", "annomi_therapist", "annomi_client"]
)
def test_the_command_matches_r(name, expected, public_data, cli):
    run = cli("agreement", public_data / "statistics" / expected[name]["input"], "--format", "json")
    rows = {row["measure"]: row for row in json.loads(run.stdout)}
    assert tuple(rows) == MEASURES
    assert rows["percent"]["value"] == pytest.approx(expected[name]["fleiss"]["pa"], abs=1e-9)
    for ours, theirs in zip(MEASURES[2:], ("fleiss", "krippendorff_nominal", "gwet_ac1"), strict=True):
        row, reference = rows[ours], expected[name][theirs]
        found = (row["value"], row["observed"], row["chance"])
        assert found == pytest.approx((reference["value"], reference["pa"], reference["pe"]), abs=1e-9)
        assert row["se"] == pytest.approx(reference["se"], abs=5.1e-6)
        assert row["low"] < row["value"] < row["high"] <= 1


def test_cohen_and_the_other_scales_match_r(expected, public_data):
    folder, fleiss = public_data / "statistics", expected["fleiss1971"]
    for scale, name in {"nominal": "cohen_rater1_2", "linear": "cohen_linear", "interval": "cohen_quadratic"}.items():
        found = measures(folder / "fleiss1971.csv", coders="rater1,rater2", scale=scale)
        assert found.at["cohen_kappa", "value"] == pytest.approx(fleiss[name], abs=1e-9)
    rare = measures(folder / "rare_code.csv")
    assert rare.at["cohen_kappa", "value"] == pytest.approx(expected["rare_code_paradox"]["cohen"], abs=1e-9)
    for scale, alpha in expected["krippendorff_example"]["alpha"].items():
        found = measures(folder / "krippendorff_4x12.csv", scale=scale)
        assert found.at["krippendorff_alpha", "value"] == pytest.approx(alpha, abs=1e-9)


def test_real_files_with_several_codes_and_in_long_form(public_data):
    file = public_data / "statistics" / "coroner_reports_three_coders.csv"
    by_code, frame = measures(file), pd.read_csv(file)
    assert list(by_code["code"].unique()) == ["child", "suicide", "child_suicide"]
    alone = measures(frame[["coder1_suicide", "coder2_suicide", "coder3_suicide"]])
    assert by_code.loc[by_code["code"] == "suicide", "value"].tolist() == pytest.approx(alone["value"].tolist())

    long = pd.read_parquet(public_data / "labelled" / "annomi_raters.parquet").query("interlocutor == 'client'")
    wide = measures(public_data / "statistics" / "annomi_client.csv")
    assert measures(long)["value"].tolist() == pytest.approx(wide["value"].tolist())


def test_kappas_match_statsmodels():
    from statsmodels.stats import inter_rater

    ratings = noisy().astype(int)
    counts, _ = inter_rater.aggregate_raters(ratings.to_numpy())
    assert measures(ratings).at["fleiss_kappa", "value"] == pytest.approx(inter_rater.fleiss_kappa(counts))
    pair = noisy(coders=2, gaps=0.2)
    cohen, ours = inter_rater.cohens_kappa(pd.crosstab(pair["A"], pair["B"]).to_numpy()), measures(pair)
    assert ours.at["cohen_kappa", "value"] == pytest.approx(cohen.kappa)
    shared = len(pair.dropna())
    assert ours.at["cohen_kappa", "se"] == pytest.approx(cohen.std_kappa * np.sqrt(shared / (shared - 1)))


@given(st.integers(2, 6), st.sampled_from([0, 0.3]), st.integers(0, 999))
def test_alpha_matches_its_definition_and_the_layout_changes_nothing(coders, gaps, seed):
    ratings = noisy(40, coders, gaps=gaps, seed=seed)
    units = [values for values in (row[~np.isnan(row)] for row in ratings.to_numpy(float)) if len(values) > 1]
    pooled = np.concatenate(units)
    observed = sum(sum(a != b for a, b in permutations(unit, 2)) / (len(unit) - 1) for unit in units) / len(pooled)
    by_chance = (pooled[:, None] != pooled).sum() / (len(pooled) * (len(pooled) - 1))
    wide = measures(ratings)
    assert wide.at["krippendorff_alpha", "value"] == pytest.approx(1 - observed / by_chance)

    long = ratings.rename_axis("record").reset_index().melt("record", var_name="coder").sample(frac=1, random_state=0)
    numbers = ["value", "low", "high"]
    np.testing.assert_allclose(measures(long)[numbers], wide[numbers], atol=1e-9)


def test_congers_kappa_pools_the_pairs():
    ratings = noisy()
    pairs = [measures(ratings[list(pair)]).loc["cohen_kappa"] for pair in combinations(ratings, 2)]
    observed, chance = (np.mean([pair[name] for pair in pairs]) for name in ("observed", "chance"))
    assert measures(ratings).at["cohen_kappa", "value"] == pytest.approx((observed - chance) / (1 - chance))


def test_no_interval_claims_certainty_from_a_few_records():
    perfect = measures(pd.DataFrame({"A": [0, 1] * 5, "B": [0, 1] * 5}))
    assert (perfect["value"] == 1).all()
    assert perfect.at["percent", "low"] == pytest.approx(0.025 ** (1 / 10))
    assert (perfect["low"] < 0.7).all()
    no_shared_case = measures(pd.DataFrame({"A": [1, 1, 0, 0] + [0] * 96, "B": [0, 0, 1, 1] + [0] * 96}))
    assert no_shared_case.at["cohen_kappa", "value"] < 0 < 0.3 < no_shared_case.at["cohen_kappa", "high"]


CLEAN = "A,B,C\n1,1,1\n0,0,1\n0,0,\n1,1,0\n0,0,0\n,1,1\n"


@pytest.mark.parametrize(
    "text",
    [
        "Record ID;A;B;C;Notes\nr1;Yes;yes ;TRUE;sure\nr2;No;NO;Y;\nr3;no;n;NA;\n"
        "r4;Present;1,0;absent;\nr5;0;0.0E+00;No.;\nr6;#N/A;1;1;",
        '"","A","B","C"\n"1",1,1,1\n"2",0,0,1\n"3",0,0,NA\n"4",1,1,0\n"5",0,0,0\n"6",NA,1,1\n',
        "report,A,B,C\nw,1,1,1\nx,0,0,1\ny,0,0,\nz,1,1,0\nu,0,0,0\nv,,1,1\n",
        "Case,Rater,Rating,Comment\n"
        + "".join(
            f"{'0' * (coder == 'B')}{case},{coder.lower() if case % 2 else coder},{value},note {case}{coder}\n"
            for case, row in enumerate(CLEAN.split()[1:], 1)
            for coder, value in zip("ABC", row.split(","), strict=True)
        )
        + "1,A,1,entered twice\n",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_text(text)
    pd.testing.assert_frame_equal(measures(tmp_path / "saved.csv"), measures(tmp_path / "clean.csv"))


PAIR = pd.DataFrame({"Ann": [1, 0, 1, 0, 1, 0], "Bo": [1, 0, 0, 0, 1, 1]})
STACKED = PAIR.reset_index(names="record").melt("record", var_name="coder")
BESIDE = {
    "row numbers": PAIR.assign(No=range(6)),
    "a covariate": PAIR.assign(Sex=[1, 2, 1, 2, 2, 1]),
    "the outcome of discussion": PAIR.assign(**{"Agree?": PAIR["Ann"] == PAIR["Bo"], "Final code": PAIR["Ann"]}),
    "a coder called by their role": PAIR.set_axis(["abstractor", "supervisor"], axis=1).assign(id=range(6)),
    "coders' names": PAIR.set_axis(["coder1_debt", "coder2_debt"], axis=1).assign(coder1_name="A", coder2_name="B"),
    "a long file's own index": STACKED.reset_index(),
    "a long file's notes": STACKED.rename(columns={"value": "debt"}).assign(notes="sure"),
}


@pytest.mark.parametrize("ratings", BESIDE.values(), ids=BESIDE)
def test_other_columns_are_not_taken_for_coders_or_records(ratings):
    assert measures(ratings)["value"].tolist() == pytest.approx(measures(PAIR)["value"].tolist())


def test_several_codes_are_told_apart_in_each_layout():
    wide = PAIR.set_axis(["debt_coder1", "debt_coder2"], axis=1).assign(rent_coder1=PAIR["Bo"], rent_coder2=PAIR["Bo"])
    stacked = STACKED.rename(columns={"value": "debt"}).assign(rent=[*PAIR["Bo"]] * 2)
    for ratings in (wide, stacked):
        agreed = measures(ratings).loc["percent"].set_index("code")["value"]
        assert agreed.to_dict() == pytest.approx({"debt": 4 / 6, "rent": 1})


def test_only_the_first_round_counts_unless_rounds_are_asked_for():
    first = [(record, coder, record % 2, 1) for record in range(10) for coder in "AB"]
    first[0] = (0, "A", 1, 1)
    ratings = pd.DataFrame([*first, (0, "A", 0, 2)], columns=["record", "coder", "value", "round"])
    assert measures(ratings).at["percent", "value"] == pytest.approx(0.9)
    assert measures(ratings, by="round").loc["percent", "value"].tolist() == pytest.approx([0.9, 1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A\n1\n0\n1\n", "one coder"),
        ("id,A\n1,1\n2,0\n3,1\n", "one coder"),
        ("record,coder,value\n1,A,1\n2,A,0\n", "one coder"),
        ("record,coder,value\n1,A,1\n2,B,0\n3,A,1\n", "don't overlap"),
        ("record,coder,value\n1,A,1\n1,B,0\n1,A,0\n", "two different ratings, first in row 3"),
        ("record,coder,value\n1,A,1\n1,,0\n2,A,0\n", "no coder"),
        ("record,coder,score,label\n1,A,1,1\n1,B,0,1\n", "--value"),
        ("record,who,value\n1,A,1\n1,B,1\n2,A,0\n2,B,1\n", "Give --coder"),
        ("id,ann_debt,bob_debt,ann_rent,bob_rent\n1,1,1,0,0\n2,0,0,1,1\n", "pair coders with codes"),
    ],
)
def test_bad_files_are_explained(text, cause, tmp_path, cli):
    (tmp_path / "ratings.csv").write_text(text)
    run = cli("agreement", tmp_path / "ratings.csv")
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr


def test_a_constant_code_is_explained(tmp_path, cli):
    (tmp_path / "ratings.csv").write_text("A,B\n" + "0,0\n" * 20)
    run = cli("agreement", tmp_path / "ratings.csv", "--format", "json")
    assert [row["value"] for row in json.loads(run.stdout)] == [1, None, None, None, 1]
    assert "Every shared rating is the same" in run.stderr
    assert "nan" not in (run.stdout + run.stderr + cli("agreement", tmp_path / "ratings.csv").stdout).lower()


def test_one_code_without_overlap_leaves_the_others_standing():
    rows = [(record, coder, "good", record % 2) for record in range(6) for coder in "AB"] + [(1, "A", "lone", 1)]
    result = undertold.agreement(pd.DataFrame(rows, columns=["record", "coder", "code", "value"]))
    assert result.table.groupby("code", sort=False)["value"].count().tolist() == [5, 0]
    assert any(note.startswith("lone: Agreement needs two") for note in result.notes)
    figure = go.Figure(undertold.figure(result).to_dict())
    assert list(figure.data[1].x) == [1, 1, 1, 1]
    assert sum("undefined" in label for label in figure.layout.yaxis2.ticktext) == 5


def test_other_mistakes_name_their_cause():
    with pytest.raises(InputError, match="needs ratings that are numbers"):
        measures(pd.DataFrame({"A": list("xyx"), "B": list("xyy")}), scale="interval")
    with pytest.raises(InputError, match="can't be split by 'batch'"):
        measures(noisy(), by="batch")
    with pytest.raises(NoAnswerError, match="Only one record"):
        measures(pd.DataFrame({"A": [1, 0, None], "B": [1, None, 0]}))


def test_the_most_discrepant_coder_is_paired_with_the_strongest():
    ratings = pd.DataFrame({name: [0, 1] * 10 for name in "ABCD"})
    ratings.loc[:7, "C"], ratings.loc[18:, "B"], ratings.loc[16, "D"] = 1, 0, 1
    table = undertold.agreement(ratings, each_coder=True).table
    assert (table["coder"].iloc[0], table["partner"].iloc[0]) == ("C", "A")
    assert table["agreement"].iloc[0] == pytest.approx(np.mean([(ratings["C"] == ratings[x]).mean() for x in "ABD"]))
    assert suggest_partners(5).tolist() == [4, 3, 4, 1, 0]
