import errno
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.errors import InputError, StudyError
from analysis.study.draft import new_build
from analysis.study.labels import topic_labels
from analysis.study.narratives import Narratives
from analysis.workspace import Workspace
from tests import dashboard, made_up


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def weights(study):
    return undertold.weights(study).table.set_index("id")


@pytest.mark.parametrize("embedding", ["pmi", pytest.param("word2vec", marks=pytest.mark.gensim)])
def test_the_same_input_and_seed_give_the_same_model_in_another_process(build, records, tmp_path, embedding):
    first = build(records, embedding=embedding, seed=3)
    records.to_parquet(tmp_path / "same.parquet")
    options = [
        "--records",
        tmp_path / "same.parquet",
        "--topics",
        "8",
        "--seed",
        "3",
        "--embedding",
        embedding,
        "--quick",
    ]
    command = [sys.executable, "-m", "undertold", "build", tmp_path / "again", *options]
    subprocess.run(command, env=dashboard.environment(PYTHONHASHSEED="7"), check=True, capture_output=True)
    pd.testing.assert_frame_equal(weights(first), weights(tmp_path / "again"), check_exact=True)


def test_weights_have_a_row_for_every_record_and_agree_with_presence(study, records):
    table = weights(study)
    assert table.index.tolist() == records["id"].tolist()
    assert np.flatnonzero(table.isna().all(axis=1)).tolist() == list(range(10, 25))
    assert table.dropna().sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    shares = undertold.prevalence(study, by="site").table
    assert shares.groupby("topic")["mentions"].sum().tolist() == (table > 0).sum().tolist()


def test_unchanged_stages_are_reused_and_an_open_study_keeps_its_numbers(study, build, records):
    before = weights(study)
    assert undertold.build(study, quick=True).build.id == study.build.id
    newer = build(records, topics=5)
    same = {
        name
        for name, stage in newer.build.stages.items()
        if all(path.samefile(study.build.stages[name].folder / path.name) for path in stage.folder.iterdir())
    }
    assert same == {"records", "index", "vocabulary", "terms", "vectors"}
    assert weights(newer).shape[1] == 5
    assert weights(undertold.open_study(study.folder, build=study.build.id)).equals(before)
    assert {path.suffix for path in contents(study.folder / "builds")} == {".json", ".npy", ".parquet"}


def test_a_rebuild_keeps_the_owners_policy_comments_and_masked_words(study, build, records):
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("min_count = 10", "min_count = 25  # Our agreement"))
    build(records, mask=["river"])
    build(records, mask=["lake"])
    rebuilt = build(records)
    assert "min_count = 25  # Our agreement" in settings.read_text()
    assert rebuilt.policy.min_count == 25
    assert {"river", "lake"}.isdisjoint(rebuilt.part(Narratives).terms)


