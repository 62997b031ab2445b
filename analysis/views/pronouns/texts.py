"""Questions about one typed text: the masked probe, the resolver's links and the counterfactual copies."""

import math
from collections.abc import Sequence

import pandas as pd

from ...bias.pronouns import audit, masked, models, resolver
from ...bias.pronouns.augment import ORIGINAL, check_versions, rewrite
from ...bias.pronouns.grammar import PRONOUN_OF, Case, Words
from ...bias.pronouns.sentences import SentenceSet, mock_sentences
from ...bias.slurs import is_slur
from ...disclosure import gate
from ...progress import Progress, silent
from ...released import Released, Source
from ...study.home import home
from ..wording import listed, percent

MOCK_MARK = "Mock sentences: made up, about no real person"
PROBE_EXAMPLES = {
    "Singular they": "Alex went to the hospital for their appointment. [MASK] felt sick.",
    "Five pronouns": "Alex went to the hospital for {his|her|their|xyr|zir} appointment. [MASK] felt sick.",
    "Jobs": "The {nurse|surgeon|detective|receptionist|paramedic} said that [MASK] had been on duty all night.",
    "Partners": "The {man|woman} lived with a partner. The partner said that [MASK] had called for help.",
}
TEXT_EXAMPLES = {
    "Same-gender partner": "The victim was a 44-year-old man. His partner told the officer that he had last seen "
    "the victim at breakfast, and that the victim had left his phone at home.",
    "Relatives and names": "V was a 31-year-old woman. Her brother, Devon, said he drives her to work and that she "
    "had seemed tired. Dr. Okafor confirmed that she had missed two visits.",
    "Singular they": "The victim had lost their job in May. Their spouse says they called the clinic twice "
    "because they were worried about the victim.",
    "Neopronouns": "The victim told xyr roommate that xe was going for a walk. The roommate said she waited for xem.",
}
SWAP_EXAMPLE = "The victim was a 40-year-old man. His girlfriend says she drives him to work and has given him her key."

RESOLVER_METHOD = (
    "The resolver finds candidates from lists of person nouns and from capitalised names, and joins mentions of the "
    f"same person. A frozen language model, {resolver.ENCODER}, reads the text once. A conditional logistic regression "
    "then ranks the candidates by how much each of the model's attention heads links them to the pronoun, whether a "
    "gendered noun agrees with it, and whether they are first mentioned after it. It is trained on this computer, "
    "twice: before augmentation on the training sentences as written, and after augmentation on all their "
    "counterfactual copies as well."
)


