"""A published study gives the restricted one's numbers or nothing, and refuses what it doesn't hold."""

import hashlib
import json
import re
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.disclosure.substances import by_class
from analysis.errors import InputError, MissingPartError, NoAnswerError, StudyError
from analysis.places.question import Question
from analysis.study.approvals import Wording
from analysis.study.places import load_places
from analysis.study.published import RARE
from analysis.views import approval
from analysis.views.places import models, sensitivity
from tests.publishing import attack
from tests.publishing.conftest import FREQUENT_NAME, RARE_SITE, SMALL, county_deaths


@pytest.fixture
def own(planted, tmp_path):
    return undertold.open_study(shutil.copytree(planted.folder, tmp_path / "own"))


def beside(ask, planted, published, keys):
    """Join a published table's shown rows to the restricted study's, whose columns end in an underscore."""
    theirs, ours = ask(planted).table, ask(published).table
    both = ours[ours["status"] != "withheld"].merge(theirs, on=keys, suffixes=("", "_"), validate="1:1")
    assert len(both)
    return both


@pytest.mark.parametrize(
    ("by", "where"), [("manner", {}), ("year", {"manner": "suicide"}), ("manner", {"sex": "Male"})]
)
def test_shown_shares_are_the_restricted_studys(planted, published, by, where):
    def ask(study):
        return undertold.prevalence(study, by=by, where=where, adjust_length=True)

    both = beside(ask, planted, published, ["topic", "group"])
    for column in ("records", "mentions", "share", "low", "high"):
        assert both[column].tolist() == pytest.approx(both[f"{column}_"].tolist())
    assert both["adjusted_share"].tolist() == pytest.approx(both["adjusted_share_"].tolist(), rel=5e-3)


def test_models_are_the_restricted_studys_to_three_figures(planted, published):
    questions = [
        (lambda s: undertold.regress(s, concept="sedatives", on={"sex": "Male", "manner": "Suicide"}), ["level"]),
        (lambda s: undertold.regress(s, topic=2, on={"sex": "Male"}, where={"manner": "Suicide"}), ["level"]),
        (lambda s: undertold.differences(s, on={"sex": "Male"}, level="Female"), ["topic"]),
        (undertold.movers, ["topic"]),
    ]
    for ask, keys in questions:
        both = beside(ask, planted, published, keys)
        assert both["odds_ratio"].tolist() == pytest.approx(both["odds_ratio_"].tolist(), rel=5e-3)
        assert all(float(f"{ratio:.3g}") == pytest.approx(ratio, rel=1e-12) for ratio in both["odds_ratio"])
    trend = undertold.trend(published, concept="housing-or-money", split="manner")
    assert trend.finding == undertold.trend(planted, concept="housing-or-money", split="manner").finding
    assert " rose from " in trend.finding


def test_an_estimate_is_stored_only_where_its_counts_are(published):
    stage = published.build.stages["published"]
    odds = stage.table("odds").to_pandas()
    hidden = odds[odds["events"].isna()]
    assert len(hidden) > 50
    assert hidden[["odds_ratio", "p", "adjusted_share", "points", "unadjusted_odds_ratio"]].isna().all(axis=None)
    assert set(hidden["reason"]) == {"protects a small count"}
    for by, manner in product(["sex", "year"], ["Undetermined", "Homicide"]):
        table = undertold.prevalence(published, by=by, where={"manner": manner}, adjust_length=True).table
        assert (table["mentions"].isna() == table["adjusted_share"].isna()).all()


