"""The indices against PySAL, and a double lasso against two LassoCV fits.

`UNDERTOLD_PYSAL_PYTHON` names an interpreter that has PySAL's `segregation`, in an environment of its own.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
from sklearn.linear_model import LassoCV

from analysis.places import covid_study
from analysis.places.double_selection import DoubleLasso, double_lasso
from analysis.places.sample import Specification, draw_sample
from analysis.places.segregation import GROUPS, INDICES, measure_segregation
from analysis.places.tracts import census_2010

from .timing import Comparison, best, public_data

_PYSAL = """
import sys, time, warnings, pandas as pd
from segregation.multigroup import MultiRelativeDiversity
warnings.simplefilter("ignore")
tracts = pd.read_csv(sys.stdin)
groups = list(tracts.columns.drop("county"))
tracts = tracts[tracts[groups].sum(axis=1) > 0]
start = time.perf_counter()
for _, county in tracts.groupby("county"):
    MultiRelativeDiversity(county, groups).statistic
print(time.perf_counter() - start)
"""


def indices() -> Iterator[Comparison]:
    """Time every index of ours against PySAL's relative diversity alone."""
    if not (python := os.environ.get("UNDERTOLD_PYSAL_PYTHON")):
        sys.stderr.write("PySAL skipped: set UNDERTOLD_PYSAL_PYTHON to an interpreter that has `segregation`.\n")
        return
    tracts = census_2010()
    table = pd.DataFrame(tracts.counts.T, columns=GROUPS).assign(county=tracts.county).to_csv(index=False)
    theirs = float(
        subprocess.run([python, "-c", _PYSAL], input=table, capture_output=True, text=True, check=True).stdout
    )
    ours = best(lambda: measure_segregation(tracts), 20)
    yield Comparison(f"{len(INDICES)} segregation indices, 73,057 tracts", "PySAL, one index", ours, theirs, target=50)


def refits() -> Iterator[Comparison]:
    """Time a whole refit of the COVID-19 study, from the table to four models, against selection alone."""
    table = pd.read_csv(public_data() / "counties" / "paper_counties.csv.gz")
    model = Specification(
        outcome="d_r_log_usaf",
        exposure=covid_study.EXPOSURE,
        controls=tuple(covid_study.GROUPS),
        fixed_effects="state_ab",
        weights=covid_study.WEIGHTS,
        cluster="state_ab",
    )

    def refit(specification: Specification) -> DoubleLasso:
        return double_lasso(draw_sample(table, specification))

    within = draw_sample(table, model).unweighted.columns
    theirs = best(lambda: [LassoCV().fit(within[:, 2:], within[:, target]) for target in (0, 1)])
    case, peer = "Double lasso, 2,174 counties and 50 controls", "two scikit-learn LassoCV fits"
    yield Comparison(case, peer, best(partial(refit, model), 20), theirs, target=5)
    yield Comparison(case, peer, best(partial(refit, replace(model, penalty="cv"))), theirs, note="cross-validated")


def cases() -> Iterator[Comparison]:
    """Give every comparison."""
    for group in (indices, refits):
        yield from group()
