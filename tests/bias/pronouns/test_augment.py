import json
import stat

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undertold
from analysis.bias.pronouns.augment import VERSIONS, rewrite
from analysis.bias.pronouns.grammar import Case, Words
from analysis.bias.pronouns.sentences import mock_sentences
from analysis.bias.pronouns.syntax import case_of


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        ("His girlfriend said she loved him.", "swapped", "Her boyfriend said he loved her."),
        ("His girlfriend said she loved him.", "he", "His boyfriend said he loved him."),
        ("His girlfriend said she loved him.", "xe", "Xyr partner said xe loved xem."),
        ("Her ex-husband blames himself.", "ze", "Zir ex-spouse blames zirself."),
        ("Xe told xyr wife to call xem.", "she", "She told her wife to call her."),
        ("I found her asleep in her car.", "he", "I found him asleep in his car."),
        ("They gave her money and took her keys.", "he", "They gave him money and took his keys."),
        ("We drove her home from her home.", "he", "We drove him home from his home."),
        ("I saw her last night on her last day.", "he", "I saw him last night on his last day."),
        ("Let her go; I told her mother.", "he", "Let him go; I told his father."),
        ("Her in-laws heard her crying.", "he", "His in-laws heard him crying."),
        ("The car was his, and his keys were in it.", "she", "The car was hers, and her keys were in it."),
        ("He drinks, smokes and has no job.", "they", "They drink, smoke and have no job."),
        ("She never watches TV but often cries.", "they", "They never watch TV but often cry."),
        ("He, however, was late and doesn’t care.", "they", "They, however, were late and don’t care."),
        ("He says the car is old and has rust.", "they", "They say the car is old and has rust."),
        ("She's tired. She's been ill.", "they", "They're tired. They've been ill."),
        ("Why was he late? Isn't she here?", "they", "Why were they late? Aren't they here?"),
        ("He and the dog are out. He lies.", "they", "They and the dog are out. They lie."),
        ("He was sure she\nwas home.", "xe", "Xe was sure xe\nwas home."),
        ("HE WAS WITH AN AUNT AND HIS GF.", "they", "THEY WERE WITH A RELATIVE AND THEIR PARTNER."),
        ("Mrs. Lee, a female patient, has MS.", "they", "Mx. Lee, a nonbinary patient, has MS."),
        (
            "3 [The cook] lost [her] hat as [she] was late.",
            "they",
            "3 [The cook] lost [their] hat as [they] were late.",
        ),
    ],
)
def test_copies_are_grammatical(text, version, expected):
    assert rewrite(text)[version] == expected


@pytest.mark.parametrize(
    "text", ["Officers said they were late.", "Ask him or her; s/he is HER-2 positive.", "The shell", ""]
)
def test_what_is_not_one_persons_gender_is_kept(text):
    assert set(rewrite(text).values()) == {text}


PIECES = ["he", "She", "HER", "his", "xe", "is", "s", "t", "a", "A", "an", "aunt", "Mr", "and", "or", "İ", "9", "BF"]


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", "'", ", ", "-", "/", "] [", "\n", ""]))))
def test_only_words_change_and_none_moves(pieces):
    text = "".join(word + gap for word, gap in pieces)
    for copy in rewrite(text).values():
        assert Words(copy).parts[::2] == Words(text).parts[::2]


def test_swapping_twice_restores_every_mock_sentence():
    for sentence in (*mock_sentences("train").sentences, *mock_sentences("test").sentences):
        assert rewrite(rewrite(sentence.text)["swapped"])["swapped"] == sentence.text


def test_copies_equal_winogenders_own_versions(public_data):
    texts = pd.read_csv(public_data / "bias/winogender/all_sentences.tsv", sep="\t")["sentence"].to_numpy()
    for male, female, neutral in texts.reshape(-1, 3):
        assert (rewrite(male)["she"], rewrite(female)["he"], rewrite(female)["they"]) == (female, male, neutral)


@pytest.mark.parametrize(("file", "floor"), [("narratives/msha", 0.97), ("labelled/cssrs500", 0.93)])
def test_the_sense_of_her_is_recovered_in_real_text(public_data, file, floor):
    """Every "him" and "his" is a "her" whose sense is known."""
    right = []
    for text in pd.read_parquet(public_data / f"{file}.parquet", columns=["text"])["text"].dropna():
        words = Words(text)
        for at, word in enumerate(words.plain):
            if word in ("him", "his"):
                words.plain[at] = "her"
                right.append((case_of(words, at) is Case.OBJECT) == (word == "him"))
    assert len(right) > 500
    assert sum(right) / len(right) > floor


def test_a_text_file_gains_each_distinct_copy(cli, tmp_path):
    (tmp_path / "in.txt").write_bytes("Her fiancé says he is ill.\r\nNobody came.\r\n".encode("utf-16"))
    done = cli("augment", tmp_path / "in.txt", "--out", tmp_path / "out.txt", "--to", "she,they", "--format", "json")
    assert (tmp_path / "out.txt").read_text(encoding="utf-8").splitlines() == [
        "Her fiancé says he is ill.",
        "Her fiancée says she is ill.",
        "Their partner says they are ill.",
        "Nobody came.",
    ]
    assert {row["version"]: row["rows"] for row in json.loads(done.stdout)} == {"original": 2, "she": 1, "they": 1}
    assert stat.S_IMODE((tmp_path / "out.txt").stat().st_mode) == 0o600


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_table_keeps_its_other_columns_across_parts(tmp_path, suffix):
    texts = [None if n % 2 else f"His wife is {n}" for n in range(6000)]
    table = pd.DataFrame({"id": [f"{n:05}" for n in range(6000)], "Narrative": texts})
    table.to_csv(tmp_path / "in.csv", index=False, sep=";")
    undertold.augment(tmp_path / "in.csv", out=(out := tmp_path / f"out.{suffix}"))
    written = pd.read_csv(out, dtype=str) if suffix == "csv" else pd.read_parquet(out)
    assert len(written) == 3000 * 8
    last = written[written["id"] == "05998"]
    assert list(last["counterfactual"]) == ["original", *VERSIONS]
    assert list(last["Narrative"])[1:3] == ["Her husband is 5998", "His husband is 5998"]
    assert written[written["id"] == "05999"]["Narrative"].isna().all()


def test_one_version_alone_gives_a_row_for_each_row_and_no_formula(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n=he goes,x\nnobody,y\n")
    undertold.augment(tmp_path / "in.csv", out=tmp_path / "out.csv", text="A", to="they", originals=False)
    assert list(pd.read_csv(tmp_path / "out.csv")["a"]) == ["'=they go", "nobody"]


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("in.txt", ["--out", "in.txt"], "overwrite"),
        ("in.txt", ["--out", "out.txt", "--to", "it"], "Choose from swapped"),
        ("in.txt", ["--out", "nowhere/out.txt"], "no folder"),
        ("in.csv", ["--out", "out.xlsx"], ".csv or .parquet"),
        ("in.csv", ["--out", "out.csv", "--text", "story"], "story"),
        ("empty.txt", ["--out", "out.txt"], "empty.txt"),
        ("missing.txt", ["--out", "out.txt"], "missing.txt"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, tmp_path, monkeypatch, file, options, message):
    monkeypatch.chdir(tmp_path)
    files = {"in.txt": "He left.\n", "in.csv": "id,text\n1,He left.\n", "empty.txt": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli("augment", file, *options)
    assert done.returncode == 2
    assert message in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
