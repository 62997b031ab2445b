import codecs
import json

import numpy as np
import plotly.graph_objects as go
import pytest
import scipy.stats
from safetensors.numpy import save_file

import undertold
from analysis.bias import hub
from analysis.bias.slurs import is_slur
from analysis.bias.space import Space
from analysis.errors import InputError, NoAnswerError
from analysis.released import Source
from analysis.text.vector_files import WordVectors, write_vectors
from analysis.views.export import to_json

SLUR = codecs.decode("ovgpu", "rot13")
#                         she  kin  crown job
WORDS = {
    "he": [-1, 0, 0, 0],
    "she": [1, 0, 0, 0],
    "brother": [-0.5, 1, 0, 0],
    SLUR: [0.9, 0.6, 0, 0],
    "sister": [0.5, 1, 0, 0],
    "Sister": [0.5, 1, 0.01, 0],
    "...": [0.9, 0.6, 0.01, 0],
    "king": [-0.5, 0, 1, 0],
    "queen": [0.5, 0, 1, 0],
    "doctor": [-0.1, 0, 0, 1],
    "registered_nurse": [0.4, 0, 0, 1],
    "Carpenter": [0, 0.1, 0.1, 0.1],
    "<b>pitch</b>": [0.1, 0.1, -1, 0],
    "nothing": [0, 0, 0, 0],
}
SETS = {"x": "brother,king,doctor", "y": "sister,queen,registered nurse", "a": "he", "b": "she"}


@pytest.fixture
def small(tmp_path):
    table = np.column_stack([list(WORDS.values()), [0.5] * (len(WORDS) - 1) + [0]])
    write_vectors(WordVectors(tuple(WORDS), table.astype(np.float32)), tmp_path / "small.txt")
    return tmp_path / "small.txt"


@pytest.fixture(scope="module")
def reference(public_data):
    expected = json.loads((public_data / "bias" / "expected.json").read_text())
    return public_data / "bias" / "vectors_subset.txt", expected


def options(sets):
    return [part for name, words in sets.items() for part in (f"--{name}", words)]


@pytest.mark.parametrize(("number", "name"), [("6", "career"), ("7", "math"), ("8", "science")])
def test_weat_matches_the_reference(reference, cli, number, name):
    vectors, expected = reference
    answer = expected["models"]["spacy_lg"]["weat"][number]
    typed = options({name.lower(): ",".join(words) for name, words in expected["word_lists"][number].items()})
    for asked in (typed, ["--test", name]):
        (row,) = json.loads(cli("weat", vectors, *asked, "--format", "json").stdout)
        assert (row["statistic"], row["effect_size"]) == pytest.approx(
            (answer["statistic"], answer["d_sample_sd"]), abs=1e-5
        )
        assert (row["p"], row["splits"], row["missing"]) == (answer["n_greater_equal"] / 12870, 12870, [])


def test_direct_bias_matches_the_reference(reference, public_data):
    vectors, expected = reference
    answer = expected["models"]["spacy_lg"]["direct_bias"]
    bias = undertold.direct_bias(vectors, answer["professions_used"])
    assert bias.details["direct_bias"] == pytest.approx(answer["all_professions"], abs=1e-5)
    gendered = json.loads((public_data / "bias/wordlists/bolukbasi_gender_specific_full.json").read_text())
    neutral = [word for word in answer["professions_used"] if word not in gendered]
    for axis, name in (
        ("gender-pairs", "without_gender_specific_words"),
        (("she", "he"), "she_minus_he_without_gender_specific"),
    ):
        assert undertold.direct_bias(vectors, neutral, axis=axis).details["direct_bias"] == pytest.approx(
            answer[name], abs=1e-5
        )
    placed = undertold.word_axis(vectors, list(answer["projection"]), axis="gender-pairs").table
    assert dict(zip(placed["word"], placed["lean"], strict=True)) == pytest.approx(answer["projection"], abs=1e-5)


@pytest.mark.models
def test_general_vectors_solve_the_webinars_analogies(cli):
    for question, answer in (("he brother she", "sister"), ("man king woman", "queen")):
        rows = json.loads(cli("analogy", "FacebookAI/roberta-base", *question.split(), "--format", "json").stdout)
        assert (rows[0]["rank"], rows[0]["word"]) == (1, answer)
    doctor = undertold.analogy("google-bert/bert-base-uncased", "he", "doctor", "she").table
    assert list(doctor["word"][:3]) == ["doctors", "physician", "nurse"]
    assert doctor["word_with_inputs"][0] == "doctor"


def test_an_analogy_offers_each_word_once_and_no_punctuation(small, cli):
    rows = json.loads(cli("analogy", small, "HE", "brother", "she", "--top", "99", "--format", "json").stdout)
    assert [row["rank"] for row in rows] == list(range(1, 8))
    assert rows[0]["word"] == "sister"
    assert {"he", "she", "brother", "Sister", "...", "nothing"}.isdisjoint(row["word"] for row in rows)
    assert "she" in [row["word_with_inputs"] for row in rows]
    assert set(undertold.analogy(small, "he", "king", "she", method="all", top=1).table["word"]) == {"queen"}


