"""What surrounds every page: the study's name, the filters, notices, and the catching of errors."""

import logging

import streamlit as st

from analysis.assets import ASSETS
from analysis.errors import describe_fault
from analysis.study.builds import current_build_id
from analysis.study.home import demo_folder

from . import filters, progress, session, show

_STYLE = f"<style>{(ASSETS / 'dashboard.css').read_text(encoding='utf-8')}</style>"
_log = logging.getLogger("undertold")


def draw(page: st.Page, *, filtered: bool) -> None:
    """Run a page. No error gets past here, since Streamlit would log its message."""
    st.html(_STYLE)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    try:
        with show.problems():
            if session.folder() == demo_folder() and not current_build_id(demo_folder()):
                _prepare_demo()
                return
            filters.draw(visible=filtered)
            _masthead()
            page.run()
    except Exception as error:
        _log.error(describe_fault(error))
        st.error("Something went wrong in Undertold itself. Your study is unharmed; try another choice or reload.")


def _masthead() -> None:
    study = session.study()
    mark = '<span class="ut-synthetic">Synthetic data: no real deaths</span>' if study.synthetic else ""
    with st.container(key="masthead"):
        st.html(f'<div class="ut-masthead"><span>{show.escape(study.title)}</span>{mark}</div>')
        if session.has_newer_build() and not session.newer_build_has_same_numbers():
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.markdown("This study has been rebuilt. You are still seeing the earlier numbers.")
                st.button("Use the newer build", on_click=session.switch, args=[study.folder])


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
