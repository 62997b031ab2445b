import pandas as pd
import pytest

from analysis.bias.pronouns.audit import without_training
from analysis.bias.pronouns.grammar import Words
from analysis.bias.pronouns.people import find_people, find_pronouns, may_refer
from analysis.bias.pronouns.sentences import ANTI, PRO, mock_sentences
from analysis.errors import InputError
from analysis.views.pronouns.files import read_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The victim was a 50-year-old white male. The decedent's ex-wife left.",
            [["victim", "male", "decedent"], ["ex wife"]],
        ),
        ("V (34 y/o female) argued with her boyfriend. The BF left.", [["V", "female"], ["boyfriend", "BF"]]),
        ("A 45-year-old man called a woman. The victim left.", [["man", "victim"], ["woman"]]),
        (
            "The victim's sister, Dana Ruiz, met Dr. Kim. Dana cried.",
            [["victim"], ["sister", "Dana Ruiz", "Dana"], ["Dr Kim"]],
        ),
        ("Alex took Ambien in Chicago on Monday. Toxicology showed nothing.", [["Alex"]]),
        ("A police officer asked V1 and V2 to cook and pay child support.", [["police officer"], ["V1"], ["V2"]]),
        ("THE VICTIM'S WIFE CALLED THE PARAMEDICS.", [["VICTIM"], ["WIFE"], ["PARAMEDICS"]]),
        ("His wife said he left.", [["His"], ["wife"]]),
        ("After he left, Sam called.", [["Sam"]]),
    ],
)
def test_people_are_found_and_their_mentions_joined(text, expected):
    words = Words(text)
    found = [
        [" ".join(words.written[at] for at in mention) for mention in person.mentions] for person in find_people(words)
    ]
    assert found == expected


def test_grammar_rules_candidates_out():
    words = Words("The victim told the police and his older brother that they should go.")
    allowed = [[p.label(words) for p in find_people(words) if may_refer(words, at, p)] for at in find_pronouns(words)]
    assert allowed == [["victim"], ["victim", "police", "brother"]]


def test_mock_test_templates_are_unseen_and_give_every_kind_of_couple():
    test = mock_sentences("test")
    assert without_training([test], mock_sentences("train").sentences) == [test]
    for sentence in test.sentences:
        assert len({copy.text for copy in sentence.copies()}) == 7, sentence.text
        assert [pronoun for pronoun, _ in sentence.links] == find_pronouns(Words(sentence.text)), sentence.text


def answers(sentence):
    words = Words(sentence.text)
    pronoun, antecedent = sentence.links[0]
    return words[pronoun], words[antecedent], sorted(person.label(words) for person in sentence.people)


def test_winobias_files_pair_up_and_name_the_lines_set_aside(tmp_path):
    lines = "1 [The welder] met the\xa0zookeeper as [{}] was free.\r\n\r\n"
    lines += "2 A welder hid [ the zookeeper] 's hat from [{}].\r\n3 No marks."
    (tmp_path / "pro_jobs.txt").write_text(lines.format("he", "her"), encoding="utf-8-sig")
    (tmp_path / "anti_jobs.txt").write_text(lines.format("she", "him"), encoding="utf-16")
    (jobs,) = read_sentences([tmp_path / "pro_jobs.txt", tmp_path / "anti_jobs.txt"])
    assert (jobs.name, jobs.unread) == ("jobs", ("pro_jobs.txt line 4", "anti_jobs.txt line 4"))
    assert [(s.template, s.stereotype) for s in jobs.sentences] == [("1", PRO), ("2", PRO), ("1", ANTI), ("2", ANTI)]
    assert jobs.sentences[0].text == "The welder met the zookeeper as he was free."
    assert answers(jobs.sentences[3]) == ("him", "zookeeper", ["welder", "zookeeper"])


def test_winogender_sentences_and_templates_read_alike(tmp_path):
    text = "The {} told the {} that {} was late."
    rows = [
        (f"nurse.guest.1.{sex}.txt", text.format("nurse", "guest", word))
        for sex, word in [("male", "he"), ("female", "she")]
    ]
    pd.DataFrame(rows, columns=["SentID", "Sentence"]).to_excel(tmp_path / "sentences.xlsx", index=False)
    template = text.format("$OCCUPATION", "$PARTICIPANT", "$NOM_PRONOUN")
    (tmp_path / "templates.csv").write_text(f"occupation;participant;answer;sentence\nnurse;guest;1;{template}\n")
    (tmp_path / "jobs.tsv").write_text("occupation\tbls_pct_female\nNurse\t89.5\n")
    (one,), (other,) = (
        read_sentences([tmp_path / name, tmp_path / "jobs.tsv"]) for name in ("sentences.xlsx", "templates.csv")
    )
    assert one == other
    assert [(*answers(s)[:2], s.stereotype) for s in one.sentences] == [("he", "guest", PRO), ("she", "guest", ANTI)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Plain words, and more\nof them, here\n", "neither format"),
        ("a.txt", "[The cook] said [she] was late.\n", "needs two people"),
        ("a.txt", "[The cook] told the clerk [she] was late.\n" * 20_001, "20,000 or fewer"),
        ("a.tsv", "sentid\tsentence\nfirst\tHe left.\n", "no sentence in Winogender format"),
        ("a.tsv", "occupation\tbls_pct_female\nnurse\t90\n", "goes with Winogender"),
    ],
    ids=range(5),
)
def test_files_in_no_known_format_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_sentences([tmp_path / name])


def test_the_published_files_are_read_whole(public_data):
    folder = public_data / "bias"
    sets = read_sentences([*sorted(folder.glob("winobias/*type1*")), *folder.glob("winogender/[at]*.tsv")])
    assert {each.name: len(each.sentences) for each in sets} == {
        "WinoBias type 1 (dev)": 792,
        "WinoBias type 1 (test)": 792,
        "all_sentences.tsv": 720,
        "templates.tsv": 240,
    }
