"""Against R (pROC and base R), on the public reference files."""

import json

import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.comparison import classical


def close(expected):
    return pytest.approx(expected, abs=1e-6)


@pytest.fixture(scope="module")
def folder(public_data):
    return public_data / "statistics"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize(
    ("section", "first", "second"),
    [
        ("delong_asah", "s100b", "wfns"),
        ("delong_asah", "s100b", "ndka"),
        ("three_models", "tfidf", "svm"),
        ("three_models", "tfidf", "minilm"),
    ],
)
def test_delong_from_the_command_line(cli, folder, expected, section, first, second):
    file, wanted = folder / expected[section]["input"], expected[section][f"paired_{first}_vs_{second}"]
    done = cli("compare", file, "--label", "y", "--scores", f"{first},{second}", "--format", "json")
    rows = {row["test"]: row for row in json.loads(done.stdout)}
    assert [rows["delong"][name] for name in ("statistic", "p", "low", "high")] == close(
        [wanted["z"], wanted["p"], *wanted["diff_ci95"]]
    )
    assert [name for name, row in rows.items() if row["recommended"]] == ["delong"]
    assert ("mcnemar" in rows) == (section == "three_models")


def test_mcnemar_and_cochran(folder, expected):
    table = undertold.compare(folder / "three_models.csv", label="y", scores="svm,tfidf,minilm").table
    rows = table[(table["first"] != "svm")].set_index("test")[["statistic", "p"]]
    assert rows.loc["mcnemar"].to_dict() == close(expected["mcnemar"]["corrected"])
    assert list(rows.loc["cochran_q"]) == close([expected["cochran_q"]["statistic"], expected["cochran_q"]["p"]])
    gaps = np.repeat([1.0, -1.0], [expected["mcnemar"]["only_tfidf_right"], expected["mcnemar"]["only_minilm_right"]])
    plain = classical.mcnemar(gaps, correction=False)
    assert {"statistic": plain.statistic, "p": plain.p} == close(expected["mcnemar"]["uncorrected"])
    assert classical.sign(gaps).p == close(expected["mcnemar"]["exact_p"])


def test_nine_pairs(folder, expected):
    wanted, file = expected["paired_small"], folder / "paired9.csv"
    table = undertold.compare(file, scores="a,b").table.set_index("test")
    rows = table[["statistic", "p"]]
    assert rows.loc["paired_t"].to_dict() == close(wanted["t"])
    assert rows.loc["wilcoxon"].to_dict() == close(wanted["wilcoxon_exact_Vplus"])
    assert list(rows.loc["sign"]) == close([wanted["sign"]["plus"], wanted["sign"]["p"]])
    assert rows.loc["permutation", "p"] == close(wanted["permutation_exact_p"])
    assert list(table.index[table["recommended"]]) == ["paired_t"]
    normal = classical.shapiro(pd.read_csv(file).eval("a - b").to_numpy())
    assert {"statistic": normal.statistic, "p": normal.p} == close(wanted["shapiro"])


def test_pairs_with_ties(folder, expected):
    wanted, file = expected["paired_ties"], folder / "paired60_ties.csv"
    rows = undertold.compare(file, scores="a,b").table.set_index("test")[["statistic", "p"]]
    assert rows.loc["wilcoxon"].to_dict() == close(wanted["wilcoxon_corrected"])
    assert list(rows.loc["sign"]) == close([wanted["sign"]["plus"], wanted["sign"]["p"]])
    plain = classical.wilcoxon(pd.read_csv(file).eval("a - b").to_numpy(), correction=False)
    assert plain.p == close(wanted["wilcoxon_uncorrected"]["p"])


def test_replicability(cli, expected):
    wanted = expected["dror2017"]
    table = pd.DataFrame(json.loads(cli("replicability", *wanted["p"], "--format", "json").stdout))
    assert list(table["p_holm"]) == close(wanted["holm_adjusted"])
    assert list(table.index[table["holds"]] + 1) == wanted["holm_rejected_1based"]
    table = table.sort_values("at_least")
    assert list(table["p_bonferroni"]) == close(wanted["partial_conjunction_bonferroni"])
    assert list(table["p_fisher"]) == close(wanted["partial_conjunction_fisher"])
    assert (table["k_bonferroni"][0], table["k_fisher"][0]) == (wanted["k_bonferroni"], wanted["k_fisher"])


def test_onestopqa_is_marked_by_passage(public_data):
    file = public_data / "labelled" / "onestopqa_race_format.parquet"
    asked = pd.read_parquet(file)
    answers = pd.DataFrame({"longest": [max(options, key=len) for options in asked["options"]], "always_a": "a"})
    result = undertold.compare(answers, questions=file, scores="longest,always_a", each=True)
    longest = np.array(["ABCD"[np.argmax(list(map(len, options)))] for options in asked["options"]])
    assert list(result.table["estimate"]) == close([(asked["answer"] == one).mean() for one in (longest, "A")])
    assert f"from {asked['example_id'].nunique()} passages" in result.finding
