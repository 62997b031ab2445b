"""Spoiled input is read or refused in plain words, and a refusal never quotes a record."""

from random import Random

import pandas as pd
import pytest

import undertold
from analysis.text.cells import to_numbers
from tests.mishaps import parsers
from tests.mishaps.parsers import SECRET, TORN_HEADER, outcome

ROUNDS = 40


@pytest.fixture(scope="module")
def study(records, tmp_path_factory):
    records[:400].to_csv(file := tmp_path_factory.mktemp("spoiled") / "deaths.csv", index=False)
    return undertold.build(file.with_name("study"), records=file, topics=6, quick=True)


def test_spoiled_input_raises_only_our_errors(study, tmp_path):
    for parser, inputs in parsers.well_formed(study).items():
        assert not any(outcome(parser, data, tmp_path, study) for data in inputs), parser.__name__
        random = Random(0)
        for _ in range(ROUNDS):
            data = parsers.spoiled(random.choice(inputs), random)
            assert SECRET not in (outcome(parser, data, tmp_path, study) or "").lower(), data


def test_a_first_record_taken_for_the_header_is_not_quoted(tmp_path):
    rows = (f'A{n},"{parsers.STORY} {n}","Later: {parsers.STORY} {n}"\n' for n in range(12))
    (file := tmp_path / "deaths.csv").write_text("".join(rows))
    with pytest.raises(undertold.UndertoldError, match="Several columns") as refusal:
        undertold.build(tmp_path / "study", records=file)
    assert SECRET not in str(refusal.value)


def test_digits_of_another_script_are_numbers():
    assert to_numbers(pd.Series(["٣٤", "5"])).tolist() == [34, 5]


def test_atoms_with_no_rows_and_arrays_with_a_torn_header_are_refused(study, tmp_path):
    assert "not a plain table" in outcome(parsers.atoms, b"\n\n\t", tmp_path, study)
    (file := tmp_path / "vectors.npy").write_bytes(TORN_HEADER)
    for read in (parsers.read_vectors, parsers.read_atoms):
        with pytest.raises(undertold.UndertoldError, match="not a plain table"):
            read(file)
