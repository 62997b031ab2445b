from dataclasses import asdict

import pytest

import undertold
from analysis.errors import DamagedError, InputError, StudyError
from analysis.study.draft import new_build
from analysis.study.openness import is_public
from analysis.study.scenes import Scene, add_scenes
from analysis.views.asking import asked
from analysis.views.heatmap import heatmap
from tests import made_up


def holds_the_name(folder):
    return any(made_up.RARE_NAME.lower().encode() in path.read_bytes() for path in folder.glob("builds/*/index/*"))


def test_earlier_builds_stay_until_removed_and_take_their_records_with_them(cli, study, build, records, tmp_path):
    add_scenes(study, [Scene("a", "Topics", asked=asdict(asked(heatmap, by="sex")))])
    report = undertold.report(study, tmp_path / "receipts.json").files[0]
    build(records[3:])
    current = build(records[3:], topics=5)
    weights = undertold.weights(current).table

    listed = undertold.builds(current).table
    assert listed["current"].tolist() == [True, False, False]
    assert listed.set_index("build")["records"].to_dict().items() >= {study.build.id: 1500}.items()
    assert holds_the_name(study.folder)
    assert undertold.verify(study.folder, report).table["as_made"].tolist() == ["same"]

    assert "removed: 1. Earlier builds kept: 1" in cli("builds", study.folder, "--remove", study.build.id).stderr
    assert not holds_the_name(study.folder)
    assert undertold.verify(study.folder, report).table["as_made"].tolist() == ["not checked"]
    for stale in (lambda: undertold.weights(study), lambda: undertold.open_study(study, build=study.build.id)):
        with pytest.raises(DamagedError, match="has been removed"):
            stale()

    assert undertold.builds(study, remove_earlier=True).table["build"].tolist() == [current.build.id]
    assert undertold.weights(study.folder).table.equals(weights)


def test_nothing_is_removed_by_mistake_during_a_build_or_beside_a_damaged_one(study, build, records):
    current = build(records, topics=5)
    for wrong in (current.build.id, "..", ""):
        with pytest.raises(InputError, match="nothing was removed"):
            undertold.builds(study, remove=[study.build.id, wrong])
    with new_build(study.folder), pytest.raises(StudyError, match="Another build"):
        undertold.builds(study, remove_earlier=True)
    (current.build.stages["atoms"].folder / "atoms.npy").unlink()
    with pytest.raises(DamagedError, match="were kept"):
        undertold.builds(study, remove_earlier=True)
    assert len(undertold.weights(study).table) == len(records)


def test_a_study_that_held_real_records_stays_restricted_once_they_are_removed(study):
    with new_build(study.folder) as draft:
        draft.drop(*draft.stages)
        draft.stage("records", "made up", lambda _: {"synthetic": True})
    undertold.builds(study, remove_earlier=True)
    assert not is_public(study.folder)