def test_planted_small_cells_are_withheld_and_cant_be_worked_out(published):
    counts = attack.read_counts(published.folder)
    cell = counts[counts["cell"] == " | ".join(SMALL.values())]
    assert len(cell)
    assert cell[["records", "mentions"]].isna().all(axis=None)
    assert counts[counts["cell"] == RARE]["records"].isna().all()
    for numbers in (counts["records"], counts["mentions"], counts["records"] - counts["mentions"]):
        assert not numbers.dropna().between(1, 9).any()
    assert attack.pinned(counts) == []


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda s: undertold.prevalence(s, by="site", where={"sex": "Male"}), NoAnswerError, "no table of site by sex"),
        (lambda s: undertold.prevalence(s, by="sex", where={"year": [2015, 2016]}), NoAnswerError, "one level"),
        (lambda s: undertold.prevalence(s, by="sex", words="river"), NoAnswerError, "no text to search"),
        (lambda s: undertold.prevalence(s, by="sex", concept="nope"), InputError, "Its concepts: sedatives"),
        (lambda s: undertold.regress(s, topic=1, on=["sex", "site"]), NoAnswerError, r"it has: sex \+ manner"),
        (lambda s: undertold.regress(s, topic=1, on="sex", adjust_length=False), NoAnswerError, "adjusted for length"),
        (lambda s: undertold.regress(s, topic=1, on={"sex": "Female"}), NoAnswerError, "reference for sex is Male"),
        (lambda s: undertold.trend(s, topic=1, constant_sites=True), NoAnswerError, "all its sites"),
        (undertold.weights, MissingPartError, "no records"),
        (lambda s: undertold.label(s, 1, "x"), MissingPartError, "no records"),
        (lambda s: undertold.neighbours(s, ["river"]), MissingPartError, "no records"),
        (lambda s: undertold.write_statement(s, "Preprocessing", "x"), InputError, "is fixed"),
        (lambda s: undertold.demo(s, quick=True), StudyError, "anyone may open"),
        (lambda s: undertold.publish(s, s.folder.parent / "again"), InputError, "already a published"),
    ],
)
def test_what_it_doesnt_hold_is_refused_plainly(published, ask, error, words):
    with pytest.raises(error, match=words):
        ask(published)


def test_only_approved_words_are_published(planted, published):
    assert FREQUENT_NAME.lower() in set(undertold.topics(planted).table["word"].str.split("_").explode())
    topics = undertold.topics(published).table
    assert topics["topic"].unique().tolist() == list(range(1, 9))
    assert topics[topics["topic"] == 8]["label"].tolist() == ["Topic 8"]
    assert topics[topics["topic"] == 8]["word"].isna().all()
    words = set(topics["word"].dropna().str.split("_").explode())
    assert {"river", "opioid", "benzodiazepine"} <= words
    assert not words & {FREQUENT_NAME.lower(), "oxycodone", "alprazolam", "zolpidem"}


def test_an_approval_is_of_exact_words_and_can_be_taken_back(own, cli, tmp_path):
    undertold.label(own, 1, "Dr Ashgrove's patients")
    undertold.label(own, 8, "Xanax and valium refills")
    listed = pd.DataFrame(json.loads(cli("approve", own.folder, "--topic", 8, "--format", "json").stdout))
    assert listed["approval"].tolist() == [approval.CHANGED, *[approval.APPROVED] * 7, approval.WAITING]
    assert cli("approve", own.folder, "--topic", 2, "--withdraw").returncode == 0
    with pytest.raises(InputError, match="taken out of topic 3, but not added"):
        approval.approve(own, {3: Wording("Rivers", ("zyxwvutt",))}, by="")
    approval.approve(own, {f"{FREQUENT_NAME.lower()}-cases": Wording("One pharmacy")}, by="")
    assert cli("publish", own.folder, tmp_path / "out", "--table", "sex", "--again").returncode == 0
    labels = undertold.topics(tmp_path / "out").table.groupby("topic")["label"].first()
    assert "Ashgrove" not in labels[1]
    assert (labels[2], labels[8]) == ("Topic 2", "benzodiazepine refills")
    assert undertold.prevalence(tmp_path / "out", by="sex", concept="One pharmacy").table["topic"][0] == "one-pharmacy"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("fentanly_toxicity", "opioid_toxicity"),
        ("Oxycodone, hydrocodone and Ambien", "opioid and sedative"),
        ("7_aminoclonazepam", "7_benzodiazepine"),
        ("somatic method heroine's acetone", "somatic method opioid's acetone"),
    ],
)
def test_substances_are_shown_by_class(text, shown):
    assert by_class(text) == shown


def test_substances_keep_their_names_where_nobody_died_by_suicide(build, records):
    study = build(records.assign(manner=records["manner"].replace("Suicide", "Natural")))
    assert "oxycodone" in " ".join(undertold.approve(study).table["words"])


@pytest.mark.parametrize("spelled", ["2", "Intentional self-harm"])
def test_substances_are_shown_by_class_however_suicide_is_coded(build, records, spelled):
    study = build(records.assign(manner=records["manner"].replace("Suicide", spelled)))
    assert "oxycodone" not in " ".join(undertold.approve(study).table["words"])


def test_approving_all_without_a_word_withdraws_a_concept_that_has_it(own):
    assert undertold.approve(own, all=True).table["approval"].iloc[-1] == approval.APPROVED
    assert undertold.approve(own, all=True, without=FREQUENT_NAME).table["approval"].iloc[-1] == approval.WAITING


