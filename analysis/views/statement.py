"""The study's data statement (Bender and Friedman 2018): what the data shows, and what only its owner knows."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..disclosure.gate import release_public
from ..errors import InputError
from ..released import Released
from ..study.catalogue import Selection
from ..study.factors import Factor
from ..study.narratives import Narratives
from ..study.published import RARE, Published, catalogue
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
_ABOUT_PEOPLE = ("manner", "sex", "age", "race", "orientation", "transgender")


def statement(study: Study) -> Released:
    """Give a row for each section. The finding is the short form."""
    narratives = catalogue(study)
    rows = narratives.saved["statement"] if isinstance(narratives, Published) else _rows(study, _from_the_data(study))
    table = pd.DataFrame(rows, columns=["section", "from_the_data", "from_the_owner"])
    short, source = rows[-1][2] or rows[-1][1], narratives.source()
    return release_public(table, source).described(
        title=f"Data statement: {study.title}", finding=f"{source.synthetic}. {short}" if source.synthetic else short
    )


def for_publication(
    study: Study, *, total: int, counts: Mapping[Factor, np.ndarray], selection: Selection
) -> list[tuple[str, str, str]]:
    """Give a published study's sections, whose only counts are its audited ones: those with -1 are withheld."""
    noun, filters = study.part(Narratives).noun, selection.source.selection
    scope = f"{f'{total:,} ' * (total >= 0)}{noun}{_extent(counts)}{f' ({filters})' * bool(filters)}"
    described = [
        f"{factor.title}: "
        + "; ".join(
            f"{level} ({f'{n:,}' if n >= 0 else 'withheld'})" for level, n in zip(factor.levels, sizes, strict=True)
        )
        + "."
        for factor, sizes in counts.items()
        if factor.name in _ABOUT_PEOPLE
    ]
    own = {
        "Curation rationale": [f"The published tables count {scope}. Those with no narrative are left out."],
        "Who is described": ["\n".join(described)],
    }
    return _rows(study, _about_the_text(study, scope, selection.counted) | own)


def write_section(study: Study, section: str, text: str) -> None:
    """Save the owner's words for one section; empty text removes them. They outlast rebuilds."""
    if study.published:
        raise InputError("A published study's statement is fixed. Change the restricted study's, and publish again.")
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


def _rows(study: Study, found: Mapping[str, list[str]]) -> list[tuple[str, str, str]]:
    written = study.workspace.current(_KIND)
    return [(name, " ".join(filter(None, found.get(name, ()))), written.get(name, "")) for name in PROMPTS]


def _from_the_data(study: Study) -> dict[str, list[str]]:
    narratives = study.part(Narratives)
    factors, records = narratives.factors, narratives.stages["records"].facts
    files = [one["file"] for file in (records, *records["added"]) for one in file["inputs"]]
    scope = f"{narratives.n_records:,} {narratives.noun}{_extent(factors.values())}"
    written = int(np.count_nonzero(narratives.has_narrative))
    part = (
        "nearly all" if study.policy.is_small(narratives.n_records - written) else study.policy.count_in_words(written)
    )
    described = scope if written == narratives.n_records else f"{part} of {scope}"
    found = _about_the_text(study, described, narratives.has_narrative)
    found["Text characteristics"].insert(0, f"The text comes from {listed(records['columns'])}.")
    found["Text characteristics"].append(quality.missing(study).finding)
    found["Preprocessing"] += quality.left_out(study)
    return found | {
        "Curation rationale": [f"The study holds {scope}, read from {listed(files)}.", quality.rows(study).finding],
        "Who is described": ["\n".join(_shares(study, factors[name]) for name in _ABOUT_PEOPLE if name in factors)],
    }


def _about_the_text(study: Study, scope: str, counted: np.ndarray) -> dict[str, list[str]]:
    """Write the sections that count no group of records and name no file."""
    narratives = study.part(Narratives)
    factors, vocabulary = narratives.factors, narratives.stages["vocabulary"]
    rules = vocabulary.json("rules")
    low, median, high = np.quantile(narratives.total_lengths[counted], [0.25, 0.5, 0.75])
    return {
        "Language variety": [
            f"The text is processed as English (en), and {percent(_function_words(narratives))} of its words are "
            "English function words."
        ],
        "Speech situation": ["The narratives are written accounts of a person, by someone else."]
        * ("manner" in factors),
        "Text characteristics": [
            f"The median record has {median:,.0f} words, and the middle half have {low:,.0f} to {high:,.0f}."
        ],
        "Preprocessing": [
            "Placeholders count as missing. For the topic model, text is put in lower case, numbers are dropped, "
            f"{len(rules['shorthand']):,} abbreviations are spelled out and {len(rules['masked']) or 'no'} "
            f"{'word is' if len(rules['masked']) == 1 else 'words are'} masked.",
            f"Its {vocabulary.facts['terms']:,} terms each appear in at least {vocabulary.facts['floor']} records.",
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


def _extent(factors: Iterable[Factor]) -> str:
    known = {factor.name: [level for level in factor.levels if level != UNKNOWN] for factor in factors}
    sites, years = known.get("site", []), [year for year in known.get("year", []) if year != RARE]
    where = f" from {len(sites)} sites" if len(sites) > 1 else ""
    return (
        where
        + (f", {years[0]} to {years[-1]}" if len(years) > 1 else f" in {years[0]}" if years else "")
        + " and a few other years" * (bool(years) and RARE in known["year"])
    )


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
