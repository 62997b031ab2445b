import json
import shlex
from dataclasses import replace
from shutil import copytree

import numpy as np
import plotly.graph_objects as go
import pytest

import undertold
from analysis.errors import MissingPartError
from analysis.figures.places.county_map import STATUSES, paint
from analysis.places.question import Question
from analysis.reports.commands import command
from analysis.study.files import write_whole
from analysis.views.asking import asked
from analysis.views.export import to_csv
from analysis.views.places import maps, models, sensitivity
from analysis.views.prevalence import prevalence
from analysis.views.subjects import Subject

INJURY = Question(outcome="Simulated injury deaths per 100,000")


@pytest.fixture
def overdose(small_counts, tmp_path):
    undertold.add_places(tmp_path / "study", counties=small_counts)
    return undertold.open_study(tmp_path / "study")


def test_each_kind_of_county_has_its_own_status(overdose):
    result = maps.county_map(overdose, shows="measure")
    statuses = ["shown", "zero", "unreliable", "withheld", "withheld", "withheld", "no data"]
    assert result.table.status[:7].tolist() == statuses
    assert result.table.reason[3:6].nunique() == 3
    assert result.table.value[:7].notna().tolist() == [True] * 3 + [False] * 4
    assert [STATUSES[code] for code in paint(result)["status"][:7]] == statuses


def test_nothing_made_from_a_small_count_is_released(overdose):
    results = [maps.county_map(overdose, shows=shows, state="AL") for shows in ("index", "measure", "both")]
    profile = maps.county_profile(overdose, fips="01007")
    assert "31.4" not in "".join([*map(to_csv, [*results, profile]), *(json.dumps(paint(one)) for one in results)])
    hidden = profile.table[profile.table.status == "withheld"]
    assert hidden.measure.tolist() == ["Overdose deaths per 100,000", "Overdose deaths"]
    assert hidden[["value", "percentile"]].isna().all(axis=None)
    assert hidden["median"].tolist() == pytest.approx([14 / 0.27, 14])


def test_the_owners_policy_sets_the_threshold(overdose):
    settings = overdose.folder / "study.toml"
    write_whole(settings, settings.read_text().replace("min_count = 10", "min_count = 15"))
    assert maps.county_map(undertold.open_study(overdose.folder)).table.status[2] == "withheld"


def test_a_study_without_tables_maps_the_census(overdose):
    undertold.add_places(overdose, remove="overdose")
    study = undertold.open_study(overdose.folder)
    result = maps.county_map(study, state="IL")
    assert "the most segregated is Cook County, IL (0.435)" in result.finding
    assert (len(result.table), result.source.synthetic) == (102, "")
    with pytest.raises(MissingPartError, match="no county outcome"):
        models.double_lasso(study, question=Question())


def test_colours_follow_the_legend(simulated):
    for shows, column in (("index", "x"), ("measure", "y")):
        drawn = paint(maps.county_map(simulated, shows=shows))
        values, classes = np.array(drawn[column], dtype=float), np.array(drawn["class"])
        edges = np.array([-np.inf, *drawn["breaks"][0], np.inf])
        has = classes >= 0
        assert (edges[classes[has]] <= values[has]).all()
        assert (values[has] <= edges[classes[has] + 1]).all()
    assert set(paint(maps.county_map(simulated, shows="both"))["class"]) == set(range(-1, 9))


def test_the_scatters_line_is_weighted_by_residents(simulated):
    result = maps.county_map(simulated)
    rows = result.table.query("value > 0").dropna(subset="index")
    line = np.polyfit(rows["index"], np.log10(rows.value), 1, w=np.sqrt(rows.residents))
    assert [result.details["trend"][name] for name in ("slope", "intercept")] == pytest.approx(line)


def test_a_topics_share_by_county_is_its_prevalence(demo_study):
    subject, where = Subject(concept="sedatives"), (("sex", "Female"), ("manner", "Suicide"))
    ours = maps.county_map(demo_study, measure=subject, where=where, shows="measure")
    theirs = (
        prevalence(demo_study, by="county", subject=subject, where=where)
        .table.set_index("group")
        .drop("Unknown", errors="ignore")
    )
    np.testing.assert_allclose(ours.table.set_index("fips").value[theirs.index], theirs.share)
    assert {"shown", "withheld", "no data"} <= set(ours.table.status)
    assert ours.source.synthetic


@pytest.mark.parametrize(("question", "truth"), [(Question(), 0.1), (INJURY, 0)])
def test_the_demos_known_effects_are_recovered(simulated, question, truth):
    table = models.double_lasso(simulated, question=question).table.set_index("model")
    assert table.low["double_lasso"] < truth < table.high["double_lasso"] < table.low["unadjusted"]


