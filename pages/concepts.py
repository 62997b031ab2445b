"""Concepts."""

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.figures.shares import share_dots
from analysis.views import concepts as views
from analysis.views.overview import groupings
from pages.kit import columns, concept, filters, session, show

st.title("What counts as a mention?")
st.caption("A concept is a subject that you define by its words. Once saved, it works wherever a topic does.")
where, by = filters.where(), next(iter(session.ask(groupings)), None)

left, right = st.columns(2, gap="large")
with left:
    name = concept.pick()
    with show.problems():
        if draft := concept.edit(name):
            concept.save(name, draft)
        with right, show.problems():
            if not draft:
                raise NoAnswerError("Type a few words, or pick a topic. The count and suggestions follow as you go.")
            count = session.ask(views.concept_count, concept=draft, where=where)
            show.finding(count)
            show.notes(*count.notes)
            concept.suggest(name, session.ask(views.suggestions, concept=draft))
            with st.expander("Each word's count", key="word_counts", on_change="rerun") as counts:
                if counts.open:
                    show.table(count, columns={"word": "Word", "mentions": "Narratives", "status": "Status"})
                    show.notes(count.method)
            shares = session.ask(views.concept_shares, concept=draft, by=by, where=where)
            show.chart(shares, share_dots, key="concept")
            show.details(shares, key="concept", columns=columns.SHARES, with_notes=False)
    concept.earlier_versions(name)
show.content_notice()
