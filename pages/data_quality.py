"""Data quality and data statement."""

import pandas as pd
import streamlit as st

from analysis.figures import quality as figures
from analysis.released import Released
from analysis.views import quality
from analysis.views.statement import LONGEST_ENTRY, PROMPTS, SHORT_FORM, as_text, statement, write_section
from pages.kit import access, choose, filters, session, show

PARTS = {"rows": "Rows and gaps", "lengths": "Length", "sites": "Sites and years", "statement": "Data statement"}
RECORDS = st.column_config.NumberColumn("Records", format="localized")
MISSING = {
    "column": "Column",
    "holds": "Holds",
    "records": RECORDS,
    "share": st.column_config.NumberColumn("Share", format="percent", step=0.001),
    "status": "Status",
}
LENGTHS = {
    "group": "Group",
    "records": RECORDS,
    "lower_quartile": "Lower quartile",
    "median": "Median words",
    "upper_quartile": "Upper quartile",
    "missing": st.column_config.NumberColumn("No narrative", format="localized"),
    "missing_share": st.column_config.NumberColumn("Share with none", format="percent", step=0.001),
    "status": "Status",
}


def ledger(rows: Released) -> None:
    """Lay the rows out as a sum."""
    lines = ""
    for row in rows.table.itertuples():
        total = row.step in ("Read", "Kept")
        count = "withheld" if pd.isna(row.rows) else f"{-row.rows if row.step == 'Set aside' else row.rows:,}"
        lines += (
            f'<tr style="font-weight:{600 if total else 400};border-top:1px solid #8884">'
            f'<td style="padding:.3rem 0 .3rem {0 if total else 1.2}rem">{show.escape(row.reason)}</td>'
            f'<td style="text-align:right">{count.replace("-", "−")}</td></tr>'
        )
    st.html(f'<table style="width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums">{lines}</table>')


def save_statement() -> None:
    """Keep what was typed into each section."""
    for section in PROMPTS if access.can_change() else ():
        # Saving only what changed here keeps a colleague's edit to another section.
        if (text := st.session_state[f"_statement {section}"]) != st.session_state["_statement"][section]:
            write_section(session.study(), section, text)
    st.session_state["_editing"] = False


published = session.study().published
st.title("What should I know about these data?" if published else "How complete are these records?")
part = "statement" if published else choose.buttons("Show", PARTS, key="show", label_visibility="collapsed")

if part == "rows":
    rows, missing = session.ask(quality.rows), session.ask(quality.missing)
    show.finding(rows)
    with st.container(width=520):
        ledger(rows)
    show.details(rows, key="rows", image=False)
    st.header(missing.title)
    show.result(missing, figures.missing_bars, key="missing", columns=MISSING)
    if filters.where():
        st.caption("These two are about whole files, so the filters don't apply to them.")
elif part == "lengths":
    sentence = st.container()
    titles = choose.groupings()
    result = session.ask(
        quality.lengths, by=choose.one_of("Compare by", titles, key="by", width=220), where=filters.where()
    )
    show.result(result, figures.length_ranges, key="lengths", columns=LENGTHS, sentence=sentence)
elif part == "sites":
    columns = {"site": "Place", "year": "Year", "records": RECORDS, "status": "Status"}
    show.result(session.ask(quality.sites, where=filters.where()), figures.site_grid, key="sites", columns=columns)
else:
    result = session.ask(statement)
    show.finding(result)
    if filters.where():
        st.caption("The statement is about the whole study, so the filters don't apply to it.")
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, name, text in (
            ("statement", "data-statement", as_text(result)),
            ("short form", "short-form", result.finding),
        ):
            st.download_button(f"Download the {label}", text.encode("utf-8-sig"), f"{name}.txt", on_click="ignore")
        editing = access.can_change() and not published and st.toggle("Add what only you know", key="_editing")
    if not editing or "_statement" not in st.session_state:
        st.session_state["_statement"] = dict(zip(PROMPTS, result.table["from_the_owner"], strict=True))
    with st.form("statement", border=False, width=840) if editing else st.container(width=840):
        for row in result.table.itertuples():
            if editing or row.section != SHORT_FORM:
                st.header(row.section)
                for text in filter(None, [row.from_the_data, "" if editing else row.from_the_owner]):
                    show.marked(text)
            if editing:
                before = st.session_state["_statement"][row.section]
                st.text_area(PROMPTS[row.section], before, 80, LONGEST_ENTRY, key=f"_statement {row.section}")
            elif published and not (row.from_the_owner or row.from_the_data):
                st.caption("Not stated.")
            elif not (published or row.from_the_owner) and row.section != SHORT_FORM:
                st.caption(f"Not yet stated: {PROMPTS[row.section]}")
        if editing:
            st.form_submit_button("Save", type="primary", on_click=save_statement)
show.content_notice()