@pytest.mark.parametrize(
    ("right", "wrong"), [("min_count", "mincount"), ("[policy]", "[policies]"), ("[policy]", ""), ("= 10", "= ten")]
)
def test_a_mistyped_policy_is_refused_and_never_ignored(study, right, wrong):
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace(right, wrong))
    with pytest.raises(InputError, match=r"study\.toml"):
        undertold.open_study(study.folder)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table, ["--text", "story"], "story"),
        (lambda table: table, ["--role", "manner=kind"], "kind"),
        (lambda table: table.assign(id=table["id"].str[:-1]), [], "id"),
        (lambda table: table[:0], [], "no r"),
        (lambda table: table[:30], [], "at least 50 records"),
        (lambda table: table.assign(text=""), ["--text", "text"], "has none"),
        (lambda table: table.assign(text=f"{made_up.RARE_NAME} fell"), [], "too little text"),
        (lambda table: table.assign(text=table["text"].str.split().str[1]), [], "single words"),
        (lambda table: table, ["--topics", "500"], "more than the"),
        (lambda table: table, ["--topics", "0"], "topics"),
        (lambda table: table, ["--embedding", "glove"], "glove"),
        (lambda table: table, ["--atoms", "atoms.npy"], "Give both"),
        (None, [], "bad.csv"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_study_alone(cli, study, records, tmp_path, change, options, message):
    if change:
        change(records).to_csv(tmp_path / "bad.csv", index=False)
    before = contents(study.folder)
    for folder in (study.folder, tmp_path / "new"):
        result = cli("build", folder, "--records", tmp_path / "bad.csv", "--quick", *options)
        assert result.returncode == 2
        assert message in result.stderr.splitlines()[-1]
        assert made_up.RARE_NAME.lower() not in result.stderr.lower()
    assert contents(study.folder) == before
    assert not (tmp_path / "new").exists()


KILLED_AT_EACH_WRITE = """
import itertools, json, os, shutil, sys, undertold
original, copy, records = sys.argv[1:]
undertold.build(shutil.copytree(original, copy), records=records, topics=5, quick=True)
served = []
for limit in itertools.count(1, 4):
    shutil.rmtree(copy)
    shutil.copytree(original, copy)
    if not os.fork():
        steps = itertools.count(1)
        changes = lambda event, args: event in ("os.mkdir", "os.rename", "os.link") or (event == "open" and args[2] & 3)
        sys.addaudithook(lambda event, args: changes(event, args) and next(steps) == limit and os._exit(9))
        undertold.build(copy, records=records, topics=5, quick=True)
        os._exit(0)
    finished = os.wait()[1] == 0
    served.append(undertold.weights(copy).table.shape)
    if finished:
        break
print(json.dumps(served))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_build_killed_at_any_write_leaves_a_whole_study(study, records, tmp_path):
    records[:400].to_csv(tmp_path / "fewer.csv", index=False)
    command = [sys.executable, "-c", KILLED_AT_EACH_WRITE, study.folder, tmp_path / "copy", tmp_path / "fewer.csv"]
    served = json.loads(subprocess.run(command, env=dashboard.environment(), check=True, capture_output=True).stdout)
    assert len(served) > 15
    assert served == sorted(served, reverse=True)
    assert {tuple(shape) for shape in served} == {(1500, 9), (400, 6)}


def test_a_full_disk_or_a_second_build_gets_a_message(study, build, records, monkeypatch):
    before = contents(study.folder)
    with new_build(study.folder), pytest.raises(StudyError, match="Another build"):
        build(records, topics=5)

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(np, "save", full)
    with pytest.raises(StudyError, match="No space left"):
        build(records, topics=5)
    assert contents(study.folder) == before


def test_a_damaged_file_is_named_and_a_rebuild_mends_it(study):
    before = weights(study)
    bits = study.build.stages["assignment"].folder / "bits.npy"
    bits.write_bytes(bits.read_bytes()[:200])
    with pytest.raises(StudyError, match=r"bits\.npy"):
        undertold.prevalence(study.folder, by="sex")
    assert weights(undertold.build(study, quick=True)).equals(before)
    assert len(undertold.prevalence(study.folder, by="sex").table) == 24
    shutil.rmtree(study.folder / "builds")
    assert weights(undertold.build(study, quick=True)).equals(before)


def test_weights_never_overwrite_another_file(cli, study, records, tmp_path):
    records.to_parquet(source := tmp_path / "source.parquet")
    assert [
        cli("weights", study.folder, "--out", out).returncode for out in (source, *[tmp_path / "w.parquet"] * 2)
    ] == [2, 0, 0]
    assert pd.read_parquet(source).shape == records.shape


def test_a_year_that_codes_a_role_differently_is_refused(study, tmp_path):
    year = made_up.records(100, seed=1)
    year.assign(sex=year["sex"].str[:1]).to_csv(tmp_path / "year.csv", index=False)
    with pytest.raises(InputError, match="coded differently"):
        undertold.apply(study, records=tmp_path / "year.csv")


def test_a_newer_format_is_refused(cli, study):
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("format = 1", "format = 2"))
    for command in ("topics", "build"):
        assert "Upgrade Undertold" in cli(command, study.folder).stderr


def test_a_moved_study_opens_and_rebuilds_from_a_file_inside_it(records, tmp_path):
    (tmp_path / "here").mkdir()
    records.to_csv(tmp_path / "here" / "deaths.csv", index=False)
    before = weights(undertold.build(tmp_path / "here", records=tmp_path / "here" / "deaths.csv", quick=True))
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    assert weights(moved).equals(before)
    assert weights(undertold.build(moved, quick=True)).equals(before)


def test_the_demo_never_replaces_real_records(study):
    with pytest.raises(StudyError, match="real data"):
        undertold.demo(study.folder, records=200)


def test_real_records_built_over_the_demo_are_not_marked_synthetic(build, records, tmp_path):
    assert undertold.build(undertold.demo(tmp_path / "study", records=400, quick=True), quick=True).synthetic
    study = build(records)
    assert (study.synthetic, study.title) == (False, "study")


def test_no_concurrent_edit_is_lost(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Workspace(tmp_path / "w.sqlite").save("note", str(n % 50), n), range(100)))
    workspace = Workspace(tmp_path / "w.sqlite")
    assert sorted(revision.value for revision in workspace.history("note")) == list(range(100))
    assert len(workspace.current("note")) == 50
    assert (workspace.revision("no"), workspace.revision(excluding="no")) == (100, 0)


def test_applying_a_year_keeps_topics_labels_and_old_weights(study, records, tmp_path):
    undertold.label(study, 1, "Mine")
    year = made_up.records(200, seed=1).assign(year=2014).drop(columns="site")
    year["sex"] = year["sex"].str.upper()
    year.loc[50:, "text"] += " Unheard novelty."
    copy = records[100:101].assign(id="copy", year=2014)
    pd.concat([year, records[:7], copy]).drop(columns="site").to_csv(tmp_path / "year.csv", index=False)

    report = undertold.apply(study, records=tmp_path / "year.csv")
    assert report.table.loc[0, ["records_read", "added", "repeated_ids"]].tolist() == [208, 201, 7]
    assert 0.05 < report.table.loc[0, "unknown_share"] < 0.15
    assert "site" in report.notes[0]
    after = undertold.open_study(study.folder)
    assert weights(after)[:1500].equals(weights(study))
    assert weights(after).loc["copy"].tolist() == weights(study).iloc[100].tolist()
    assert topic_labels(after)[0] == "Mine"
    factors = after.part(Narratives).factors
    assert (factors["year"].levels[0], factors["sex"].levels) == ("2014", ("Male", "Female", "Unknown"))

    assert undertold.apply(study, records=tmp_path / "year.csv").table.loc[0, "added"] == 0
    assert weights(undertold.build(study, quick=True)).equals(weights(after))


def test_narratives_read_in_uneven_parts_are_stored_in_order(records, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.intake.formats._PART_ROWS", 333)
    records[["text"]][:1400].to_parquet(tmp_path / "alone.parquet")
    records[["text"]][1400:].to_parquet(tmp_path / "later.parquet")
    study = undertold.build(tmp_path / "alone", records=tmp_path / "alone.parquet", quick=True)
    undertold.apply(study, records=tmp_path / "later.parquet")
    stored = undertold.open_study(study.folder).build.stages["records"]
    assert stored.facts["report"]["narratives"] == {"text": {"text": 1385, "placeholder": 10, "empty": 5}}
    for row in (0, 332, 333, 499, 500, 1399, 1400, 1499):
        assert stored.row("narratives", row) == {"text": records["text"][row].strip()}


def test_a_file_without_ids_is_numbered_on_and_not_added_twice(build, records, tmp_path):
    study = build(records.drop(columns="id"))
    made_up.records(60, seed=1).drop(columns="id").to_csv(tmp_path / "year.csv", index=False)
    assert [undertold.apply(study, records=tmp_path / "year.csv").table.loc[0, "added"] for _ in range(2)] == [60, 0]
    assert weights(study.folder).index.tolist() == [str(row) for row in range(1, 1561)]


@pytest.mark.parametrize(("vectors", "atoms"), [("v.txt", "a.csv"), ("v.bin", "a.npy"), ("v.npy", "a.npy")])
def test_an_exported_model_gives_the_same_weights(study, build, records, tmp_path, vectors, atoms):
    files = {"vectors": tmp_path / vectors, "atoms": tmp_path / atoms}
    undertold.export_model(study, **files)
    again = build(records, "again", topics=None, **files)
    assert weights(again).equals(weights(study))
    assert undertold.topics(again).table.equals(undertold.topics(study).table)


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"index": False},
        {"header": False},
        {"sep": ";", "decimal": ","},
        {"sep": " ", "header": False, "index": False},
    ],
)
def test_atoms_as_people_save_them(tmp_path, saved):
    from analysis.build.atom_files import read_atoms

    atoms = np.random.default_rng(0).standard_normal((4, 6))
    pd.DataFrame(atoms).to_csv(tmp_path / "atoms.csv", **saved)
    assert read_atoms(tmp_path / "atoms.csv") == pytest.approx(atoms)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.npy", lambda path: np.save(path, np.ones((4, 3))), "dimensions"),
        ("a.npy", lambda path: np.save(path, np.array([{}, {}])), "numpy.save"),
        ("a.pkl", lambda path: path.write_bytes(b"\x80\x04"), "pickles"),
    ],
)
def test_unusable_atoms_are_refused(study, build, records, tmp_path, name, write, message):
    undertold.export_model(study, vectors=tmp_path / "v.txt")
    write(tmp_path / name)
    with pytest.raises(InputError, match=message):
        build(records, vectors=tmp_path / "v.txt", atoms=tmp_path / name)
