import shutil

import pandas as pd
import pytest

import undertold
from analysis.demo.deaths import generate_deaths
from analysis.study.coding import desk
from analysis.study.coding.entries import ABSENT, PRESENT, Sheet
from analysis.study.coding.log import open_log
from analysis.study.coding.sheets import save_sheet
from analysis.views.coding.records import read_card
from analysis.views.coding.search import with_search
from analysis.views.subjects import Subject


@pytest.fixture(scope="session")
def deaths():
    return generate_deaths(records=4_000, seed=3)


class Team:
    """A small study of its own with one code, and coders who know the truth."""

    def __init__(self, folder, deaths):
        self.folder, self.table = folder, deaths.table
        self.truth = pd.Series(deaths.mentions["messages"].to_numpy(), deaths.table["PersonID"].astype(str))
        self.reopen()

    def reopen(self):
        self.study = undertold.open_study(self.folder)
        self.log = open_log(self.study)

    def write_sheet(self, name="Messages", words=("texted", "texts", "posted", "facebook")):
        sheet = with_search(self.study, Sheet(name, "Online contact is documented."), Subject(words=words))
        return save_sheet(self.log, sheet, author="A")

    def next_task(self, batch, coder):
        question = desk.next_turn(self.log, batch, coder).question
        return question and read_card(self.log, batch, *question).task

    def code(self, batch, coder, *, say=None, count=10**6):
        """Answer through the desk, one question at a time."""
        for _ in range(count):
            if not (task := self.next_task(batch, coder)):
                return
            desk.answer(self.log, task, say or (PRESENT if self.truth[task.record] else ABSENT), coder=coder)

    def code_at_once(self, batch, coder="A", *, records=None, say=None):
        tasks = (read_card(self.log, batch, 1, record, batch.codes[0]).task for record in records or batch.records)
        self.log.save(
            desk.entry("answer", task, say or (PRESENT if self.truth[task.record] else ABSENT), coder) for task in tasks
        )

    def rebuild(self, table):
        table.to_parquet(self.folder / "changed.parquet")
        build(self.folder, self.folder / "changed.parquet")
        self.reopen()


def build(folder, records):
    return undertold.build(folder, records=records, id="PersonID", topics=20, quick=True)


@pytest.fixture
def team(built_once, deaths, tmp_path):
    def make(folder):
        deaths.table.to_parquet(file := folder.with_suffix(".parquet"))
        return build(folder, file)

    return Team(shutil.copytree(built_once("coding", make).folder, tmp_path / "study"), deaths)
