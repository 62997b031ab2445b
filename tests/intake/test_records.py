import json

import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.intake.choices import RecordChoices
from analysis.intake.placeholders import is_placeholder
from analysis.intake.records import read_records


@pytest.fixture
def read(tmp_path):
    def read(columns, **choices):
        pd.DataFrame(columns).to_csv(tmp_path / "records.csv", index=False)
        return read_records(RecordChoices(file=tmp_path / "records.csv", **choices))

    return read


def stories(count):
    return [f"The victim was found at home by a friend on day {i}" for i in range(count)]


def levels(records, name):
    return records.factors[name].tolist()


def test_csv_and_parquet_give_identical_records(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(500.0),
            "text": [" padded ", "", None, "N/A", *stories(496)],
            "manner": pd.Categorical(rng.choice(["Suicide", "Homicide", None], 500)),
            "age": rng.choice([0.5, 40.0, np.nan], 500),
            "date_of_death": pd.Timestamp("2018-06-01") + pd.to_timedelta(rng.integers(0, 900, 500), "D"),
            "fips": rng.choice([1001.0, 17031.0, np.nan], 500),
            "veteran": rng.random(500) < 0.3,
            "wounds": rng.choice([1.0, 2.0, 10.0, np.nan], 500),
            "nothing": None,
        }
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    first, second = (read_records(RecordChoices(file=tmp_path / name)) for name in ("a.csv", "a.parquet"))
    assert first.ids.equals(second.ids)
    assert first.narratives.equals(second.narratives)
    pd.testing.assert_frame_equal(first.factors, second.factors)
    assert first.report == json.loads(json.dumps(second.report))
    assert first.ids[1].as_py() == "1"
    assert first.narratives["text"].to_pylist()[:4] == ["padded", None, None, None]
    assert first.report["narratives"] == {"text": {"text": 497, "placeholder": 1, "empty": 2}}
    assert {name: list(factor.cat.categories) for name, factor in first.factors.iloc[:, 1:].items()} == {
        "age": ["0-14", "35-44", "Unknown"],
        "year": ["2018", "2019", "2020"],
        "county": ["01001", "17031", "Unknown"],
        "fips": ["01001", "17031", "Unknown"],
        "veteran": ["False", "True"],
        "wounds": ["1", "2", "10", "Unknown"],
    }


def test_spellings_merge_into_the_commonest_and_unknown_comes_last(read):
    manners = ["ACCIDENT", "Accident ", "Accident", "unknown", "", "UNK", "", "Undetermined"]
    records = read({"text": stories(8), "Manner of Death": manners})
    assert levels(records, "manner") == ["Accident"] * 3 + ["Unknown"] * 4 + ["Undetermined"]
    assert list(records.factors["manner"].cat.categories) == ["Accident", "Undetermined", "Unknown"]
    assert records.sources == {"manner": "Manner of Death"}
    assert records.ids.to_pylist() == list("12345678")


def test_ages_become_bands_unless_they_already_are(read):
    ages = ["40 Years", "18 months", "14,9", "15", "999", "90+", "<1"]
    assert levels(read({"text": stories(7), "age": ages}), "age") == [
        *("35-44", "0-14", "0-14", "15-24", "Unknown", "75+", "0-14")
    ]
    assert levels(read({"text": stories(2), "age": [17, 18]}, age_bands=(18,)), "age") == ["0-17", "18+"]
    banded = read({"text": stories(3), "age": ["10-19", "5-9", "<5"]})
    assert list(banded.factors["age"].cat.categories) == ["<5", "5-9", "10-19"]


def test_choices_correct_the_proposals_and_reproduce_themselves(read):
    columns = {"text": stories(4), "manner": list("SSyy"), "how": ["S", "s", "H", ""], "sex": list("MFMF")}
    records = read(columns, roles={"manner": "HOW", "sex": ""}, levels={"manner": {"S": "Suicide", "": "Pending"}})
    assert levels(records, "manner") == ["Suicide", "Suicide", "H", "Pending"]
    assert levels(records, "manner (file)") == list("SSyy")
    assert records.sources == {"manner": "how", "manner (file)": "manner", "sex (file)": "sex"}
    again = read_records(RecordChoices.model_validate(records.choices.model_dump(mode="json")))
    assert again.choices == records.choices
    pd.testing.assert_frame_equal(again.factors, records.factors)


def nvdrs(**columns):
    return {
        "siteid": [9, 9, 9, 1],
        "incidentyear": 2019,
        "incidentid": [1, 1, 2, 1],
        "personid": [1, 2, 1, 1],
        "narrativecme": stories(4),
        "narrativele": ["No report on file", *stories(3)],
        **columns,
    }


