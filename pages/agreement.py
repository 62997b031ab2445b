"""Agreement between coders, in this study or in any file of ratings."""

from pathlib import Path

import streamlit as st

from analysis.coding.agreement import Scale
from analysis.figures.coding import agreement_dots, group_shares
from analysis.intake.tables import column_names
from analysis.study.narratives import has_narratives
from analysis.views import composed
from analysis.views.coding import agreement as views
from analysis.views.coding import team
from pages.kit import access, choose, session, show, uploads
from pages.kit.coding import shared

ROLES = ("record", "coder", "value", "code")
SCALES: dict[Scale, str] = {"nominal": "Categories", "ordinal": "Ranks", "interval": "Interval", "ratio": "Ratio"}
number = st.column_config.NumberColumn
MEASURES = {"code": "Code", "batch": "Batch", "round": "Round", "measure": "Measure"} | {
    **{name: number(name.capitalize(), format="%.3f") for name in ("value", "low", "high")},
    **{"records": "Shared records", "coders": "Coders", "note": "Note"},
}
CODERS = {"coder": "Coder", "records": "Shared answers"} | {
    **{name: number(name.capitalize(), format="percent", step=0.001) for name in ("agreement", "low", "high")},
    "partner": "Suggested partner",
}
GROUPS = {"group": "Group", "reviewed": "Reviewed", "confirmed": "Confirmed"} | {
    **{name: number(name.capitalize(), format="percent", step=0.001) for name in ("share", "low", "high")},
    "status": "Status",
}


def read_file(file: Path) -> views.Rated:
    """Read a file of ratings, with a way to name its columns."""
    names = column_names(file)
    with controls, st.popover("Columns"):
        kept = st.multiselect("The coders, if each has a column", names, placeholder="Automatic")
        st.markdown("Or, if there is a row for each rating:")
        chosen = {role: st.selectbox(role.capitalize(), names, None, placeholder="Automatic") for role in ROLES}
    roles = {role: name for role, name in chosen.items() if name}
    asked = (file, file.stat().st_mtime_ns, *kept, *roles.items())
    return uploads.remembered("ratings", asked, lambda: views.read_ratings(file, roles=roles, coders=kept))


st.title("Do the coders agree?")
sentence, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
sources = {"study": "This study"} if has_narratives(session.study()) else {}
sources |= {"file": "A file"} if access.can_use_files() or not sources else {}
with controls:
    source = choose.buttons("Ratings from", sources, key="ratings")

code = ""
scale: Scale = "nominal"
if source == "study":
    log = shared.log()
    with controls:
        code = choose.one_of("Code", {"": "Every code"} | {k: s.name for k, s in log.sheets.items()}, key="code")
        batches = {0: "All but practice"} | team.batch_titles(log.batches.values())
        batch = choose.one_of("Batch", batches, key="in")
    rated = shared.ask(team.study_ratings, code=code, batch=batch)
else:
    about = "A column for each coder, or a row for each rating with the columns record, coder and value."
    if not (file := uploads.file("Ratings", key="ratings_file", about=about)):
        st.stop()
    rated = read_file(file)
    with controls:
        scale = choose.one_of("Scale", SCALES, key="scale", help="Any but Categories gives near misses part credit.")

with controls:
    splits = {name: name.capitalize() for name in ("batch", "round") if name in rated.table}
    by = st.multiselect(
        "Split by", splits, format_func=splits.__getitem__, key="split", bind="query-params", placeholder="Code only"
    )
result = views.agreement(rated, by=by, scale=scale)
if source == "study":
    session.remember(result, composed.agreement, code=code, batch=batch, by=tuple(by))
show.result(result, agreement_dots, key="agreement", columns=MEASURES, sentence=sentence)

st.header("Who should code together?")
coders = views.coders(rated, pooled=True)
show.finding(coders)
show.table(coders, columns=CODERS)
show.details(coders, key="coders", image=False)

if source == "study":
    st.header("Is a code more common in some groups?")
    with st.container(horizontal=True):
        code = code or choose.one_of("Code to compare", {k: s.name for k, s in log.sheets.items()}, key="compared")
        group = choose.one_of("Between", choose.groupings(), key="by")
    shares = shared.ask(team.code_prevalence, code=code, by=group)
    show.result(shares, group_shares, key="code_prevalence", columns=GROUPS)
    show.content_notice()