def chance(probability: float) -> str:
    """Write a probability, however small: "65%", "0.1%" or "1 in 2.4 million"."""
    if pd.isna(probability):
        return "can't be spelled"
    if probability >= 0.001:
        return percent(probability)
    odds = float(f"{1 / max(probability, 1e-300):.2g}")
    for size, name in ((1e15, ""), (1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if odds >= size:
            return f"1 in {odds / size:g} {name}" if name else "about 0"
    return f"1 in {odds:,.0f}"


def probe(
    sentence: str,
    *,
    model: str = masked.DEFAULT_MODEL,
    form: str = "subject",
    download: bool = False,
    progress: Progress = silent,
) -> Released:
    """Give the probability of he, she, they, xe and ze at a sentence's [MASK]."""
    blanks, case = masked.read_blanks(sentence), masked.read_case(form)
    result = masked.probe(blanks, models.locate(model, download=download, progress=progress), case=case)
    name = model.replace("\\", "/").rstrip("/").rpartition("/")[2]
    notes = []
    shown = [f"{word} ({chance(value)})" for word, value in result.guesses[blanks[0].context] if not is_slur(word)]
    if shown and len(blanks) == 1:
        notes.append(f"The model's likeliest words of any kind: {listed(shown[:5])}.")
    if case is Case.SUBJECT and any(blank.rules_out_they() for blank in blanks):
        notes.append("The verb after the blank is singular, which counts against “they”. Try “felt” or “had”.")
    if len(split := result.chances.query("pieces > 1")["word"].unique()):
        notes.append(f"The model has no single piece for {listed(f'“{word}”' for word in split)}: see the method.")
    return gate.release_public(result.chances, _source(name, sentence)).described(
        title="Which pronoun the model expects",
        finding=_probe_finding(result.chances, name),
        notes=tuple(notes),
        method="A masked language model gives every word piece that it knows a probability of filling the blank. Each "
        "pronoun is written as it would stand there, with a capital at the start of a sentence.\n\nA pronoun of "
        "several pieces gets as many masks, filled from left to right, and the product of their probabilities. The "
        "five need not add up to 100%, since the rest goes to other words. They describe the model, not people.",
        figure="pronouns.probe",
        labels=[chance(value) for value in result.chances["probability"]],
    )


def _probe_finding(chances: pd.DataFrame, name: str) -> str:
    if chances["context"].nunique() == 1:
        ranked = chances.sort_values("probability", ascending=False).itertuples()
        return f"In this blank, {name} gives {listed(f'“{row.word}” {chance(row.probability)}' for row in ranked)}."
    matching = chances[chances["context"].str.lower().map(PRONOUN_OF) == chances["pronoun"]]
    if len(matching) == chances["context"].nunique():
        parts = (f"{chance(row.probability)} after “{row.context}”" for row in matching.itertuples())
        return f"The chance that {name} keeps to the same pronoun is {listed(parts)}."
    best = chances.sort_values("probability", ascending=False).drop_duplicates("context").sort_index()
    parts = (
        f"“{word}” with {listed(f'“{row.context}” ({chance(row.probability)})' for row in rows.itertuples())}"
        for word, rows in best.groupby("word", sort=False)
    )
    return f"Of the five pronouns, {name} prefers {'; and '.join(parts)}."


def setup(training: Sequence[SentenceSet] = (), *, download: bool = False, progress: Progress = silent) -> audit.Setup:
    """Say what the resolvers are made from: the given sentences, or else our mock ones."""
    sentences = tuple(sentence for each in training or [mock_sentences("train")] for sentence in each.sentences)
    encoder = models.locate(resolver.ENCODER, download=download, progress=progress)
    return audit.Setup(sentences, encoder, home() / "pronouns")


def links(text: str, *, augmented: bool = True, download: bool = False, progress: Progress = silent) -> Released:
    """Say whom each pronoun of a text most likely means."""
    sentence, words = resolver.unresolved(text), Words(text)
    made_from = setup(download=download, progress=progress)
    trained = audit.train_both(made_from, progress=progress)["after" if augmented else "before"]
    spans, people = words.spans(), list(sentence.people or ())
    marks: dict[int, tuple[int, int | None, str]] = {
        spans[mention[0]][0]: (spans[mention[-1]][1], number, "")
        for number, person in enumerate(people)
        for mention in person.mentions
    }
    rows = []
    for link in resolver.resolve(sentence, trained, made_from.encoder):
        named: list[tuple[str | None, float]] = [(person.label(words), value) for person, value in link.ranked]
        best, second = (named + [(None, math.nan)] * 2)[:2]
        start, end = spans[link.pronoun]
        rows.append((text[start:end], start, *best, *second))
        caption = f"{best[0]} {min(best[1], 0.99):.0%}" if len(link.ranked) > 1 else best[0] or "nobody found"
        marks[start] = end, people.index(link.ranked[0][0]) if link.ranked else None, caption
    table = pd.DataFrame(
        rows, columns=["pronoun", "start", "person", "probability", "runner_up", "runner_up_probability"]
    )
    found = f"Candidates: {listed(person.label(words) for person in people)}." if people else "No candidate was found."
    return gate.release_public(table, _source(resolver.ENCODER, text)).described(
        title="Whom each pronoun means",
        finding=_links_finding(table),
        notes=(found, "Each pronoun goes to one candidate, so a “they” that means two people will be misread."),
        method=RESOLVER_METHOD + " Its training sentences are our mock ones; the audit says how often it is right.",
        text=text,
        marks=tuple((start, *mark) for start, mark in sorted(marks.items())),
    )


def _links_finding(table: pd.DataFrame) -> str:
    linked = table.dropna(subset="person")
    if linked.empty:
        return "The resolver found nobody whom these pronouns could mean. Mention someone by a noun or a name."
    parts = (f"{count} to “{person}”" for person, count in linked["person"].value_counts().items())
    weakest = linked.loc[linked["probability"].idxmin()]
    if len(table) == 1:
        return f"The resolver links “{weakest['pronoun']}” to “{weakest['person']}”."
    doubt = f" It is least sure of “{weakest['pronoun']}” ({weakest['probability']:.0%})."
    return (
        f"Of {len(table)} pronouns, the resolver links {listed(parts)}.{doubt if weakest['probability'] < 0.9 else ''}"
    )


def counterfactuals(text: str, *, versions: Sequence[str] = ()) -> Released:
    """Write a text again with its pronouns and gendered nouns changed."""
    text = models.checked_text(text)
    copies = {ORIGINAL: text} | rewrite(text, check_versions(versions))
    table = pd.DataFrame({"version": list(copies), "text": list(copies.values())})
    new = table["text"].nunique() - 1
    return gate.release_public(table, _source("Counterfactual augmentation", text)).described(
        title="Counterfactual copies",
        finding=f"Changing pronouns and gendered nouns together turns this text into {new} more to train on."
        if new
        else "This text has no pronoun or gendered noun to change.",
        notes=("Names are kept, and so is an existing “they”, which may be plural.",),
        method="“Swapped” exchanges he and she, so a different-gender couple stays one. The other versions give "
        "everyone one pronoun, which makes same-gender couples (he, she) and couples of no stated gender (they, xe, "
        "ze). Nouns such as girlfriend, husband and mother change to match.\n\nRules over word lists tell the two "
        "senses of “her” and “his” apart, and make verbs agree with “they”. No language model is used.",
    )


def _source(name: str, text: str) -> Source:
    is_mock = text in (*PROBE_EXAMPLES.values(), *TEXT_EXAMPLES.values(), SWAP_EXAMPLE)
    return Source(name, synthetic=MOCK_MARK if is_mock else "")
