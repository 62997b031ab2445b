"""The count, corrected from a reviewed random sample."""

import streamlit as st

from analysis.figures.coding import corrected_shares
from analysis.study.coding import batches
from analysis.study.coding.samples import samples_of
from analysis.views import overview
from analysis.views.coding.count import corrected_count, plan_reviews
from pages.kit import access, choose, filters, navigation, session, show
from pages.kit.coding import shared
from pages.kit.coding.batches import new_batch

number = st.column_config.NumberColumn
COLUMNS = {
    "group": "Group",
    **{name: number(name.capitalize(), format="localized") for name in ("records", "reviewed", "confirmed")},
    **{name: number(name.capitalize(), format="percent", step=0.001) for name in ("share", "low", "high")},
    "count": number("Count", format="localized", help="The estimate among all the records."),
    "count_low": number("Low", format="localized"),
    "count_high": number("High", format="localized"),
    "keyword_count": number("Keyword count", format="localized", help="What the search finds, unreviewed."),
    "status": "Status",
}

st.title("How many deaths involved it, and is it rising?")
sentence, controls = st.container(), st.container(horizontal=True)
log, where, groupings = shared.log(), filters.where(), session.ask(overview.groupings)
with controls:
    code = shared.sheet()
samples = {batch.number: batch for batch in samples_of(log, code.key)}

if samples:
    with controls:
        first = {"year": groupings["year"]} if "year" in groupings else {}
        by = choose.one_of("By", first | {"": "Overall only"} | groupings, key="by")
        pooling = {4: "4 periods", 2: "2 periods", 0: "Each year"}
        periods = (choose.buttons("Years", pooling, key="years") or None) if by == "year" else None
        titles = {key: f"Batch {key}{one.selection and f': {one.selection}'}" for key, one in samples.items()}
        sample = choose.one_of("Sample", titles, key="sample") if len(titles) > 1 else next(iter(titles))
    with show.problems():
        result = shared.ask(corrected_count, code=code.key, sample=sample, by=by, periods=periods, where=where)
        show.result(result, corrected_shares, key="corrected_count", columns=COLUMNS, sentence=sentence)
        with st.expander("The sentence, to copy"):
            st.code(result.finding, None, wrap_lines=True)

        st.header("How many more reviews?")
        width = st.number_input("Wanted width, in percentage points", 0.1, 50.0, 2.0, 0.5, "%.1f", width=260)
        more, advice = shared.ask(plan_reviews, code=code.key, sample=sample, width=width)
        st.markdown(show.inert(advice))
        if more and access.can_change() and st.button(f"Draw {(size := min(more, batches.MOST_RECORDS)):,} more"):
            team = batches.Team(access.person(), samples[sample].readers, samples[sample].coders)
            st.toast(f"Batch {batches.extend_sample(log, samples[sample], size=size, team=team).number} is ready.")
            st.rerun()
    if navigation.offers("coding"):
        label = "Read the sample on the Coding page →"
        navigation.link("coding", label, {"step": "Read"})
else:
    st.info("A keyword count misses cases and takes in others. To correct it, draw a random sample and review it.")

if access.can_change():
    with st.expander("Draw a new sample", expanded=not samples):
        if where:
            st.markdown("It will be drawn from, and speak for, only the records that match the sidebar's filters.")
        if made := new_batch(code, "sample", author=access.person(), where=where):
            st.toast(f"Batch {made.number} is ready on the Coding page.")
            st.rerun()
show.content_notice()
