"""Topic atlas."""

from functools import partial

import streamlit as st

from analysis.figures.atlas import sweep_lines, topic_map, word_map
from analysis.figures.shares import share_dots
from analysis.views import atlas as views
from analysis.views.overview import groupings
from analysis.views.prevalence import prevalence
from analysis.views.regression import reference_levels
from analysis.views.subjects import Subject
from pages.kit import access, choose, columns, filters, navigation, progress, session, show, topic

WORDS = {"rank": "Rank", "word": "Word", "cosine": st.column_config.NumberColumn("Cosine", format="%.2f")}

st.title("What did the model find?")
study, where = session.study(), filters.where()
titles = session.ask(groupings, where=where * study.published)
has_map = views.has_atlas(study) or not study.published
sentence = st.container()
with st.container():
    if not study.published:
        topic.offer_old_labels()

left, right = st.columns([5, 3], gap="medium")
with left.container(horizontal=True):
    by = choose.one_of("Colour by" if has_map else "Compare by", {**titles, "": "Nothing"}, key="by") or None
    levels = session.ask(reference_levels, name=by, where=where) if by and has_map else []
    level = choose.one_of("Group", dict(zip(levels, levels, strict=True)), key="level") if levels else None
with right:
    number = choose.subject("Topic", topics_only=True).topic or 1
    profile = session.ask(views.topic_profile, topic=number)
    topic.summary(profile)
    with st.container(horizontal=True):
        for page, label in (("regression", "Its regression →"), ("trends", "Its trend →")):
            navigation.link(page, label, choose.address(Subject(number)))

by_group = partial(session.ask, prevalence, by=by, subject=Subject(number), where=where, adjust_length=True)
with left:
    if views.has_atlas(study):
        result = session.ask(views.atlas, by=by, level=level, where=where)
        with sentence:
            show.finding(result)
        if point := show.chart(result, topic_map, key="atlas", clickable=True, chosen=number):
            choose.open_subject(Subject(point[0]))
        show.details(result, key="atlas", columns=columns.SHARES)
    elif study.published:
        # It came from a quick build, and has no map.
        with show.problems():
            show.result(by_group(), share_dots, key="shares", columns=columns.SHARES, sentence=sentence)
    else:
        with show.problems():
            topic.lay_out_atlas()

st.header(show.inert(profile.details["label"]))
offered = {
    "By group": has_map,
    "Passages": access.can_read_records(),
    "Name and notes": access.can_change() and not study.published,
}
names = ["Words", *(name for name, allowed in offered.items() if allowed)]
name, tab = next(one for one in zip(names, st.tabs(names, key="tab", on_change="rerun"), strict=True) if one[1].open)
with tab, show.problems():
    if name == "Words" and "figure" in profile.details:
        show.result(profile, word_map, key="words", columns=WORDS)
    elif name == "Words":
        show.table(profile, columns=WORDS)
    elif name == "By group":
        show.result(by_group(), share_dots, key="shares", columns=columns.SHARES)
    elif name == "Passages":
        topic.read_passages(number, where)
    else:
        topic.edit(number)

if not study.published:
    st.header("How many topics?")
    with show.problems():
        progress.watch(study.folder, "sweep")
        running = progress.is_running(study.folder, "sweep")
        if access.can_change() and st.button("Try other numbers of topics", disabled=running):
            progress.start(study.folder, "sweep", ["sweep", str(study.folder)])
            st.rerun()
        show.result(session.ask(views.sweep), sweep_lines, key="sweep")
show.content_notice()
