"""Our own parsers, each with well-formed input to spoil. Only records hold `SECRET`."""

import io
import json
import shutil
from contextlib import suppress
from dataclasses import asdict

import numpy as np
import pandas as pd

import undertold
from analysis.bias.pronouns.sentences import read_winobias, read_winogender
from analysis.build.atom_files import read_atoms
from analysis.cli.terminal import filters
from analysis.errors import UndertoldError
from analysis.intake.preview import preview, propose, read_abbreviations
from analysis.intake.tables import read_table
from analysis.places.county_table import tidy_counties
from analysis.places.segregation import measure_segregation
from analysis.places.tracts import read_tracts
from analysis.reports.receipts import gathered, receipt
from analysis.study.narratives import Narratives
from analysis.text.cells import to_fips, to_numbers, to_years
from analysis.text.vector_files import read_vectors
from analysis.views.asking import answer, asked
from analysis.views.regression import regression
from analysis.views.subjects import Subject

SECRET = "zyxwvutt"
TORN_HEADER = b"\x93NUMPY\x01\x00\x10\x00{'descr': '<f4'\n"
PIECES = [
    *(bytes([mark]) for mark in b",;\t|\n\r\"' .-_=#()[]{}\\/:%$*+019e\0\x1e\x1f\xff"),
    *(
        piece.encode()
        for piece in ["é", "²", "٣", "İ", "\ufeff", "\u2028", "😀", '""', "\n\n", "9" * 25, "1e999", "-1"]
    ),
    *(b"nan", b"inf", b"null", b"true", b"Total", b"[]", b"{}", b"\\ud800"),
]
STORY = f"Found at home by a neighbour of {SECRET} after a call, and no note was seen by anyone"


def _rows(header, row, count=12):
    return "\n".join([header, *map(row, range(count)), ""]).encode()


