"""A topic's name, typed while another build runs and the disk is full."""

import sys

import pytest
from playwright.sync_api import expect

from analysis.study.draft import only_writer
from tests import dashboard


@pytest.mark.browser
@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_name_stays_in_its_box_until_it_is_saved(study, visit):
    from resource import RLIMIT_FSIZE, prlimit

    no_bytecode = dashboard.environment(PYTHONDONTWRITEBYTECODE="1")  # The limit would cut it short.
    with only_writer(study.folder), dashboard.serving(study.folder, env=no_bytecode) as server:
        tab = visit(server, "atlas")
        expect(tab.page.get_by_text("Another build of this study is running")).to_be_visible()
        name = tab.click("Name and notes").page.get_by_label("New name")
        name.fill("My topic")
        before = prlimit(server.process.pid, RLIMIT_FSIZE)
        prlimit(server.process.pid, RLIMIT_FSIZE, (512, before[1]))
        expect(tab.click("Rename").page.get_by_text("Nothing could be saved")).to_be_visible()
        expect(name).to_have_value("My topic")

        prlimit(server.process.pid, RLIMIT_FSIZE, before)
        expect(tab.click("Rename").page.get_by_role("heading", name="My topic")).to_be_visible()
        expect(name).to_have_value("")
        tab.assert_clean()