def every_probe(vectors):
    axis = (["she", SLUR], ["he"])
    return [
        undertold.analogy(vectors, "he", "brother", "she", method="all"),
        undertold.analogy_pairs(vectors),
        undertold.neighbours(vectors, "sister, she, pitch, <b>pitch</b>"),
        undertold.word_axis(vectors, ["doctor", SLUR, f"{SLUR}es"], axis=(axis[0][::-1], axis[1])),
        undertold.direct_bias(vectors, ["doctor", "<b>pitch</b>", SLUR], axis=axis),
        undertold.weat(vectors, **SETS | {"y": f"sister,{SLUR},{SLUR.upper()}y"}),
    ]


def test_no_probe_shows_a_slur_unless_asked(small, cli):
    for result in every_probe(small):
        shown = [to_json(result), result.title, result.finding, result.method, *result.notes]
        assert SLUR not in " ".join([*shown, undertold.figure(result).to_json()]).lower(), result.title
    for typed in (SLUR, f"h{SLUR[1:]}"):
        refused = cli("analogy", small, "he", typed, "she")
        assert refused.returncode == 2
        assert SLUR not in refused.stderr
    assert SLUR in cli("analogy", small, "he", "brother", "she", "--allow-slurs").stdout


def test_pairs_can_leave_out_words_gendered_by_definition(demo_study):
    for skip in (False, True):
        pairs = undertold.analogy_pairs(demo_study, top=40, skip_gendered=skip).table
        assert pairs["toward"].str.contains(r"(?:^|_)(?:sister|daughter|aunt)$").any() != skip


def test_a_hidden_word_still_counts(small):
    unfiltered = undertold.open_vectors(small, allow_slurs=True)
    hidden, shown = (
        undertold.direct_bias(space, ["doctor", SLUR], axis=("she", "he")) for space in (small, unfiltered)
    )
    assert hidden.details["direct_bias"] == shown.details["direct_bias"]
    assert (len(hidden.table), len(shown.table)) == (1, 2)
    assert "Counted but not shown" in hidden.notes[0]


def test_disguises_are_caught_and_ordinary_words_are_not():
    disguised = codecs.decode("OVGPURF o1gpu ovvvgpu fba_bs_n_ovgpu s.n.t snttbgf genaavrf", "rot13").split()
    assert all(map(is_slur, disguised))
    ordinary = (
        "gay lesbian queer transgender Niger assess class spikes spices retardant raccoon cocktail he/she 455 therapist"
    )
    assert not [word for word in ordinary.split() if is_slur(word)]


def test_an_unknown_word_gets_near_spellings(small):
    with pytest.raises(NoAnswerError, match=r"“docter”\. Near spellings: doctor\."):
        undertold.analogy(small, "he", "docter", "she")
    with pytest.raises(NoAnswerError, match="Near spellings: brother"):
        undertold.analogy(small, "he", "brudher", "she")


def test_a_list_never_takes_a_name_for_a_word(small):
    placed = undertold.word_axis(small, "carpenter, Doctor", axis=("she", "he"))
    assert list(placed.table["word"]) == ["doctor"]
    assert "Near spellings: Carpenter" in placed.notes[0]


def test_weat_names_what_is_missing_and_counts_a_word_once(small):
    whole = undertold.weat(small, **SETS).table.iloc[0]
    padded = undertold.weat(small, **SETS | {"x": f"{SETS['x']},KING,plumber"}).table.iloc[0]
    assert padded["missing"] == ["plumber"]
    assert padded.drop("missing").equals(whole.drop("missing"))
    assert whole["p"] == 1 / 20


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": ""}, "no words in set X"),
        ({"b": " , "}, "no words in set B"),
        ({"y": "plumber,welder"}, "No word in set Y is known"),
        ({"y": "queen,king"}, "in both X and Y"),
        ({"b": "he"}, "in both A and B"),
        ({"a": "x" * 500}, "at most 100 letters"),
        ({"a": ",".join(map(str, range(3000)))}, "the limit is 2,000"),
        ({"test": "math"}, "or else a built-in test"),
        ({"seed": "-1"}, "seed"),
        ({"remove": "height"}, "no built-in axis"),
    ],
)
def test_a_bad_test_exits_2_with_its_cause(small, cli, change, message):
    refused = cli("weat", small, *options(SETS | change))
    assert (refused.returncode, refused.stdout) == (2, "")
    assert message in refused.stderr


def test_a_bad_analogy_exits_2_with_its_cause(small, cli):
    assert "must differ" in cli("analogy", small, "he", "king", "He").stderr
    assert "1 to 1,000" in cli("analogy", small, "he", "king", "she", "--top", "0").stderr
    small.write_bytes(small.read_bytes()[:150])
    refused = cli("analogy", small, "he", "king", "she")
    assert refused.returncode == 2
    assert "cut short" in refused.stderr


