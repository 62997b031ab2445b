"""Regression of a topic, concept or word list on the coded columns."""

import streamlit as st

from analysis.figures.regression import forest
from analysis.views import regression as views
from pages.kit import choose, filters, session, show

number = st.column_config.NumberColumn
COLUMNS = {
    "term": "Column",
    "level": "Level",
    "records": number("Records", format="localized"),
    "events": number("Mentions", format="localized"),
    "odds_ratio": number("Odds ratio", format="%.2f", help="Adjusted for the other columns in the model."),
    "low": number("Low", format="%.2f", help="The 95% interval's lower end."),
    "high": number("High", format="%.2f", help="The 95% interval's upper end."),
    "p": number("p", format="%.2g"),
    "unadjusted_odds_ratio": number("Unadjusted", format="%.2f", help="The odds ratio ignoring the other columns."),
    "unadjusted_low": number("Low", format="%.2f"),
    "unadjusted_high": number("High", format="%.2f"),
    "adjusted_share": number("Adjusted share", format="percent", step=0.001),
    "points": number("Points", format="%+.1f", help="The adjusted share less the reference's, in percentage points."),
    "status": "Status",
}

st.title("Whose narratives mention it?")
groupings, where = choose.groupings(), filters.where()
sentence = st.container()

# A click on the heatmap puts its grouping first, since the first column is the one that the sentence describes.
clicked = [name for name in st.query_params.get_all("compare") if name in groupings]
usual = [name for name in dict.fromkeys([*clicked, *session.ask(views.usual_covariates)]) if name in groupings]

left, right = st.columns([2, 3])
with right:
    columns = st.multiselect(
        "Compare by",
        groupings,
        usual,
        format_func=groupings.__getitem__,
        key="on",
        bind="query-params",
        help="Each column's odds ratios are adjusted for the others.",
    )
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    with st.popover("Reference levels"):
        references = [
            st.selectbox(
                show.inert(groupings[name]),
                session.ask(views.reference_levels, name=name, where=where),
                index=None,
                placeholder="Automatic",
                key=f"against.{name}",
                bind="query-params",
            )
            for name in columns
        ]
    adjust_length = choose.adjust_length()
    exclude_unknown = st.toggle(
        "Leave out unknown values",
        key="known",
        bind="query-params",
        help="Otherwise Unknown is a level of its own. Records that are left out are counted below the figure.",
    )
with left:
    subject = choose.subject()

result = session.ask(
    views.regression,
    subject=subject,
    on=tuple(zip(columns, references, strict=True)),
    where=where,
    adjust_length=adjust_length,
    exclude_unknown=exclude_unknown,
)
with sentence:
    show.finding(result)
show.chart(result, forest, key="regression")
show.details(result, key="regression", columns=COLUMNS)
show.content_notice()
