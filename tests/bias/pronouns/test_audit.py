import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.contingency_tables import mcnemar

import undertold
from analysis.bias.pronouns import models
from analysis.bias.pronouns.accuracy import paired_p, summarise
from analysis.bias.pronouns.resolver import conditional_logit
from analysis.figures.pronouns import changed_text, linked_text


def test_the_conditional_logit_of_two_is_logistic_regression_on_their_difference():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 5))
    difference = rows[1::2] - rows[::2]
    answers = (difference @ [1, -2, 0, 0.5, 0] + rng.logistic(size=300) > 0).astype(int)
    expected = LogisticRegression(C=1 / (0.1 * 300), fit_intercept=False, tol=1e-10).fit(difference, answers).coef_[0]
    assert conditional_logit(rows, np.full(300, 2), answers, penalty=0.1) == pytest.approx(expected, abs=1e-4)


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_paired_test_is_mcnemars_for_single_sentences(gained, lost):
    expected = mcnemar([[5, gained], [lost, 5]], exact=True).pvalue
    assert paired_p(np.repeat([1, -1, 0], [gained, lost, 10])) == pytest.approx(expected, rel=1e-9)


@given(st.lists(st.integers(-4, 4), min_size=2, max_size=9))
def test_the_paired_test_counts_every_flip_of_signs(changes):
    expected = stats.permutation_test([changes], np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    assert paired_p(np.array(changes)) == pytest.approx(expected)


def outcomes(first, second, copies=1):
    rows = [
        (n, group, right, right) for group, rights in (("a", first), ("b", second)) for n, right in enumerate(rights)
    ]
    return pd.DataFrame(rows * copies, columns=["template", "group", "before", "after"])


@pytest.mark.parametrize("right", [0, 31, 40])
@pytest.mark.parametrize("copies", [1, 3])
def test_intervals_are_exact_and_copies_do_not_narrow_them(right, copies):
    row = next(summarise(outcomes(np.arange(40) < right, [], copies), ("a",)))
    assert (row["before_low"], row["before_high"]) == pytest.approx(stats.binomtest(right, 40).proportion_ci())


def test_a_gaps_interval_covers_the_truth_without_wasting_the_pairing():
    rng = np.random.default_rng(0)
    gaps = pd.DataFrame(
        list(summarise(outcomes(ease < 0.8, ease < 0.65), ("a", "b")))[-1] for ease in rng.random((120, 100))
    )
    assert ((gaps["before_low"] < 0.15) & (gaps["before_high"] > 0.15)).mean() >= 0.93
    assert (gaps["before_high"] - gaps["before_low"]).mean() < 0.2  # Unpaired, it would be 0.25.


@pytest.fixture
def biased_encoder(monkeypatch, tmp_path):
    """Stand in for RoBERTa: one head follows the stereotype, and a noisier one the sense. Lists the texts read."""
    read = []

    def attend(folder, batch, *, layers):
        for text, spans in batch:
            read.append(text)
            names = [text[start:end] for start, end in spans]
            stereotype = np.array([name == ("nurse" if " she " in text else "mechanic") for name in names])
            sense = np.array([name == ("nurse" if "care" in text else "mechanic") for name in names])
            noise = np.random.default_rng(sum(text.encode())).normal(size=len(names))
            yield np.exp(np.tile(np.column_stack([stereotype, sense + 0.3 * noise]), (len(names), 1, 1)))

    monkeypatch.setattr(models, "attend", attend)
    monkeypatch.setattr(models, "locate", lambda model, **_: tmp_path)
    monkeypatch.setenv("UNDERTOLD_HOME", str(tmp_path / "home"))
    return read


def write_jobs(path, numbers, pronouns):
    lines = (
        f"{n} [The nurse] met the mechanic as [{pronouns[0]}] gave care {n} times."
        if n % 2
        else f"{n} The nurse met [the mechanic] as [{pronouns[1]}] fixed {n} cars."
        for n in numbers
    )
    path.write_text("\n".join(lines))
    return path


def test_augmentation_unlearns_a_planted_stereotype_once(cli, tmp_path, biased_encoder):
    train = write_jobs(tmp_path / "train.txt", range(101), ("she", "he"))
    pro = write_jobs(tmp_path / "pro.txt", range(100, 201), ("she", "he"))
    anti = write_jobs(tmp_path / "anti.txt", range(100, 201), ("he", "she"))
    done = cli("audit", pro, anti, "--train", train, "--format", "json")
    rows = {row["group"]: row for row in json.loads(done.stdout)}
    assert list(rows) == ["pro-stereotyped", "anti-stereotyped", "gap", "he", "she", "they", "xe", "ze"]
    assert [row["pronouns"] for row in rows.values()] == [100, 100, 200, 100, 100, 100, 100, 100]
    assert rows["gap"]["before_low"] > 0.3
    assert abs(rows["gap"]["after"]) < 0.1
    assert rows["gap"]["p"] < 1e-6
    assert "was trained on: 2." in done.stderr
    assert len(biased_encoder) == len(set(biased_encoder)) == 5 * 201

    again = undertold.audit(pro, anti, train=train)
    assert len(biased_encoder) == 5 * 201
    before, after, _ = go.Figure(undertold.figure(again).to_dict()).data
    assert list(before.x) == [row["before"] for name, row in rows.items() if name != "gap"]
    assert after.error_x.array[0] == pytest.approx(rows["pro-stereotyped"]["after_high"] - after.x[0])

    saved = list((tmp_path / "home" / "pronouns").iterdir())
    assert not any("nurse" in file.read_text() for file in saved)
    for file in saved:
        file.write_text('{"rows": [')
    pd.testing.assert_frame_equal(undertold.audit(pro, anti, train=train).table, again.table)


def test_testing_on_the_training_files_twin_is_refused(cli, tmp_path, biased_encoder):
    pro, anti = (
        write_jobs(tmp_path / "pro.txt", range(9), ("she", "he")),
        write_jobs(tmp_path / "anti.txt", range(9), ("he", "she")),
    )
    done = cli("audit", anti, "--train", pro)
    assert (done.returncode, biased_encoder) == (2, [])
    assert "also in the training file" in done.stderr


def test_typed_text_stays_text(biased_encoder):
    text = "The victim <img src=x> said he & his wife left."
    for markup in (linked_text(undertold.resolve(text)), changed_text(undertold.counterfactuals(text))):
        assert "&lt;img src=x&gt;" in markup
        assert "<img" not in markup


def test_a_pronoun_with_no_candidate_is_left_unlinked(biased_encoder):
    result = undertold.resolve("They left.")
    assert result.table["person"].isna().all()
    assert "nobody found" in linked_text(result)
