"""The study's data statement (Bender and Friedman 2018): what the data shows, and what only its owner knows."""

import numpy as np
import pandas as pd

from ..disclosure.gate import release_public
from ..errors import InputError
from ..released import Released
from ..study.factors import Factor
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.cells import UNKNOWN, plain_name
from ..text.spelling import stop_words
from . import quality
from .wording import listed, percent

SHORT_FORM = "Short form"
LONGEST_ENTRY = 10_000
PROMPTS = {
    "Curation rationale": "Why were these records gathered? Which deaths are in, and which are not?",
    "Language variety": "Which language and variety, as a BCP 47 tag such as en-US? Was anything translated?",
    "Who is described": "Who is missing, or likely to be recorded wrongly? Who supplied sex, race and orientation?",
    "Who wrote the narratives": "Investigators, examiners or abstractors? With what training and background?",
    "Who coded the records": "Who assigned the manner of death and the other fields, and under which manual?",
    "Speech situation": "How long after the death were they written, from which reports, and for which readers?",
    "Text characteristics": "Do they follow a template? Did it change, or differ between places?",
    "Preprocessing": "What was done before the export, such as removing names or cutting long text?",
    "Limits and terms of use": "What should these data not be used for? Which agreement covers them?",
    SHORT_FORM: "Two or three sentences to go beside a figure or table, in place of those written for you.",
}
_KIND = "data statement"
_MOST_LEVELS = 12


def statement(study: Study) -> Released:
    """Give a row for each section. The finding is the short form."""
    narratives, written = study.part(Narratives), study.workspace.current(_KIND)
    found = _from_the_data(study, narratives)
    table = pd.DataFrame(
        [(name, " ".join(filter(None, found.get(name, ()))), written.get(name, "")) for name in PROMPTS],
        columns=["section", "from_the_data", "from_the_owner"],
    )
    short = written.get(SHORT_FORM) or table["from_the_data"].iloc[-1]
    source = narratives.source()
    return release_public(table, source).described(
        title=f"Data statement: {study.title}", finding=f"{source.synthetic}. {short}" if source.synthetic else short
    )


def write_section(study: Study, section: str, text: str) -> None:
    """Save the owner's words for one section; empty text removes them. They outlast rebuilds."""
    name = next((name for name in PROMPTS if plain_name(name) == plain_name(section)), None)
    if name is None:
        raise InputError(f"A data statement has no section {section!r}. Its sections: {'; '.join(PROMPTS)}.")
    if len(text) > LONGEST_ENTRY:
        raise InputError(f"A section of the data statement can have at most {LONGEST_ENTRY:,} characters.")
    if text.strip() != study.workspace.current(_KIND).get(name, ""):
        study.workspace.save(_KIND, name, text.strip() or None)


def as_text(released: Released) -> str:
    """Write a statement as a plain text document, the short form first."""
    parts = [released.title, released.finding]
    for row in released.table[released.table["section"] != SHORT_FORM].itertuples():
        body = "\n".join(filter(None, [row.from_the_data, row.from_the_owner])) or "Not yet stated."
        parts.append(f"{row.section}\n{'-' * len(row.section)}\n{body}")
    return "\n\n".join(parts) + "\n"


def _from_the_data(study: Study, narratives: Narratives) -> dict[str, list[str]]:
    factors, stages = narratives.factors, narratives.stages
    records, vocabulary = stages["records"].facts, stages["vocabulary"]
    files = [one["file"] for file in (records, *records["added"]) for one in file["inputs"]]
    rules, rows = vocabulary.json("rules"), quality.rows(study)
    low, median, high = np.quantile(narratives.lengths.sum(axis=1)[narratives.has_narrative], [0.25, 0.5, 0.75])
    scope = f"{len(narratives.has_narrative):,} {narratives.noun}{_extent(narratives)}"
    described = [
        _shares(study, factors[name])
        for name in ("manner", "sex", "age", "race", "orientation", "transgender")
        if name in factors
    ]
    return {
        "Curation rationale": [f"The study holds {scope}, read from {listed(files)}.", rows.finding],
        "Language variety": [
            f"The text is processed as English (en), and {percent(_function_words(narratives))} of its words are "
            "English function words."
        ],
        "Who is described": ["\n".join(described)],
        "Speech situation": ["The narratives are written accounts of a person, by someone else."]
        * ("manner" in factors),
        "Text characteristics": [
            f"The text comes from {listed(records['columns'])}. The median record has {median:,.0f} words, and the "
            f"middle half have {low:,.0f} to {high:,.0f}.",
            quality.missing(study).finding,
        ],
        "Preprocessing": [
            "Placeholders count as missing. For the topic model, text is put in lower case, numbers are dropped, "
            f"{len(rules['shorthand']):,} abbreviations are spelled out and {len(rules['masked']) or 'no'} "
            f"{'word is' if len(rules['masked']) == 1 else 'words are'} masked.",
            f"Its {vocabulary.facts['terms']:,} terms each appear in at least {vocabulary.facts['floor']} records.",
            *quality.left_out(study),
        ],
        "Limits and terms of use": [
            "A narrative holds what someone found out and wrote down: what it doesn't mention may still have happened. "
            f"Shares of {narratives.noun} are not risks, and associations are not causes.",
            f"{study.policy.sentence}.",
        ],
        SHORT_FORM: [
            f"These results describe the narratives of {scope} (median {median:,.0f} words). They count what was "
            f"documented, which is not all that happened. {study.policy.sentence}."
        ],
    }


def _extent(narratives: Narratives) -> str:
    sites, years = (
        [level for level in narratives.factors[name].levels if level != UNKNOWN] if name in narratives.factors else []
        for name in ("site", "year")
    )
    where = f" from {len(sites)} sites" if len(sites) > 1 else ""
    return where + (f", {years[0]} to {years[-1]}" if len(years) > 1 else f" in {years[0]}" if years else "")


def _shares(study: Study, factor: Factor) -> str:
    """Write a factor's largest levels, and always its unknown one, with their shares."""
    counts = np.bincount(factor.codes, minlength=len(factor.levels))
    table = quality.named_parts(dict(zip(factor.levels, counts, strict=True)), study.source(), study.policy).table
    largest = table["records"].fillna(0).nlargest(_MOST_LEVELS).index
    parts = [
        f"{row.part} ({'withheld' if pd.isna(row.records) else percent(row.records / len(factor.codes))})"
        for row in table[table.index.isin(largest) | (table["part"] == UNKNOWN)].itertuples()
    ]
    return f"{factor.title}: {'; '.join(parts)}{'; and others' * (len(parts) < len(table))}."


def _function_words(narratives: Narratives) -> float:
    index = narratives.index
    counts = np.diff(index.starts)
    return sum(counts[index.numbers[word]] for word in stop_words() if word in index.numbers) / counts.sum()
