from dataclasses import asdict
from shutil import copytree

import pytest

import undertold
from analysis.study.scenes import Scene, add_scenes
from analysis.views.asking import asked
from analysis.views.heatmap import heatmap
from analysis.views.prevalence import prevalence
from analysis.views.regression import regression
from analysis.views.subjects import Subject
from analysis.views.trends import trend
from tests.reports.typed import HOSTILE, NOTES


@pytest.fixture(scope="session")
def talked(built_once, records):
    """A small study with a talk of four figures, in which people have typed awkward things. Don't change it."""

    def make(folder):
        table = records.assign(site=records["site"].replace({"East": "=1+1", "South": "<r><t>&</t></r>"}))
        table.to_csv(file := folder.with_name("talked.csv"), index=False)
        study = undertold.build(folder, records=file, topics=8, quick=True)
        undertold.define(study, "Debt", words="rent, debt")
        undertold.label(study, 1, HOSTILE)
        questions = {
            "Pills": asked(regression, subject=Subject(words=("zolpidem",)), on=(("sex", None), ("site", None))),
            "Debt": asked(prevalence, subject=Subject(concept="debt"), by="manner"),
            HOSTILE: asked(heatmap, by="site", rows_shown="unfolded"),
            "Topic 2": asked(trend, subject=Subject(2), where=(("site", "North"),)),
        }
        scenes = [Scene(str(at), title, NOTES, asked=asdict(one)) for at, (title, one) in enumerate(questions.items())]
        add_scenes(study, [*scenes, Scene("probe", "A probe", page="pronouns")])
        return study

    return built_once("talked", make)


@pytest.fixture(scope="session")
def written(talked, tmp_path_factory):
    """The folder of that study's report."""
    return undertold.report(talked, tmp_path_factory.mktemp("report")).files[0].parent


@pytest.fixture
def later(talked, tmp_path):
    """A copy of that study to change, under another name."""
    return copytree(talked.folder, tmp_path / "renamed")
