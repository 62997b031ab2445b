import csv
import gzip
import io
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from analysis.intake import delimited, formats, limits
from analysis.intake.levels import tidy
from analysis.intake.tables import TableFile, column_names, read_table
from analysis.text.cells import to_numbers

HEADER = ["fips", "county", "deaths", "story"]
ROWS = [
    ["01001", "Doña Ana", "12", 'He said "secret", then\nleft'],
    ["01003", "Baldwin", "Suppressed", "It’s a secret; see above"],
    ["17031", "Cook", "1-9", None],
    ["17043", "DuPage", "40", "Secret"],
]
CLEAN = pd.DataFrame(ROWS, columns=HEADER, dtype="str")


def text(rows=(HEADER, *ROWS), **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


AS_SAVED = {
    "plain": text(),
    **{f"separated by {mark!r}": text(delimiter=mark) for mark in "\t;|"},
    **{encoding: text().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "windows line ends": text().replace("\n", "\r\n"),
    "old mac line ends": text().replace("\n", "\r"),
    "gzip": gzip.compress(text().encode("cp1252")),
    "separator line": "sep=;\n" + text(delimiter=";"),
    "title": "Deaths by county, 2019\n\n" + text(),
    "title from a spreadsheet": "Deaths,,,\nExported:,today,,\n,,,\n" + text(),
    "notes": text() + '"---"\n"Dataset: deaths"\n"2020."',
    "notes from a spreadsheet": text() + ",,,\nCounts under 10 are hidden,,,\nCDC,,,\n",
    "source with a comma": text() + "Source: CDC, 2019\n",
    "total": text() + "Total,,52,\n",
    "blank rows": text([HEADER, [], *ROWS[:2], [""] * 4, ["  "], *ROWS[2:], []]),
    "two exports end to end": text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "units": text([HEADER, ["", "", "(count)", ""], *ROWS]),
    "stray spaces": text([[f" {cell or ''}\xa0" for cell in row] for row in (HEADER, *ROWS)]),
    "padded with NUL": text().replace("Cook", "Cook\0").replace("Baldwin", "Baldwin \0\0"),
    "space before quotes": text(delimiter="\a", quoting=csv.QUOTE_ALL).replace("\a", ", "),
    "no last line end": text().rstrip(),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_saved_reads_like_the_clean_one(save, content):
    pd.testing.assert_frame_equal(read_table(save(content)), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["red", "Doña"])
@pytest.mark.parametrize("rows", [1, 2, 41])
def test_a_terminals_colour_codes_do_not_hide_the_encoding(save, encoding, word, rows):
    cell = f"\x1b[31m{word}\x1b[0m"
    saved = save(text([["id", "story"], *([row, cell] for row in range(rows))]).encode(encoding))
    assert read_table(saved)["story"].tolist() == [cell] * rows


def test_a_level_padded_with_nul_is_the_same_level():
    assert tidy("Male\0\0") == "Male"


WRITERS = {
    "table.parquet": lambda path: CLEAN.to_parquet(path),
    "table.xlsx": lambda path: CLEAN.to_excel(path, index=False, startrow=2, startcol=1),
    "table.jsonl": lambda path: CLEAN.to_json(path, orient="records", lines=True),
    "table.json": lambda path: CLEAN.to_json(path, orient="records", indent=2),
    "table.dta": lambda path: pyreadstat.write_dta(CLEAN.fillna(""), path),
    "table.sav": lambda path: pyreadstat.write_sav(CLEAN.fillna(""), path),
    "table.sas7bdat": lambda path: pyreadstat.write_sas7bdat(CLEAN.fillna(""), path),
    # CLEAN as xlwt and odfpy saved it, since no dependency writes these.
    "table.xls": lambda path: shutil.copyfile(Path(__file__).with_name(path.name), path),
    "table.ods": lambda path: shutil.copyfile(Path(__file__).with_name(path.name), path),
    "table.xpt": lambda path: pyreadstat.write_xport(CLEAN.fillna(""), path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("part_rows", [2, 3, 100])
def test_every_format_reads_alike(tmp_path, monkeypatch, name, part_rows):
    monkeypatch.setattr(formats, "_PART_ROWS", part_rows)
    WRITERS[name](tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name), CLEAN)
    pd.testing.assert_frame_equal(read_table(tmp_path / name, columns=["story", "fips"]), CLEAN[["story", "fips"]])


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "table.xpt"])
def test_a_truncated_file_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: -120 if name == "table.dta" else -30])
    with pytest.raises(InputError, match=f"Can't read {name}"):
        read_table(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text()[:-12], "row 4 below the header has 2 cells"),
        (text() + "170", "row 5 below the header has 1 cell "),
        (text() + '17089,Kane,3,"A secret that', "quotation mark is never closed"),
        (text() + "17089,Kane,3,A secret, unquoted\n", "row 5 below the header has 5 cells"),
        (text([HEADER, ROWS[1], ["secret second line"], *ROWS[2:]]), "row 2 below the header has 1 cell "),
        (gzip.compress(text().encode(), mtime=0)[:-15], "cut short"),
        (text(delimiter="\t") + '1\ta\t2\t"Secret\n2\tb\t3\t6\' 2" tall\n', "row 5 .* opens a quotation"),
        (text(ROWS), "looks like data"),
        (text([HEADER[1:], *ROWS]), "names 3 columns, but its rows have 4"),
        (text([HEADER]), "no rows"),
        ("", "empty"),
        (b"%PDF-1.7\n secret", "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04 secret", "damaged"),
        (text().encode() + b"1,a,2,b\n" * 20_000 + text(ROWS).encode("cp1252"), "mixes text encodings"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_file_is_refused_by_cause_and_never_quoted(save, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_table(save(content))
    assert "secret" not in str(refusal.value).lower()
    assert refusal.value.__cause__ is None


def test_a_missing_file_a_folder_and_a_pickle_are_refused(tmp_path, save):
    for path, cause in ((tmp_path / "no.csv", "no file"), (tmp_path, "folder"), (save(b"\x80", "a.pkl"), "run code")):
        with pytest.raises(InputError, match=cause):
            read_table(path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELL_CHARACTERS"])
def test_input_past_a_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="over the limit of 3"):
        read_table(save(text()))


def test_one_accent_far_into_a_file_is_read(save):
    path = save(("id,name\n" + "1,Smith\n" * 50_000 + "2,Peña\n").encode("cp1252"))
    assert read_table(path)["name"].iloc[-1] == "Peña"


def test_reading_only_the_top_of_a_large_file_leaves_the_interpreter_able_to_exit(save):
    path = save("id,story\n" + f"A,{'word ' * 200}\n" * 50_000)
    script = f"from analysis.intake.tables import TableFile; TableFile({str(path)!r}).read(['id'], rows=5)"
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 0


def test_inch_marks_and_line_breaks_at_the_edges_of_blocks(save, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 37)
    table = read_table(save("id,height,story\n" + 'A,6\' 2","one\ntwo ""x""\nthree"\n' * 200))
    assert table.value_counts().to_dict() == {("A", "6' 2\"", 'one\ntwo "x"\nthree'): 200}


def test_the_rows_are_the_same_whichever_columns_are_read(save):
    table = read_table(save(text() + "17089,,,\n"), columns=["STORY"])
    assert table["STORY"].isna().tolist() == [False, False, True, False, True]


def test_unlabelled_texts_at_the_end_are_not_notes(save):
    assert len(read_table(save("text,label\nfirst of three,1\nsecond of three,0\nthird of three,\n"))) == 3


def test_a_first_record_of_unknowns_is_not_a_second_header(save):
    rows = [["id", "age", "year"], ["A", "Unknown", "Missing"], *([f"A{i}", "40", "2019"] for i in range(9))]
    assert len(read_table(save(text(rows)))) == 10


@pytest.mark.parametrize("wording_first", [True, False], ids=["County Health Rankings", "American Community Survey"])
def test_two_header_rows_give_names_and_labels(save, wording_first):
    header = [["5-digit FIPS Code", "Name", "Suicides raw value"], ["fipscode", "county", "v161_rawvalue"]]
    rows = [["01001", "Autauga", "15.5"], ["01003", "Baldwin", "19.2"]]
    table = read_table(save(text([*(header if wording_first else header[::-1]), *rows])))
    assert table.to_numpy().tolist() == rows
    assert table.attrs["labels"] == dict(zip(header[1], header[0], strict=True))


def test_wonder_subtotals_are_set_aside_and_counted(save):
    rows = [
        ["Notes", "State", "Deaths"],
        ["", "AL", "12"],
        ["Total", "AL", "12"],
        ["", "AK", "30"],
        ["Total", "", "42"],
    ]
    file = TableFile(save(text([*rows, ["---"], ["Dataset: deaths"]], delimiter="\t"), "wonder.xls"))
    cells = file.read(["Deaths"])
    assert cells.table["Deaths"].to_pylist() == ["12", "30"]
    assert cells.set_aside == {"notes and totals": 4}


def test_the_rest_of_a_file_settles_what_a_comma_means(save):
    table = read_table(save("rate;share\n1,234;0,5\n2,345;0,25\n"))
    assert to_numbers(table["rate"]).tolist() == [1.234, 2.345]


def test_stata_labels(tmp_path):
    frame = pd.DataFrame({"fips": [1001, 1003], "sex": [1, 9], "rate": [1.5, None]})
    labels = {"sex": {1: "Male"}, "fips": {1001: "Autauga"}}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", column_labels={"rate": "Crude rate"}, variable_value_labels=labels)
    table = read_table(tmp_path / "a.dta")
    assert table.fillna(0).to_dict("list") == {"fips": [1001, 1003], "sex": ["Male", "9"], "rate": [1.5, 0]}
    assert table.attrs["labels"] == {"rate": "Crude rate"}


def test_a_cover_sheet_is_passed_over_but_two_sheets_of_data_are_not(tmp_path):
    for name, other in (("cover.xlsx", pd.DataFrame({"About": ["Deaths"]})), ("two.xlsx", CLEAN.head(1))):
        with pd.ExcelWriter(tmp_path / name) as book:
            other.to_excel(book, sheet_name="First", index=False)
            CLEAN.to_excel(book, sheet_name="Second", index=False)
    pd.testing.assert_frame_equal(read_table(tmp_path / "cover.xlsx"), CLEAN)
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "two.xlsx")


def test_a_repeated_name_is_never_picked_by_accident(save):
    path = save("id,age,age,\nA,1,2,\n")
    assert column_names(path) == ["id", "age (column 2)", "age (column 3)", "column 4"]
    with pytest.raises(InputError, match="nearest names"):
        read_table(path, columns=["age"])


@given(
    stories=st.lists(st.text("aé’ ,;\t|\"'\n", max_size=30), min_size=1, max_size=40),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_cells_come_back_wherever_the_blocks_fall(tmp_path_factory, stories, separator, encoding):
    path = tmp_path_factory.mktemp("cells") / "table.csv"
    rows = [[f"r{i}", story, "2019"] for i, story in enumerate(stories)]
    path.write_bytes(text([["id", "story", "year"], *rows], delimiter=separator).encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK", 100)
        assert read_table(path)["story"].fillna("").tolist() == [story.strip() for story in stories]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("2000VAERSDATA.csv", (13_950, 29)),
        ("Accidental_Drug_Related_Deaths_2012-2018.csv", (5_105, 42)),
        ("PA_custodial_deaths_2014.xlsx", (164, 14)),
        ("merged-for-analysis.dta", (2_174, 88)),
        ("nchs_race_raw_20210113.csv.gz", (1_626, 21)),
        ("wonder_homicide_raw.txt", (3_147, 6)),
    ],
)
def test_files_as_their_publishers_saved_them_load_whole(public_data, name, shape):
    assert read_table(public_data / "as-saved" / name).shape == shape
