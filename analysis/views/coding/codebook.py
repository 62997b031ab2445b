"""The code sheets as a document, and the batches as a table."""

from html import escape

import pandas as pd

from ...disclosure.gate import release_public
from ...errors import NoAnswerError
from ...released import Released
from ...study.coding.entries import DISPUTED, UNCLEAR, Sheet
from ...study.coding.log import open_log
from ...study.study import Study

PARTS = {
    "definition": "Definition",
    "present_when": "Code present when",
    "absent_when": "Code absent when",
    "examples": "Examples",
}
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>
body {{ max-width: 44rem; margin: 3rem auto; padding: 0 1rem; font: 1rem/1.5 Georgia, serif; color: #1e262e }}
section {{ break-inside: avoid; margin-top: 2rem; border-top: 1px solid #aab0b6 }} h2 {{ margin-bottom: 0 }}
dt {{ margin-top: 0.8rem; font-weight: bold }} dd {{ margin: 0; white-space: pre-wrap }} p {{ color: #5c6670 }}
</style><h1>{title}</h1><p>{mark}</p>{sections}</html>"""


def codebook(study: Study, *, all_versions: bool = False) -> Released:
    """List each code in use at its newest version, or every version of every code."""
    log = open_log(study)
    sheets = [one for versions in log.versions.values() for one in versions] if all_versions else log.sheets.values()
    if not sheets:
        raise NoAnswerError("This study has no code sheet yet. Write one on the Coding page.")
    rows = [
        {"code": sheet.name, "version": sheet.version, **{part: getattr(sheet, part) for part in PARTS}}
        | {"search": search_in_words(sheet), "retired": sheet.retired, "author": sheet.author, "saved": sheet.made}
        for sheet in sheets
    ]
    return release_public(pd.DataFrame(rows), log.source(())).described(title=f"Codebook: {study.title}")


def search_in_words(sheet: Sheet) -> str:
    """Name a sheet's search. A topic's words are left out, since they come from the narratives."""
    ((kind, value),) = sheet.search.items()
    return ", ".join(value) if kind == "words" else f"{kind} {value}"


def rules_html(rules: object) -> str:
    """Write a sheet's rules, or a codebook row's, as a definition list."""
    parts = ((title, getattr(rules, part)) for part, title in PARTS.items())
    return f"<dl>{''.join(f'<dt>{title}</dt><dd>{escape(text)}</dd>' for title, text in parts if text)}</dl>"


def codebook_html(released: Released) -> str:
    """Write a codebook as one page, which prints well and opens in Word."""
    sections = (
        f"<section><h2>{escape(row.code)}</h2><p>Version {row.version}{' (retired)' * row.retired}, saved "
        f"{row.saved[:10]}{escape(row.author and f' by {row.author}')}. Search: {escape(row.search)}.</p>"
        f"{rules_html(row)}</section>"
        for row in released.table.itertuples()
    )
    return _PAGE.format(title=escape(released.title), mark=released.source.synthetic, sections="".join(sections))


def progress(study: Study) -> Released:
    """Say how far each batch has come. This counts work done, and says nothing of what was found."""
    log, rows = open_log(study), []
    for batch in reversed(log.batches.values()):
        codes = [code for code in batch.codes if code in log.sheets]
        items = [item for code in codes for _, _, item in log.items_of(code, [batch])]
        readers = batch.readers or max(len({coder for item in items for coder in item.standing}), 1)
        rows.append(
            {
                "batch": batch.title,
                "codes": ", ".join(log.sheets[code].name for code in codes),
                "narratives": len(batch.records),
                "done": sum(min(len(item.standing), readers) for item in items) / max(readers * len(items), 1),
                "to_settle": sum(item.verdict in (DISPUTED, UNCLEAR) and not item.decision for item in items),
                "chosen": batch.chosen + "; simulated coders" * batch.simulated,
            }
        )
    return release_public(pd.DataFrame(rows), log.source(log.batches.values())).described(title="Batches")
