"""What surrounds every page: the study's name, the filters, notices, and the catching of errors."""

import streamlit as st

from analysis.assets import ASSETS
from analysis.study.builds import current_build_id
from analysis.study.home import demo_folder
from analysis.study.narratives import SYNTHETIC

from . import components, connection, filters, presenting, progress, session, show

_STYLE = components.style("dashboard")


def prepare() -> None:
    """Settle what the list of pages depends on."""
    presenting.follow_address()


def draw(page: st.Page, *, filtered: bool) -> None:
    """Run a page inside the frame."""
    st.html(_STYLE)
    connection.watch()
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    st.session_state[session.PAGE] = page.url_path.replace("-", "_") or "overview"
    with show.faults():
        lost_study = session.follow_address()
        if session.folder() == demo_folder() and not _demo_is_ready():
            _prepare_demo()
            return
        # What talks need is imported only by those who give or edit one.
        if presenting.scene():
            from . import stage

            stage.draw(page.run, filtered=filtered)
            return
        if "edit" in st.query_params:
            from . import scenes

            scenes.follow_edit()
        _masthead(lost_study=lost_study, stale_filter=filters.draw(visible=filtered))
        page.run()


def _masthead(*, lost_study: bool, stale_filter: bool) -> None:
    study = session.study()
    mark = f'<span class="ut-synthetic">{SYNTHETIC}</span>' if study.synthetic else ""
    mark += '<span class="ut-published">Published: audited tables, no records</span>' if study.published else ""
    with st.container(key="masthead"):
        st.html(f'<div class="ut-masthead"><span>{show.escape(study.title)}</span>{mark}</div>')
        presenting.guard_notice()
        if lost_study:
            st.warning("The link is for a study that isn't open here, so this is another. Open it under New study.")
        if stale_filter:
            st.warning("The link had a filter that doesn't fit this study, and it has been left off.")
        if session.has_newer_build() and not session.newer_build_has_same_numbers():
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.markdown("This study has been rebuilt. You are still seeing the earlier numbers.")
                st.button("Use the newer build", on_click=session.switch, args=[study.folder])


def _demo_is_ready() -> bool:
    return bool(current_build_id(demo_folder())) and not progress.is_running(demo_folder(), "demo")


def _prepare_demo() -> None:
    st.title("Preparing the demo")
    st.markdown(
        "Undertold is writing 30,000 synthetic death records and finding their topics, just as it would for yours. "
        "This happens once, and nothing leaves this computer."
    )
    folder = demo_folder()
    status = progress.watch(folder, "demo", can_cancel=False)
    if status is None or (status.state != "running" and st.button("Try again")):
        progress.start(folder, "demo", ["demo", str(folder), "--quick"])
        st.rerun()
