import json

import pandas as pd
import pytest

import undertold
from analysis.places.covid_study import FILE_NAME, TITLE


@pytest.mark.parametrize(("content", "cause"), [(b"<html>Sign in</html>", "not the study's file"), (None, "offline")])
def test_a_failed_download_says_so_and_leaves_nothing(cli, mock, tmp_path, content, cause):
    mock.content = content
    result = cli("covid-study", tmp_path / "study")
    assert (result.returncode, mock.requests) == (2, 1)
    assert cause in result.stderr
    assert "--file" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_study_opens_ready_configured(cli, mock, tmp_path, public_data, expected, by_hand):
    file = public_data / "as-saved" / FILE_NAME
    mock.content = file.read_bytes()
    assert cli("covid-study", tmp_path / "study", *["--file", file] * by_hand).returncode == 0
    assert cli("covid-study", tmp_path / "study").returncode == 0
    assert mock.requests == (not by_hand)
    models = {row["model"]: row for row in json.loads(cli("lasso", tmp_path / "study", "--format", "json").stdout)}
    assert [models["unadjusted"][name] for name in ("estimate", "se")] == pytest.approx([0.3597, 0.0477], abs=5e-5)
    assert set(models["double_lasso"]["controls"]) == set(expected["hdm_union_of_four_then_wls"]["controls"])
    assert "“% white”" in cli("sensitivity", tmp_path / "study").stderr

    given = ["--controls", ",".join(expected["paper18"]["controls"]), "--penalty", "none", "--format", "json"]
    gap = json.loads(cli("lasso", tmp_path / "study", "--outcome", "d_log_r_bw_cov", *given).stdout)[2]
    reference = expected["gaps"]["black_white"]["paper18"]
    assert [gap["estimate"], gap["se"]] == pytest.approx([reference["coef"], reference["se"]])


def test_another_file_is_not_taken_for_it(cli, small_counts, tmp_path):
    assert "not the study's file" in cli("covid-study", tmp_path / "study", "--file", small_counts).stderr


def test_a_file_with_its_name_gets_neither_its_title_nor_its_place(small_counts, public_data, tmp_path):
    pd.read_csv(small_counts).to_stata(other := tmp_path / FILE_NAME, write_index=False)
    undertold.add_places(tmp_path / "study", counties=public_data / "as-saved" / FILE_NAME)
    tables = undertold.add_places(tmp_path / "study", counties=other).table["table"]
    assert tables.tolist()[1:] == [TITLE, "merged-for-analysis"]
