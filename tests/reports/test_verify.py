"""Proving a report later, and finding why the study has moved on."""

import json
import shutil
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation

import undertold
from analysis.reports import files
from analysis.reports.comparing import Table, differences
from analysis.study.scenes import Scene, add_scenes
from analysis.study.settings import write_settings
from tests import made_up


@pytest.fixture
def verify(cli):
    def run(study, file, *options):
        result = cli("verify", study, file, *options, "--format", "json")
        assert result.stdout, result.stderr
        return result.returncode, json.loads(result.stdout)

    return run


def column(rows, name):
    return [row[name] for row in rows]


def forged(written, tmp_path, change):
    receipts = json.loads((written / "receipts.json").read_bytes())
    change(receipts["figures"])
    (file := tmp_path / "forged.json").write_text(json.dumps(receipts))
    return file


@pytest.mark.parametrize("name", ["", *files.NAMES.values()])
def test_every_format_verifies_in_a_folder_that_was_renamed(name, later, written, verify):
    status, rows = verify(later, written / name)
    assert (status, column(rows, "as_made"), column(rows, "now")) == (0, ["same"] * 4, ["same"] * 4)
    assert min(column(rows, "numbers")) > 10


def test_after_a_year_of_records_and_edits_the_old_numbers_are_proved(later, written, records, tmp_path, verify, cli):
    new = made_up.records(300, seed=1).assign(year=2021, site="South")
    new.to_csv(tmp_path / "2021.csv", index=False)
    undertold.apply(later, records=tmp_path / "2021.csv")
    undertold.define(later, "Debt", words="rent, debt, loan")
    status, rows = verify(later, written / "report.html")
    assert (status, column(rows, "as_made")) == (3, ["same"] * 4)
    assert rows[0]["why"] == "300 records were added"
    assert rows[1]["why"] == "300 records were added; a concept was changed"
    assert verify(later, written, "--as-made")[0] == 0

    cell = next(
        row
        for row in verify(later, written / "tables.xlsx", "--cells")[1]
        if (row["figure"], row["row"], row["column"]) == (2, "Suicide", "mentions")
    )
    old, added = (table["text"][table["manner"] == "Suicide"] for table in (records, new))
    assert cell["reported"] == old.str.contains(r"\b(?:rent|debt)\b").sum()
    assert cell["recomputed"] == sum(texts.str.contains(r"\b(?:rent|debt|loan)\b").sum() for texts in (old, added))
    assert "Figure 1: 300 records were added. For example, " in cli("verify", later, written).stderr


def test_only_the_changes_that_touch_a_figure_are_blamed(later, written, verify):
    undertold.label(later, 2, "Renamed")
    status, rows = verify(later, written)
    assert (status, column(rows, "now")) == (0, ["same", "same", "same numbers", "same numbers"])
    undertold.define(later, "Debt", words="river")
    status, rows = verify(later, written)
    assert (status, column(rows, "as_made")) == (3, ["same"] * 4)
    concept, label = "a concept was changed", "a topic was renamed, hidden or shown"
    assert column(rows, "why") == ["", concept, f"{concept}; {label}", label]


def test_agreement_is_proved_after_coders_change_their_answers(demo_study, tmp_path, verify):
    study = undertold.open_study(shutil.copytree(demo_study.folder, tmp_path / "study"))
    add_scenes(study, [Scene("a", "Agreement", asked={"view": "agreement", "question": {}})])
    undertold.report(study, file := tmp_path / "receipts.json")
    answers = [one for one in study.workspace.history("coding") if one.key.startswith("answer/")]
    same = answers[0].value["value"]
    study.workspace.save_all("coding", [(one.key, one.value | {"value": same}, one.author) for one in answers[::3]])
    status, (row,) = verify(study.folder, file)
    assert (status, row["as_made"], row["why"]) == (3, "same", "the coding was added to or changed")


def test_a_refit_is_not_mistaken_for_a_change_in_a_topic(later, written, talked, verify):
    undertold.build(later, records=talked.folder.with_name("talked.csv"), topics=6, quick=True)
    status, rows = verify(later, written)
    assert (status, column(rows, "as_made")) == (3, ["same"] * 4)
    assert column(rows, "now") == ["same", "same", "differs", "not checked"]
    assert all("refitted" in why for why in column(rows, "why")[2:])

    shutil.rmtree(later / "builds" / talked.build.id)
    status, rows = verify(later, written)
    assert (status, column(rows, "as_made"), rows[0]["now"]) == (1, ["not checked"] * 4, "same")


def test_a_tighter_policy_prints_nothing_that_it_withholds(later, written, cli, verify):
    debt = json.loads((written / "receipts.json").read_bytes())["figures"][1]
    homicide = next(dict(zip(debt["columns"], row, strict=True)) for row in debt["rows"] if "Homicide" in row)
    write_settings(later, {"policy": {"min_count": homicide["mentions"] + 1}})
    status, cells = verify(later, written, "--cells")
    assert (status, set(column(cells, "reported"))) == (1, {None})
    hidden = [cell for cell in cells if cell["row"] == "Homicide" and cell["column"] in ("mentions", "share")]
    assert column(hidden, "recomputed") == [None] * 4
    assert all(cell["why"].startswith("the policy changed (min_count from 10 to") for cell in hidden)
    assert all("→" not in example for example in column(verify(later, written)[1], "example"))


