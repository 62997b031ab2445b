"""The indices against PySAL, a double lasso against two LassoCV fits, and the map against an empty rerun.

python -m benchmarks.places [--pysal PYTHON] [--only indices lasso map]

PYTHON is an interpreter that has PySAL's `segregation`, which is best kept in an environment of its own.
"""

import argparse
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from analysis.build.places import add_demo_places
from analysis.places.double_selection import double_lasso
from analysis.places.sample import Specification, draw_sample
from analysis.places.segregation import GROUPS, INDICES, measure_segregation
from analysis.places.tracts import census_2010
from analysis.study.draft import new_build

_PYSAL = """
import sys, time, warnings, pandas as pd
from segregation.multigroup import MultiRelativeDiversity
warnings.simplefilter("ignore")
tracts = pd.read_csv(sys.argv[1])
groups = list(tracts.columns.drop("county"))
tracts = tracts[tracts[groups].sum(axis=1) > 0]
start = time.perf_counter()
for _, county in tracts.groupby("county"):
    MultiRelativeDiversity(county, groups).statistic
print(time.perf_counter() - start)
"""
_EMPTY_APP = """
import streamlit as st
st.session_state.runs = st.session_state.get("runs", 0) + 1
st.title("Empty")
st.button("Again")
st.text(st.session_state.runs)
"""
# Resolves with the milliseconds from the next click to the frame after the element changes.
_WATCH = """selector => {
    const read = (element = document.querySelector(selector)) => element.dataset.paints ?? element.textContent
    window.waited = new Promise(resolve => addEventListener("pointerdown", () => {
        const start = performance.now(), before = read()
        const look = () => requestAnimationFrame(read() === before ? look : () => resolve(performance.now() - start))
        look()
    }, { once: true, capture: true }))
}"""


def best(work: Callable[[], object], repeat: int) -> float:
    """Give the fastest of several runs, in seconds."""
    return min(timeit.repeat(work, number=1, repeat=repeat))


def indices(scratch: Path, python: str) -> None:
    """Time every index of ours against PySAL's relative diversity alone."""
    tracts = census_2010()
    ours = best(lambda: measure_segregation(tracts), 20)
    pd.DataFrame(tracts.counts.T, columns=GROUPS).assign(county=tracts.county).to_csv(scratch / "t.csv", index=False)
    peer = subprocess.run([python, "-c", _PYSAL, scratch / "t.csv"], capture_output=True, text=True, check=False)
    print(f"{len(INDICES)} indices, {len(tracts.county):,} tracts: {1000 * ours:.0f} ms;", end=" ")
    if peer.returncode:
        print("PySAL skipped: give --pysal an interpreter that has `segregation`")
    else:
        print(f"PySAL's one index {float(peer.stdout):.2f} s; {float(peer.stdout) / ours:.0f}x")


def lasso() -> None:
    """Time a whole refit, from the table to four models, on data the size of the COVID-19 study's."""
    from sklearn.linear_model import LassoCV

    random, rows, names = np.random.default_rng(0), 2_174, [f"x{number}" for number in range(50)]
    x = random.normal(size=(rows, 50)) + random.normal(size=(rows, 6)) @ random.normal(size=(6, 50)) / 2
    d = x[:, :8].sum(axis=1) / 4 + random.normal(size=rows)
    y = 0.1 * d + x[:, 4:16].sum(axis=1) / 5 + random.normal(size=rows)
    table = pd.DataFrame(np.column_stack([y, d, random.lognormal(size=rows), x]), columns=["y", "d", "w", *names])
    table["state"] = random.integers(47, size=rows)
    theirs = best(lambda: [LassoCV(cv=5).fit(x, target) for target in (y, d)], 5)
    model: dict[str, Any] = {"controls": tuple(names), "fixed_effects": "state", "cluster": "state", "weights": "w"}
    for penalty in ("plugin", "cv"):
        model["penalty"] = penalty
        ours = best(lambda: double_lasso(draw_sample(table, Specification(outcome="y", exposure="d", **model))), 20)
        print(f"Double lasso, {penalty}: {1000 * ours:.1f} ms;", end=" ")
        print(f"two LassoCV fits {1000 * theirs:.0f} ms; {theirs / ours:.1f}x")


def county_map(scratch: Path) -> None:
    """Time a click to the painted map, each time for an index that no cache has seen."""
    from tests import dashboard

    def click(page: Any, target: Any, watched: str) -> float:
        page.wait_for_timeout(400)
        page.evaluate(_WATCH, watched)
        target.click()
        return page.evaluate("window.waited")

    (scratch / "empty.py").write_text(_EMPTY_APP)
    run = [sys.executable, "-m", "streamlit", "run", str(scratch / "empty.py"), "--server.address=127.0.0.1"]
    run += ["--browser.gatherUsageStats=false", "--runner.postScriptGC=false", "--server.fileWatcherType=none"]
    with new_build(scratch / "study") as draft:
        add_demo_places(draft, seed=0)
    with (
        dashboard.serving(command=lambda port: [*run, f"--server.port={port}"]) as bare,
        dashboard.serving(scratch / "study") as ours,
        dashboard.chromium() as browser,
    ):
        blank, page = (dashboard.Visitor(browser, s).open(path).page for s, path in ((bare, ""), (ours, "county-map")))
        empty, painted = [], []
        for label in list(INDICES.values())[3:]:
            empty.append(click(blank, blank.get_by_role("button", name="Again"), "[data-testid=stText]"))
            page.get_by_role("combobox", name="Segregation index").fill(label)
            painted.append(click(page, page.get_by_role("option", name=label).first, ".ut-map"))
    ratio = median(painted) / median(empty)
    print(f"Click to painted map: {median(painted):.0f} ms; an empty rerun {median(empty):.0f} ms; {ratio:.1f}x")


def main() -> None:
    """Print each ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pysal", default=sys.executable)
    parser.add_argument("--only", nargs="+", default=["indices", "lasso", "map"])
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        parts = {"indices": lambda: indices(folder, options.pysal), "lasso": lasso, "map": lambda: county_map(folder)}
        for name in options.only:
            parts[name]()


if __name__ == "__main__":
    main()
