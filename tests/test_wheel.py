"""The product as it is installed, away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests import dashboard


@pytest.mark.browser
def test_a_wheel_builds_and_serves_from_a_folder_with_the_users_own_analysis_script(records, visit, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=dashboard.ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].partition("-")[0] for name in wheel.namelist()} == {"undertold"}
        wheel.extractall(tmp_path / "site")
    (work := tmp_path / "work").mkdir()
    records.to_csv(work / "deaths.csv", index=False)
    (work / "analysis.py").write_text(
        "import undertold\n"
        "study = undertold.build('study', records='deaths.csv', topics=8, quick=True)\n"
        "print(undertold.build.__module__, undertold.regress(study, concept='sedatives', on='sex').finding)"
    )
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "STREAMLIT_SERVER_HEADLESS": "true"}
    printed = subprocess.run(
        [sys.executable, "analysis.py"], cwd=work, env=installed, capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith("undertold._app.analysis.api.building The odds")

    with dashboard.serving("study", cwd=work, env=installed) as server:
        tab = visit(server, "heatmap")
        expect(tab.page.locator(".heatmaplayer image").first).to_be_visible()
        # The theme shows that the wheel's own settings, and so the private ones too, were read.
        expect(tab.page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(252, 251, 248)")
        tab.assert_clean()
