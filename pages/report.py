"""The talk as files to hand on, and a check of files that were handed on before."""

import streamlit as st

from pages.kit import access, choose, navigation, publishing, report, session, show

TASKS = {"make": "Make a report", "check": "Check a report"}
TITLES = {"make": "What can I hand on?", "check": "Do an earlier report's numbers hold?"}

heading = st.container()
task = choose.buttons("Task", TASKS, key="task", label_visibility="collapsed") if access.can_change() else "make"
heading.title(TITLES[task])

if task == "check":
    st.markdown(
        "Every number is computed again twice: from the study as it stood when the report was made, which proves it, "
        "and from the study as it is, which shows what has changed and why."
    )
    if result := report.verified():
        report.verdict(result)
else:
    with st.spinner("Answering the scenes"):
        made = report.current()
    st.markdown("The talk's scenes, each with its table and a receipt, then the methods, data statement and policy.")
    page, slides, tables = st.columns(3, border=True)
    with page:
        st.markdown("**Web page**  \nOne file that works offline, on a phone and on paper. Print it for a PDF.")
        report.download(made, ".html", "Download the web page", primary=True)
    with slides:
        st.markdown("**Slides**  \nFor PowerPoint: a slide a scene, with the speaker's notes in the notes pane.")
        report.slides(made)
    with tables:
        st.markdown("**Workbook**  \nFor Excel: a sheet for each figure, with every row and column of its table.")
        report.download(made, ".xlsx", "Download the workbook")
    if not made.receipts.published:
        st.warning(show.inert(made.audit))
    elif access.can_change():
        publishing.offer_log(session.folder())

    st.header("What is in it")
    for exhibit in made.exhibits:
        st.markdown(f"**{exhibit.number}\\. {show.inert(exhibit.heading)}**  \n{show.inert(exhibit.result.finding)}")
    if access.can_change():
        show.notes(*made.left_out)
        with st.container(horizontal=True):
            for script, label in (("present", "Choose and order the scenes →"), ("publish", "Publish the study →")):
                if navigation.offers(script):
                    navigation.link(script, label)
show.content_notice()
