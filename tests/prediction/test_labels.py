import pandas as pd
import pytest

import undertold
from analysis.build.validation_rows import LabelledFile, propose_subject
from analysis.errors import InputError
from analysis.text.labels import read_binary


@pytest.mark.parametrize(
    ("case", "other"),
    [(1.0, 0.0), (1, -1), (True, False), ("Y", "n"), ("T", "F"), ("Case", "control"), ("Fall", "Not a fall"), (2, 0)],
)
def test_an_evident_case_needs_no_note_even_where_it_is_commoner(case, other):
    binary = read_binary(pd.Series([case, case, other, "UNK", "Unknown"]))
    assert binary.cases.fillna(-1).tolist() == [1, 1, 0, -1, -1]
    assert not binary.note


@pytest.mark.parametrize(("rare", "common"), [("Poor", "Good"), ("Good", "Poor"), ("F", "M"), ("2", "1"), ("1", "2")])
def test_of_two_other_classes_the_rarer_is_taken_and_named(rare, common):
    binary = read_binary(pd.Series([common, rare, common], name="y"))
    assert binary.cases.tolist() == [0, 1, 0]
    assert f"“{rare}” is taken as the positive class, since it is the rarer" in binary.note


def test_a_named_class_is_found_however_each_file_spells_it():
    assert read_binary(pd.Series(["Yes", "No", "1", "0", "TRUE"]), "yes").cases.tolist() == [1, 0, 1, 0, 1]
    with pytest.raises(InputError, match="No row has 'NA'"):
        read_binary(pd.Series(["Yes", "No", "NA"]), "NA")


def test_a_validation_says_which_class_it_took(saved, interviews):
    table = interviews.assign(label=interviews["label"].map({"Yes": "poor", "No": "good"}))
    result = undertold.validate(saved(table), text="text", label="label", tune=False)
    assert f"“{table['label'].value_counts().idxmin()}” is taken as the positive class" in " ".join(result.notes)


@pytest.mark.parametrize("name", ["transcript_id", "Case No", "PID", "decedent_id"])
def test_texts_from_one_source_are_kept_together_unasked(saved, interviews, name):
    assert propose_subject(LabelledFile(saved(interviews.rename(columns={"subject": name})))) == name


def test_a_column_of_roles_is_not_taken_for_the_person(saved, interviews):
    table = pd.concat([pd.Series("client", interviews.index, name="speaker"), interviews], axis=1)
    assert propose_subject(LabelledFile(saved(table))) == "subject"