def test_approving_the_rest_puts_back_no_word_or_label_that_was_taken_out(own):
    undertold.label(own, 1, "Dr Ashgrove's patients")
    struck, *kept = approval.proposals(own)[1].wording.words
    approval.approve(own, {1: Wording("One practice", tuple(kept))}, by="")
    before = undertold.approve(own).table
    after = undertold.approve(own, all=True).table
    assert after[["label", "words"]][:7].equals(before[["label", "words"]][:7])
    assert approval.WAITING not in set(after["approval"])

    assert "practice" not in undertold.approve(own, topics=[1], without="practice").table["label"][0]
    assert "Ashgrove" not in undertold.approve(own, all=True).table["label"][0]
    undertold.label(own, 1, "Renamed")
    assert undertold.approve(own, all=True).table["label"][0] == "Renamed"
    assert struck not in approval.standing_approvals(own)[1].wording.words
    undertold.approve(own, topics=[1], withdraw=True)
    assert undertold.approve(own, topics=[1]).table["words"][0].startswith(struck.replace("_", " "))


def test_a_withdrawal_holds_for_an_approval_that_has_lapsed(own):
    settings = own.folder / "study.toml"
    usual = settings.read_text()
    settings.write_text(usual.replace("min_word_records = 10", "min_word_records = 100000"))
    assert (undertold.approve(own.folder).table["approval"] == approval.WAITING).all()
    undertold.approve(own.folder, all=True, withdraw=True)
    settings.write_text(usual)
    assert (undertold.approve(own.folder).table["approval"] == approval.WAITING).all()


def test_county_counts_are_withheld_and_the_model_still_has_every_county(planted, published):
    truth, places = county_deaths().set_index("fips"), published.part(load_places)
    small = truth.index[truth["deaths"].between(1, 9)]
    about_deaths = [name for name in places.values if "deaths" in name]
    assert len(small) > 50
    assert len(about_deaths) == 3
    assert places.values.loc[small, about_deaths].isna().all(axis=None)
    shown = places.values["deaths"].dropna()
    assert (shown == truth["deaths"][shown.index]).all()
    assert (places.values.loc[truth.index, "deaths"].isna().groupby(truth.index.str[:2]).sum() != 1).mean() > 0.9

    views = (models.double_lasso, models.picked_controls, models.specification_curve)
    for view in (*views, sensitivity.omitted_variable, sensitivity.impact):
        ours, theirs = (view(study, question=Question()) for study in (published, planted))
        assert ours.finding == theirs.finding
        pd.testing.assert_frame_equal(ours.table, theirs.table, rtol=1e-3, check_dtype=False)
        assert undertold.figure(ours).data
    assert undertold.lasso(published).finding == undertold.lasso(planted).finding
    assert undertold.sensitivity(published).finding == undertold.sensitivity(planted).finding
    assert "income" not in places.values
    with pytest.raises(NoAnswerError, match="withholds"):
        models.double_lasso(published, question=Question(weighted=False))


def test_a_restricted_county_file_leaves_no_digest_rest_or_average(tmp_path):
    table = county_deaths()[["fips", "deaths", "population"]].assign(average=lambda rows: rows["deaths"] / 3)
    table["firearm_deaths"] = (table["deaths"] - table.index % 30).clip(lower=0)
    table.to_csv(file := tmp_path / "counties.csv", index=False)
    undertold.add_places(tmp_path / "study", counties=file)
    undertold.publish(tmp_path / "study", tmp_path / "out")
    published = undertold.open_study(tmp_path / "out")
    values = published.part(load_places).values
    assert "average" not in values or values["average"][values["deaths"].isna()].isna().all()
    assert values["firearm_deaths"].count() > 50
    assert not (values["deaths"] - values["firearm_deaths"]).between(1, 9).any()
    assert hashlib.sha256(file.read_bytes()).hexdigest() not in json.dumps(published.build.manifest)


def test_an_approval_lapses_when_the_rules_no_longer_allow_it(build, records, tmp_path):
    study = build(records[records["manner"] != "Suicide"])
    assert "oxycodone" in " ".join(undertold.approve(study, all=True).table["words"])
    records[records["manner"] == "Suicide"].to_csv(tmp_path / "more.csv", index=False)
    undertold.apply(study.folder, records=tmp_path / "more.csv")
    undertold.publish(study.folder, tmp_path / "out", tables=["sex"], title="Deaths, 2015 on")
    assert undertold.open_study(tmp_path / "out").title == "Deaths, 2015 on"
    published = undertold.to_csv(undertold.topics(tmp_path / "out"))
    assert "river" in published
    assert "oxycodone" not in published