def test_a_count_is_modelled_as_its_rate(simulated):
    by_count = models.double_lasso(simulated, question=Question(outcome="Simulated injury deaths"))
    assert by_count.finding == models.double_lasso(simulated, question=INJURY).finding


def test_sentences_say_which_way_an_index_runs(simulated):
    for shows in ("index", "both"):
        assert "more segregated" in maps.county_map(simulated, shows=shows).finding
        assert "segregated" not in maps.county_map(simulated, shows=shows, index="black_white_exposure").finding
    assert "more segregated than 99%" in maps.county_profile(simulated, fips="17031").finding


def test_the_sentence_converts_log_points(simulated):
    result = models.double_lasso(simulated, question=Question())
    row = result.table.iloc[2]
    assert f"{np.exp(row.estimate) - 1:.1%} higher" in result.finding
    assert "more per 100,000" in result.finding
    assert "consistent with no difference" in models.double_lasso(simulated, question=INJURY).finding


def test_a_real_outcome_is_never_adjusted_for_simulated_controls(simulated, tmp_path):
    file = next(simulated.folder.glob("county-data/*/*.csv"))
    (tmp_path / "real.csv").write_text(
        "\n".join(",".join(line.split(",")[:2]) for line in file.read_text().splitlines())
    )
    undertold.add_places(copy := copytree(simulated.folder, tmp_path / "study"), counties=tmp_path / "real.csv")
    result = undertold.lasso(copy)
    assert (result.table.controls.map(len).max(), result.source.synthetic) == (0, "")


def test_the_pages_command_gives_the_pages_numbers(simulated, cli):
    without, keep = ("Economy: % in poverty", "Care: Doctors per 10,000"), ("Community: % who voted",)
    question = replace(INJURY, without=without, keep=keep, weighted=False, states=("TX", "GA"))
    result = models.double_lasso(simulated, question=question)
    _, name, _, *options = shlex.split(command(asked(models.double_lasso, question=question)))
    assert name == "lasso"
    printed = json.loads(cli(name, simulated.folder, *options, "--format", "json").stdout)
    assert [row["estimate"] for row in printed] == result.table.estimate.tolist()
    assert "not clustered" in " ".join(result.notes)


def test_a_model_that_a_few_counties_carry_says_so(simulated):
    one_state, nation = (models.double_lasso(simulated, question=Question(states=states)) for states in (("IL",), ()))
    assert "a few counties carry the estimate" in " ".join(one_state.notes)
    assert "jackknife" in one_state.method
    assert "jackknife" not in nation.method


def test_the_specification_curve_holds_the_chosen_model(simulated):
    question = Question(weighted=False, penalty="cv")
    curve = models.specification_curve(simulated, question=question).table
    assert len(curve) == 4 * 2 * 3
    assert curve.estimate[curve.chosen].tolist() == [
        models.double_lasso(simulated, question=question).table.estimate[2]
    ]


def test_dropped_counties_are_the_small_ones(simulated):
    result = models.kept_and_dropped(simulated, question=Question())
    residents = result.table.set_index("measure").loc["Residents"]
    assert residents.n_kept + residents.n_dropped == 3142
    assert residents.dropped < residents.kept / 5


@pytest.mark.parametrize(
    ("view", "options"),
    [
        (models.double_lasso, {}),
        (models.picked_controls, {}),
        (models.specification_curve, {}),
        (models.kept_and_dropped, {}),
        *(
            (view, {"line": line})
            for view in (sensitivity.omitted_variable, sensitivity.impact)
            for line in ("zero", "not_significant")
        ),
    ],
)
@pytest.mark.parametrize("question", [Question(), Question(outcome="Economy: Median income", penalty="none")])
def test_every_figure_is_valid_and_says_that_it_is_simulated(simulated, view, options, question):
    figure = go.Figure(undertold.figure(view(simulated, question=question, **options)).to_dict())
    assert "Simulated" in figure.layout.title.text


def test_the_figures_draw_the_tables_numbers(simulated):
    result = models.double_lasso(simulated, question=Question())
    assert undertold.figure(result).data[1].x == (result.table.percent[2],)
    bounds = sensitivity.omitted_variable(simulated, question=Question(), multiple=0.5)
    assert list(undertold.figure(bounds).data[-1].x) == bounds.table.r2_exposure.dropna().tolist()
    assert undertold.figure(bounds).layout.yaxis.title.text == "Outcome's remaining variance explained"
    impact = sensitivity.impact(simulated, question=Question())
    curve = next(trace for trace in undertold.figure(impact).data if trace.name and "Threshold" in trace.name)
    np.testing.assert_allclose(np.multiply(curve.x, curve.y), impact.details["threshold"])