def _saved(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def _array(table):
    np.save(file := io.BytesIO(), table)
    return file.getvalue()


def records(data, folder, _):
    preview(propose(_saved(folder, "deaths.csv", data)).choices)


def json_records(data, folder, _):
    preview(propose(_saved(folder, "deaths.jsonl", data)).choices)


def cells(data, *_):
    column = pd.Series(data.decode(errors="replace").split("|"), name="cells")
    for read in (to_numbers, to_years, to_fips):
        with suppress(UndertoldError):
            assert len(read(column)) == len(column)


def vectors(data, folder, _):
    read = read_vectors(_saved(folder, "vectors.txt", data))
    assert len(read.words) == len(read.vectors)


def arrays(data, folder, _):
    _saved(folder, "vectors.words.txt", b"one\ntwo\n")
    for read in (read_vectors, read_atoms):
        with suppress(UndertoldError):
            read(_saved(folder, "vectors.npy", data))


def atoms(data, folder, _):
    read_atoms(_saved(folder, "atoms.csv", data))


def counties(data, folder, _):
    tidy_counties(read_table(_saved(folder, "counties.csv", data)))


def tracts(data, folder, _):
    measure_segregation(read_tracts(read_table(_saved(folder, "tracts.csv", data))))


def ratings(data, folder, _):
    undertold.agreement(_saved(folder, "ratings.csv", data))


def concepts(data, _, study):
    title, words, exclusions = [*data.decode(errors="replace").split("|"), "", ""][:3]
    undertold.define(study, title, words=words, exclusions=exclusions, misspellings=True)


def abbreviations(data, *_):
    read_abbreviations(data.decode(errors="replace"))


def winobias(data, *_):
    for sentence in read_winobias({"pro.txt": data.decode(errors="replace").splitlines()})[0].sentences:
        sentence.copies()


def winogender(data, folder, _):
    table = read_table(_saved(folder, "sentences.tsv", data), columns=["sentid", "sentence"])
    read_winogender(table, "sentences.tsv", title="Mine", percent_women={"cook": 40})


def settings(data, folder, study):
    """Go as far as a rebuild's first slow step."""

    def stop(*_):
        raise UndertoldError

    if not (folder / "copy").exists():
        shutil.copytree(study.folder, folder / "copy")
    _saved(folder / "copy", "study.toml", data)
    undertold.build(folder / "copy", quick=True, progress=stop)


def questions(data, _, study):
    """A scene stores its view's question as JSON, and `undertold ask` takes the same."""
    try:
        question = dict(json.loads(data))
    except (ValueError, TypeError):
        return
    answer(study, type(_QUESTION)(_QUESTION.view, question))


def receipts(data, folder, study):
    undertold.verify(study, _saved(folder, "receipts.json", data), cells=True)


def options(data, _, study):
    factors, entries = study.part(Narratives).factors, data.decode(errors="surrogateescape").split("|")
    factors.split(entries[0])
    undertold.prevalence(study, by="manner", topic=1, where=filters(entries[1:]))


_QUESTION = asked(regression, subject=Subject(words=("rent",)), on=(("sex", "Male"),), where=(("site", "North"),))


def well_formed(study):
    """Give each parser its inputs."""
    death = {"id": 1, "age": 41.5, "sex": "F", "date": "2019-03-04", "narrative": STORY}
    return {
        records: [
            _rows(
                "id,age,sex,date,narrative", lambda n: f'{n},{20 + n} Years,{"MF"[n % 2]},3/4/201{n % 9},"{STORY} {n}"'
            ),
            _rows("Report\n\nID\tAge\tCounty\tYear\tText", lambda n: f"a{n}\t{n} mo\t0100{n % 9}\t2020\t{STORY} {n}")
            + b"\n* Source: made up\n",
        ],
        json_records: [_rows("", lambda n: json.dumps(death | {"id": n, "narrative": f"{STORY} {n}"}), 4)],
        cells: [b"1,234.5|12%|(3)|40|Yes", b"2019-03-04|4 Mar 19|43528|1551657600", b"1001|0500000US01001|1.001"],
        vectors: [
            b"2 3\none 1 0.5 -2e-3\ntwo 0 1 3\n",
            b"one 1 0.5\ntwo 0 1\n",
            b"2 2\none %s\ntwo %s\n" % (np.float32([-1.5, 2]).tobytes(), np.float32([3, -4]).tobytes()),
        ],
        arrays: [_array(np.eye(2, dtype="f4"))],
        atoms: [b"atom,a,b\n1,0.5,-0.25\n2,0.1,0.75\n", b"0.5 0.25\n0.1 0.75\n"],
        counties: [
            _rows("FIPS,Deaths,Population,Rate", lambda n: f"{1001 + 2 * n},{n or 'Suppressed'},{9000 + n},{n}.5"),
            _rows("State,County,Year,Deaths", lambda n: f"AL,{['Autauga', 'Baldwin County'][n % 2]},201{n // 2},1{n}"),
        ],
        tracts: [_rows("GEOID,white,black,hispanic,asian,total", lambda n: f"0100102{n:02}00,{90 * n},80,{n},7,2000")],
        ratings: [
            _rows("id,coder1,coder2", lambda n: f"{n},{n % 2},{['yes', 'no', 'NA'][n % 3]}"),
            _rows("record,coder,code,round,value", lambda n: f"{n // 2},{'AB'[n % 2]},debt,1,{n % 3}"),
        ],
        concepts: [b"Job loss|rent, the debt; overdue\nmortgage|years ago"],
        abbreviations: [b"lkw = last known well\npcp=primary care provider"],
        winobias: [
            b"1 [The cook] thanked the clerk because [she] was glad.\n2 The cook paid [the clerk] for [his] help."
        ],
        winogender: [b"sentid\tsentence\ncook.guest.0.male.txt\tThe cook told the guest that he was glad.\n"],
        settings: [
            (study.folder / "study.toml").read_bytes(),
            b'records.file = "a.csv"\nrecords.roles = {}\nmodel.mask = []\nadded = []\nplaces.tables = []\n',
        ],
        questions: [json.dumps(asdict(_QUESTION)["question"]).encode()],
        receipts: [gathered(study, [receipt(study, _QUESTION, answer(study, _QUESTION))]).model_dump_json().encode()],
        options: [b"manner,sex; year|sex=Male|Site = north|year=2019"],
    }


def spoiled(data, random):
    """Cut, insert, repeat or swap out a few short stretches."""
    for _ in range(random.randint(1, 4)):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 0, 1, 1, 2, 4, 12, 60])
        data = data[:start] + random.choice([b"", data[start:end] * 2, *random.choices(PIECES, k=6)]) + data[end:]
    return data


def outcome(parser, data, folder, study):
    """Give a refusal's message, or None. Any other error is a fault, and is raised."""
    try:
        return parser(data, folder, study)
    except UndertoldError as error:
        return str(error)