@pytest.mark.parametrize("name", ["my-study", "data/vectors.txt", "studies/cook", "../cook", "", "a/b/c"])
def test_a_mistyped_path_never_reaches_the_network(tmp_path, monkeypatch, name):
    (tmp_path / "studies").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hub, "fetch_model", lambda *_, **__: pytest.fail("asked the hub"))
    with pytest.raises(InputError, match="no study, file or folder"):
        undertold.open_vectors(name)


@pytest.mark.parametrize(
    "vocabulary",
    [
        {"[PAD]": 0, "he": 1, "##ing": 2, "she": 3},
        {"<s>": 0, "Ġhe": 1, "he": 2, "Ġshe": 3},
        [["<pad>", 0], ["▁he", -1], ["ing", -2], ["▁she", -3]],
    ],
)
def test_a_models_folder_gives_its_whole_words(tmp_path, vocabulary):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    with pytest.raises(InputError, match="never loaded"):
        undertold.open_vectors(tmp_path)
    weights = tmp_path / "model.safetensors"
    save_file({"bert.embeddings.word_embeddings.weight": np.eye(4, dtype=np.float16)}, weights)
    space = undertold.open_vectors(tmp_path)
    assert space.words == ["he", "she"]
    assert (space.vectors == np.eye(4)[[1, 3]]).all()
    weights.write_bytes(weights.read_bytes()[:-5])
    with pytest.raises(InputError, match="cut short"):
        undertold.open_vectors(tmp_path)


def test_figures_are_valid_and_keep_words_as_text(small, demo_study):
    results = [*every_probe(small), undertold.remove_direction(demo_study), undertold.topic_gender(demo_study)]
    for result in results:
        assert "<b>pitch" not in str(go.Figure(undertold.figure(result).to_dict()).to_dict())
    placed = undertold.word_axis(small, "king, queen, doctor", axis=("she", "he"))
    dots = undertold.figure(placed).data
    assert [*dots[0].x, *dots[1].x] == list(placed.table["lean"])
    assert undertold.figure(placed).layout.yaxis.ticktext == ("queen ", "doctor ", "king ")


def test_the_demos_own_vectors_show_the_planted_stereotype(demo_study, cli):
    (row,) = json.loads(cli("weat", demo_study.folder, "--test", "jobs", "--format", "json").stdout)
    assert row["p"] < 0.01
    assert "Synthetic" in row["synthetic"]
    assert undertold.neighbours(demo_study, "alprazolam").table["count"].min() >= demo_study.policy.min_count


def test_topic_ratios_come_from_the_released_shares(demo_study):
    where = {"race": "Hispanic", "year": [2008, 2009, 2010]}
    result = undertold.topic_gender(demo_study, where=where, adjust_length=False)
    shares = undertold.prevalence(demo_study, by="sex", where=where).table.pivot(
        index="topic", columns="group", values="share"
    )
    table = result.table.set_index("topic")
    ratios = (shares["Female"] / shares["Male"]).where(shares.min(axis=1) > 0)
    assert table["ratio"].to_numpy() == pytest.approx(ratios[table.index].to_numpy(), nan_ok=True)
    withheld = table[table["status"] == "withheld"]
    assert len(withheld) > 5
    assert withheld[["ratio", "low", "high"]].isna().all(axis=None)
    shown = table.dropna(subset="ratio")
    assert table["rho"].iloc[0] == pytest.approx(scipy.stats.spearmanr(shown["loading"], shown["ratio"]).statistic)
    assert len(undertold.figure(result).data[0].x) == len(shown)
    assert "built in" in result.finding


def test_any_axis_and_any_two_groups_can_be_compared(demo_study):
    usual = undertold.topic_gender(demo_study).details["correlation"].rho
    assert undertold.topic_gender(demo_study, groups=["male", "female"]).details["correlation"].rho == pytest.approx(
        -usual
    )
    drugs = undertold.topic_gender(
        demo_study, axis=("heroin, xanax", "gang, robbery"), by="manner", groups=["Undetermined", "Homicide"]
    )
    ratios = drugs.table.dropna(subset="ratio").sort_values("loading")["ratio"]
    assert ratios.iloc[0] < 1 < ratios.iloc[-1]
    with pytest.raises(NoAnswerError, match="leaves out one of the two groups"):
        undertold.topic_gender(demo_study, where={"sex": "Female"})
    with pytest.raises(InputError, match="Name the two groups"):
        undertold.topic_gender(demo_study, by="race")


def test_an_association_the_other_way_is_not_reported_as_none():
    angles = np.array([0, 3, 0.1, 0.2, 0.3, 0.4, 2.6, 2.7, 2.8, 2.9])
    space = Space(list("abcdefghij"), np.column_stack([np.cos(angles), np.sin(angles)]), Source("circle"))
    sets = {"x": "c,d,e,f", "y": "g,h,i,j"}
    assert "reverse" not in undertold.weat(space, **sets, a="a", b="b").finding
    assert "toward B, the reverse" in undertold.weat(space, **sets, a="b", b="a").finding