def test_leaving_out_a_rare_level_keeps_the_common_ones(own, tmp_path):
    notes = undertold.publish(own, tmp_path / "all", tables=["site"], again=True).notes
    assert any("--without-rare" in note for note in notes)
    undertold.publish(own, tmp_path / "common", tables=["site"], without_rare=True, again=True)
    result = undertold.prevalence(tmp_path / "common", by="site", topic=1)
    assert (result.table["records"].count(), result.source.selection) == (3, "Site: East or North or South")
    with pytest.raises(InputError, match="which every figure would name"):
        undertold.publish(own, tmp_path / "named", where={"site": ["North", RARE_SITE]})


def test_a_trends_shares_are_adjusted_over_its_own_years(build, records, tmp_path):
    long = records["text"].str.len() > records["text"].str.len().quantile(0.75)
    study = build(records.assign(year=records["year"].astype(str).mask(long, "")))
    undertold.publish(study, tmp_path / "out", tables=["year"])
    both = beside(lambda one: undertold.trend(one, topic=2), study, tmp_path / "out", ["year"])
    assert both["adjusted_share"].tolist() == pytest.approx(both["adjusted_share_"].tolist(), rel=5e-3)


def test_a_public_county_table_stays_live(own, tmp_path):
    undertold.publish(own, tmp_path / "out", tables=[], public="Overdose", again=True)
    ours, theirs = (
        models.double_lasso(undertold.open_study(study), question=Question(weighted=False))
        for study in (tmp_path / "out", own)
    )
    assert np.array_equal(ours.table["estimate"], theirs.table["estimate"])


def test_the_clearance_log_names_each_table_word_and_withheld_cell(published):
    log = (published.folder / "clearance-log.html").read_text()
    expected = ["Manner of death by sex", "Undetermined | Female", "Counts of 1 to 9", "No: by number only", "Overdose"]
    assert [words for words in expected if words not in log] == []
    assert all(word.replace("_", " ") in log for word in undertold.topics(published).table["word"].dropna())


def test_publishing_again_replaces_the_release_and_tells_of_the_earlier_one(own, tmp_path):
    out = tmp_path / "out"
    undertold.publish(own, out, tables=["sex"], where={"sex": ["Male", "Female"]}, again=True)
    table = undertold.prevalence(out, by="sex", topic=1)
    assert (table.table["group"].tolist(), table.source.selection) == (["Male", "Female"], "Sex: Male or Female")
    assert undertold.publish(own, tmp_path / "copy", tables=["sex"], where={"sex": ["Male", "Female"]}).finding
    with pytest.raises(InputError, match="could subtract them"):
        undertold.publish(own, out, tables=["manner"])
    assert undertold.prevalence(out, by="sex", topic=1).finding == table.finding
    assert "with other numbers" in undertold.publish(own, out, tables=["manner"], again=True).notes[-1]
    assert len(list(out.glob("builds/*/published"))) == 1
    (out / "study.toml").write_text((out / "study.toml").read_text().replace("min_count = 10", "min_count = 20"))
    with pytest.raises(StudyError, match="another policy"):
        undertold.topics(out)


def test_publishing_never_writes_over_other_files(own, study, tmp_path, cli):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "draft.txt").write_text("mine")
    for out in (tmp_path / "papers", tmp_path / "papers" / "draft.txt", study.folder, own.folder / "inside", tmp_path):
        result = cli("publish", own.folder, out)
        assert (result.returncode, "Traceback" in result.stderr) == (2, False), out
    assert [path.name for path in (tmp_path / "papers").iterdir()] == ["draft.txt"]
    assert not undertold.open_study(study.folder).published


def test_a_filtered_publication_describes_its_own_narratives(build, records, tmp_path):
    column, women = max(records.select_dtypes("str"), key=lambda name: records[name].str.len().mean()), "Female"
    longer = records.assign(**{column: records[column].mask(records["sex"] == women, records[column] + " word" * 200)})
    undertold.publish(build(longer), tmp_path / "out", where={"sex": women})
    median = re.search(r"median (\d+) words", undertold.data_statement(tmp_path / "out").finding)[1]
    assert int(median) > 200