def test_coded_and_labelled_nvdrs_exports_agree(read):
    coded = nvdrs(
        AbstractorDeathmanner_c=[8, 9, 3, 99], Sex=[1, 2, 9, 1], DepressedMood_c=[1, 0, 0, 1], WeaponType1=[9, 1, 8, 1]
    )
    manners = ["Suicide or intentional self-harm", "Undetermined intent", "Unintentional firearm - self-inflicted", ""]
    labelled = nvdrs(
        AbstractorDeathmanner_c=manners,
        Sex=["Male", "Female", "Unknown", "Male"],
        DepressedMood_c=["Yes", "No, Not available, Unknown", "No, Not available, Unknown", "Yes"],
        WeaponType1=["Hanging or suffocation", "Firearm", "Poisoning", "Firearm"],
    )
    records = read(coded)
    pd.testing.assert_frame_equal(records.factors, read(labelled).factors)
    assert levels(records, "manner") == ["Suicide", "Undetermined", "Unintentional", "Unknown"]
    assert levels(records, "site") == ["9", "9", "9", "1"]
    assert levels(records, "DepressedMood_c")[:2] == ["Yes", "No or unknown"]
    assert records.ids[1].as_py() == "9:2019:1:2"
    assert records.narratives["narrativele"].null_count == 1
    assert levels(read(coded, preset="none"), "manner") == ["8", "9", "3", "99"]


def test_narratives_in_a_second_file_are_joined_by_id(read, tmp_path):
    second = tmp_path / "narratives.xlsx"
    pd.DataFrame({"ID": [3, 1, 9], "Narrative": ["third story", "first story", "stray"]}).to_excel(second, index=False)
    records = read({"id": ["001", "002", "003"], "sex": list("MFM")}, narratives_file=second)
    assert records.narratives["Narrative"].to_pylist() == ["first story", None, "third story"]
    assert records.report["narratives_without_record"] == 1
    with pytest.raises(InputError, match="No id in narratives"):
        read({"id": ["7", "8"], "sex": list("MF")}, narratives_file=second)
    with pytest.raises(InputError, match="no id column in common"):
        read({"case": ["1", "3"], "sex": list("MF")}, narratives_file=second)


def test_columns_that_identify_people_are_left_out_even_when_they_have_few_values(read):
    names = ["NAME", "VictimLastName", "home_address", "ResidenceZip", "DOB", "SSN", "InjuryCensusTract"]
    columns = {"text": stories(20), **{name: ["a", "b"] * 10 for name in names}, "seen": ["2019-03-04", "3/5/19"] * 10}
    harmless = {name: ["a", "b"] * 10 for name in ("DrugName", "DateType", "Candidate", "LateEffects")}
    records = read(columns | harmless)
    assert list(records.factors) == list(harmless)
    assert list(records.report["columns_left_out"]) == [*names, "seen"]
    assert list(read(columns, keep=("residence zip",)).factors) == ["ResidenceZip"]


def test_free_text_never_becomes_levels(read):
    records = read({"text": stories(30), "remark": stories(8) + [""] * 22, "essay": ["word " * 40] * 30})
    assert records.factors.shape == (30, 0)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["text", "narrative", "other"], ("text",)),
        (["Police narrative", "ME narrative", "summary"], ("Police narrative", "ME narrative")),
        (["what happened"], ("what happened",)),
    ],
)
def test_the_narrative_columns_are_proposed(read, columns, expected):
    assert read({"sex": list("MFM")} | {name: stories(3) for name in columns}).choices.text == expected


@pytest.mark.parametrize(
    ("columns", "choices", "cause"),
    [
        ({"id": ["secret", "b", "secret"], "text": stories(3)}, {}, "duplicate ids in 'id'.* rows 1, 3"),
        ({"id": ["secret", "", "c"], "text": stories(3)}, {}, "blank in row 2"),
        ({"a": stories(3), "b": stories(3)}, {}, "Several columns could be the narrative: 'a', 'b'"),
        ({"id": [1, 2], "sex": ["M", "F"]}, {}, "No column looks like a narrative"),
        ({"id": [1], "text": stories(1)}, {"text": ("txt",)}, "no column 'txt'"),
        ({"id": [1], "text": stories(1)}, {"roles": {"mood": "id"}}, "no role 'mood'"),
        ({"id": [1], "text": stories(1)}, {"levels": {"mood": {}}}, "no column 'mood'"),
        ({"id": [], "text": []}, {}, "no rows"),
    ],
)
def test_bad_records_are_refused_by_cause(read, columns, choices, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(columns, **choices)
    assert "secret" not in str(refusal.value)


def test_a_placeholder_says_only_that_there_is_no_report():
    placeholders = "No report on file.|N/A|NONE|No narrative available|LE report not received|---|No CME report"
    assert all(map(is_placeholder, placeholders.split("|")))
    causes = "Undetermined|Unknown|Pending|No anatomic cause|No record of depression|Missing person|See LE report"
    assert not any(map(is_placeholder, causes.split("|")))


def test_connecticut_loads_whole(public_data):
    records = read_records(RecordChoices(file=public_data / "as-saved/Accidental_Drug_Related_Deaths_2012-2018.csv"))
    assert len(records.ids) == 5_105
    assert set(records.choices.text) == {"COD", "DescriptionofInjury"}
    assert levels(records, "manner").count("Accident") == 5_080


def test_pennsylvanias_names_are_left_out(public_data):
    records = read_records(RecordChoices(file=public_data / "as-saved/PA_custodial_deaths_2014.xlsx"))
    assert records.report["columns_left_out"]["NAME"] == "names people"
    assert set(levels(records, "manner")) == {"N", "S", "H", "U", "Unknown"}