def test_a_looser_policy_still_proves_the_report(later, written, verify):
    write_settings(later, {"policy": {"min_count": 1}})
    status, rows = verify(later, written)
    assert (status, column(rows, "as_made")) == (3, ["same"] * 4)
    assert rows[1]["why"] == "the policy changed (min_count from 10 to 1)"


def test_a_receipt_cannot_lower_the_policy_or_test_a_guess(talked, written, tmp_path, verify):
    def guessing(count):
        def change(figures):
            figures[:] = [debt := figures[1]]
            debt["policy"]["min_count"] = 1
            next(row for row in debt["rows"] if "withheld" in row)[debt["columns"].index("mentions")] = count

        return verify(talked.folder, forged(written, tmp_path, change), "--cells")

    first, *others = map(guessing, range(1, 10))
    assert all(other == first for other in others)
    assert set(column(first[1], "recomputed")) == {None}


def test_an_altered_number_is_found_in_every_format(talked, written, tmp_path, verify):
    def add_one(figures):
        figures[1]["rows"][0][figures[1]["columns"].index("records")] += 1

    book = openpyxl.load_workbook(written / "tables.xlsx")
    book.save(tmp_path / "saved.xlsx")
    assert verify(talked.folder, tmp_path / "saved.xlsx")[0] == 0
    next(cell for row in book["2 Debt"] for cell in row if isinstance(cell.value, int)).value += 1
    book.save(tmp_path / "edited.xlsx")
    deck = Presentation(written / "slides.pptx")
    next(shape for shape in deck.slides[2].shapes if shape.name == "Finding 2").text = "It is 99%."
    deck.save(tmp_path / "edited.pptx")
    before, mark, after = (written / "report.html").read_text(encoding="utf-8").partition('id="figure-2"')
    edited = before + mark + after.replace('<td class="n">', '<td class="n">1', 1)
    (tmp_path / "edited.html").write_text(edited, encoding="utf-8", newline="\r\n")
    for file in [forged(written, tmp_path, add_one), *tmp_path.glob("edited.*")]:
        status, rows = verify(talked.folder, file)
        assert (status, column(rows, "as_made")) == (1, ["same", "differs", "same", "same"]), file.name


def test_a_folder_is_not_proved_by_its_receipts_alone(talked, written, tmp_path):
    book = openpyxl.load_workbook(file := shutil.copytree(written, tmp_path / "report") / "tables.xlsx")
    next(cell for row in book["2 Debt"] for cell in row if isinstance(cell.value, int)).value += 1
    book.save(file)
    result = undertold.verify(talked, file.parent)
    assert result.table["as_made"].tolist() == ["same", "differs", "same", "same"]
    assert not result.details["reproduced"]
    assert any("tables.xlsx" in note for note in result.notes)


def test_what_is_no_report_is_refused(talked, written, tmp_path, cli, monkeypatch):
    whole = (written / "slides.pptx").read_bytes()
    bad = {"a.json": b"{}", "b.json": b'{"undertold_receipts": 2}', "c.html": b"<p>Hello", "d": b"", "e": whole[:9999]}
    bad["f.json"] = b'{"figures":' + b"[" * 100_000
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    openpyxl.Workbook().save(tmp_path / "g.xlsx")
    Presentation().save(tmp_path / "h.pptx")
    with zipfile.ZipFile(tmp_path / "i.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("large", bytes(2 * 10**6))
    forged(written, tmp_path, lambda figures: figures[0].update(view="topics.topic_weights"))
    monkeypatch.setattr(files, "LARGEST", 10**6)
    for file in [*tmp_path.iterdir(), tmp_path / "missing.html"]:
        result = cli("verify", talked.folder, file)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr


def test_a_receipts_build_is_never_a_path(talked, written, tmp_path, verify):
    def redirect(figures):
        figures[0]["build"] = f"../builds/{talked.build.id}"

    assert verify(talked.folder, forged(written, tmp_path, redirect))[1][0]["as_made"] == "not checked"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_rows_match_in_any_order_and_one_change_is_one_difference(data):
    names = data.draw(st.lists(st.tuples(*[st.sampled_from("abc")] * 2), min_size=1, unique=True))
    rows = [[*name, data.draw(st.integers(0, 10**9)), data.draw(st.floats(0.01, 1))] for name in names]
    columns, moved = ["term", "level", "records", "share"], [list(row) for row in data.draw(st.permutations(rows))]
    moved[-1][3] *= 1 + 1e-12
    assert differences(Table(columns, rows), Table(columns, moved)) == []
    moved[0][2] += 1
    (found,) = differences(Table(columns, rows), Table(columns, moved))
    assert (found.column, found.before + 1, found.after) == ("records", moved[0][2], moved[0][2])
