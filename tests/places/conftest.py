import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import undertold
from analysis.build.places import add_demo_places
from analysis.intake.tables import read_table
from analysis.places.covid_study import GROUPS, MIRROR
from analysis.places.sample import Specification
from analysis.places.tracts import census_2010
from analysis.study.draft import new_build


@pytest.fixture(scope="session")
def expected(public_data):
    return json.loads((public_data / "counties" / "expected.json").read_text())


@pytest.fixture(scope="session")
def paper(public_data):
    return pd.read_csv(public_data / "counties" / "paper_counties.csv.gz")


@pytest.fixture(scope="session")
def paper_model():
    return Specification(
        outcome="d_r_log_usaf",
        exposure="seg_reldiv_all",
        controls=tuple(GROUPS),
        fixed_effects="state_ab",
        weights="dem_totpop",
        cluster="state_ab",
    )


@pytest.fixture(scope="session")
def census():
    return census_2010()


@pytest.fixture
def saved(tmp_path):
    """Write lines to a file and read them back as the product does."""

    def save(*lines):
        (tmp_path / "table.csv").write_text("\n".join(lines) + "\n")
        return read_table(tmp_path / "table.csv")

    return save


@pytest.fixture
def confounded():
    """400 rows in 25 groups, where `x0` and `x1` drive both `d` and `y`, and `d` has an effect of 0.5."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 8)), columns=[f"x{i}" for i in range(8)])
    table["group"] = np.arange(400) % 25
    table["w"] = random.uniform(1, 9, 400)
    table["d"] = table.x0 + 0.7 * table.x1 + random.normal(size=400)
    table["y"] = 0.5 * table.d + table.x0 - table.x2 + table.group / 10 + random.normal(size=400)
    return table


@pytest.fixture
def mock(monkeypatch):
    """A loopback server that answers every request with `server.content`, or hangs up when that is None."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            if server.content is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(server.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content, server.address = 0, None, f"http://127.0.0.1:{server.server_port}/file.dta"
        monkeypatch.setenv(MIRROR, server.address)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def simulated(built_once):
    """The demo's counties, in a study with no narratives."""

    def make(folder: Path):
        with new_build(folder) as draft:
            add_demo_places(draft, seed=0)
        return undertold.open_study(folder)

    return built_once("simulated-counties", make)


@pytest.fixture
def small_counts(tmp_path):
    """A table with one county of each kind. Bibb's rate, 31.4159, rests on 7 deaths."""
    rows = ["01001,55,54000", "01003,0,180000", "01005,14,27000", "01007,7,22281.71", "01009,Suppressed,57000"]
    (tmp_path / "overdose.csv").write_text(
        "\n".join(["FIPS,Deaths,Population", *rows, "01011,1-9,10000", "01013,,20000"])
    )
    return tmp_path / "overdose.csv"
