"""Several people coding one study."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import undertold
from analysis.errors import InputError
from analysis.study.coding import batches, desk
from analysis.study.coding.batches import Team
from analysis.study.coding.entries import ABSENT, DISPUTED, PRESENT, SKIPPED, UNCLEAR
from analysis.study.coding.sheets import add_coder, save_sheet
from analysis.views.coding.codebook import codebook_html
from analysis.views.coding.search import find_hits, with_search
from analysis.views.subjects import Subject


def random_batch(team, size, readers=2, **more):
    return batches.random_batch(team.log, (team.write_sheet().key,), size=size, team=Team(readers=readers, **more))


def verdicts(team, batch):
    return Counter(item.verdict for _, _, item in team.log.items_of(batch.codes[0], [batch]))


def test_six_people_share_a_batch_and_lose_nothing(team):
    batch = random_batch(team, 90)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda coder: team.code(batch, coder), "ABCDEF"))
    team.reopen()
    answers = undertold.answers(team.folder).table
    readers = answers.groupby("record")["coder"].nunique()
    assert (len(readers), readers.min()) == (90, 2)
    assert len(answers) <= 180 + 12, "only the last few may get a spare reading"
    assert (answers["value"] == answers["record"].map(team.truth).map({True: PRESENT, False: ABSENT})).all()


def test_a_record_goes_to_no_more_screens_than_it_needs_and_stays_through_a_reload(team):
    batch = random_batch(team, 10)
    shown = [team.next_task(batch, coder).record for coder in "ABCDEF"]
    assert shown == [batch.records[place] for place in (0, 0, 1, 1, 2, 2)]
    assert team.next_task(batch, "D").record == shown[3]


def test_a_question_asked_before_a_restart_can_be_answered_after_it(team):
    batch = random_batch(team, 3, readers=1)
    task = team.next_task(batch, "A")
    team.reopen()
    desk.answer(team.log, task, PRESENT, coder="A")
    assert team.next_task(batch, "A").record == batch.records[1]


def test_several_codes_are_asked_of_one_narrative_in_turn(team):
    codes = (team.write_sheet().key, team.write_sheet("Debt", ("debts",)).key)
    batch, asked = batches.random_batch(team.log, codes, size=2, team=Team(readers=1)), []
    while task := team.next_task(batch, "A"):
        asked.append((task.record, task.code))
        desk.answer(team.log, task, ABSENT, coder="A")
    assert asked == [(record, code) for record in batch.records for code in codes]


def test_a_skipped_narrative_goes_to_someone_else_and_a_closed_batch_to_nobody(team):
    batch = random_batch(team, 1, readers=1, coders=("A", "B"))
    team.code(batch, "A", say=SKIPPED)
    assert verdicts(team, batch) == {UNCLEAR: 1}
    assert team.next_task(batch, "C") is None
    team.code(batch, "B", say=ABSENT)
    assert verdicts(team, batch) == {ABSENT: 1}


def test_disagreements_are_hidden_until_coded_then_recoded_and_adjudicated(team):
    batch = random_batch(team, 6, readers=0)
    first = team.next_task(batch, "A")
    team.code(batch, "A", say=PRESENT, count=2)
    team.code(batch, "A", say=ABSENT)
    team.code(batch, "B", say=ABSENT)
    assert len(desk.to_settle(team.log, batch, "A")) == 2
    assert desk.to_settle(team.log, batch, "C") == []

    assert desk.open_recoding(team.log, batch, author="A") == 2
    with pytest.raises(InputError, match="stands as you gave it"):
        desk.answer(team.log, first, ABSENT, coder="A")
    team.code(batch, "A", say=ABSENT, count=1)
    team.code(batch, "A", say=PRESENT)
    assert verdicts(team, batch) == {ABSENT: 5, DISPUTED: 1}
    desk.decide(team.log, replace(first, record=batch.records[1]), PRESENT, author="B")
    assert verdicts(team, batch) == {ABSENT: 5, PRESENT: 1}

    agreed = undertold.agreement(team.folder, by="round").table.query("measure == 'percent'")
    assert agreed["value"].tolist() == pytest.approx([4 / 6, 5 / 6])


def test_answers_follow_their_records_through_a_rebuild(team):
    sheet = team.write_sheet()
    scores = find_hits(team.study, sheet).mentioned.astype(float)
    batch = batches.draw_sample(team.log, sheet.key, scores, ranking="hits", size=200, team=Team(readers=1))
    team.code_at_once(batch)
    before, ids = undertold.count(team.folder).table, team.table["PersonID"].astype(str)
    changed, respaced = (ids == batch.records[place] for place in (5, 6))
    table = team.table.copy()
    table.loc[changed, "NarrativeLE"] = "A new account was filed."
    table.loc[respaced, ["NarrativeCME", "NarrativeLE"]] = table[respaced].replace(" was ", "\r\nwas  ", regex=True)
    later = team.table.head(300).assign(PersonID=lambda frame: frame["PersonID"] + 10**6)
    team.rebuild(pd.concat([later, table.iloc[::-1]]))

    assert len(undertold.answers(team.folder).table) == 199
    result = undertold.count(team.folder)
    assert result.finding.startswith("Provisionally")
    assert "The text of 1 coded narrative has changed" in " ".join(result.notes)
    assert "added since the draw" in " ".join(result.notes)
    assert team.next_task(batch, "A").record == batch.records[5]
    team.code(batch, "A")
    pd.testing.assert_frame_equal(undertold.count(team.folder).table, before)


def test_sheets_keep_their_versions_and_export(team, cli, tmp_path):
    first = team.write_sheet("=Messages <b>")
    second = save_sheet(team.log, replace(first, examples="<script>x</script>"), author="B")
    assert save_sheet(team.log, second, author="A").version == 2
    with pytest.raises(InputError, match="B saved version 2 while you were editing"):
        save_sheet(team.log, replace(first, definition="Another."), author="A")
    with pytest.raises(InputError, match="Another code has that name"):
        team.write_sheet("=messages  <B>")
    listed = undertold.codebook(team.folder, all_versions=True)
    assert listed.table[["version", "author"]].to_numpy().tolist() == [[1, "A"], [2, "B"]]
    assert "<script>" not in codebook_html(listed)
    assert "\n'=Messages" in cli("codebook", team.folder, "--format", "csv").stdout
    book = tmp_path / "book.html"
    assert cli("codebook", team.folder, "--out", book).returncode == 0
    assert "Online contact is documented." in book.read_text()
    assert cli("codebook", team.folder, "--out", book).returncode == 0
    book.write_text(edited := book.read_text().replace("Online", "Any"))
    assert "has been edited since" in cli("codebook", team.folder, "--out", book).stderr
    assert book.read_text() == edited


def test_a_sheet_may_not_quote_a_narrative(team):
    quoted = max(team.table["NarrativeCME"].dropna(), key=len)
    with pytest.raises(InputError, match="word for word") as refusal:
        save_sheet(team.log, replace(team.write_sheet(), examples=quoted), author="A")
    assert quoted[:30] not in str(refusal.value)


def test_a_topic_from_an_earlier_model_is_searched_by_its_words(team):
    sheet = with_search(team.study, team.write_sheet(), Subject(topic=3))
    assert find_hits(team.study, sheet).key == 3
    assert find_hits(team.study, replace(sheet, model="earlier")).key == ",".join(sheet.words)


def test_a_coder_has_one_name_however_it_is_typed(team):
    assert [add_coder(team.log, name) for name in ("Coder  A ", "CODER A")] == ["Coder A", "Coder A"]
    with pytest.raises(InputError, match="needs a name"):
        add_coder(team.log, "  ")
