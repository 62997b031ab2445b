"""Commands about counties."""

import csv
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from ..api import places as api
from ..places.sample import Penalty
from ..places.sensitivity import Line
from ..views.places.sensitivity import MULTIPLES
from .terminal import Format, Repeated, pairs, print_result, tell

Table = Annotated[Path, Parameter(help="A table with a row a county, or a study's folder.")]
Folder = Annotated[Path, Parameter(help="The study's folder, which is made if need be.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Model:
    """The options that name a model.

    Args:
        outcome: The outcome's column. A study has a default for this and for every other option.
        exposure: The exposure's column, or an index of the 2010 Census such as relative_diversity.
        controls: The candidates that the lassos choose among: A,B,... Quote a name that has a comma.
        without: Controls to leave out of a study's usual ones: A,B,...
        keep: Controls that are always in the model: A,B,...
        fixed_effects: A column of groups, such as states, that each get their own intercept.
        weights: A column of weights, such as population. In a study: population or none.
        cluster: A column to cluster the errors by. Without one they are robust to unequal variance.
        also_select_on: Another outcome or exposure whose lasso joins the union. Repeat it for more.
        penalty: plugin is set by theory, cv by cross-validation, and none keeps every control.
        raw_exposure: Estimate per unit of the exposure rather than per standard deviation.
        population: The outcome is a count over this column; model ln(100,000 (count + 0.5) / population).
        state: In a study, a state's two-letter code. Repeat it for more.
    """

    outcome: str | None = None
    exposure: str | None = None
    controls: str | None = None
    without: str | None = None
    keep: str | None = None
    fixed_effects: str | None = None
    weights: str | None = None
    cluster: str | None = None
    also_select_on: Repeated = None
    penalty: Penalty = "plugin"
    raw_exposure: bool = False
    population: str | None = None
    state: Repeated = None

    def keywords(self) -> dict[str, Any]:
        """Give the same options as the API takes them."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        for name in given.keys() & {"controls", "without", "keep"}:
            cells = next(csv.reader([" ".join(given[name].splitlines())], skipinitialspace=True), [])
            given[name] = [cell.strip() for cell in cells if cell.strip()]
        return {"states": given.pop("state", ())} | given


_USUAL = Model()


def segregation(tracts: Path | None = None, /, *, group: Repeated = None, format: Format = "table") -> None:
    """Measure each county's segregation from tract counts.

    Args:
        tracts: ACS table B03002, or a tract code and a count for each group. Left out: the 2010 Census.
        group: GROUP=COL, where the names don't say. The groups are white, black, asian, hispanic, other and total.
    """
    result = api.segregation(tracts, groups=_groups(group))
    print_result(result, format, brief=["fips", "county", "state", "relative_diversity", "theil_h", "dissimilarity"])


def lasso(table: Table, /, *, model: Model = _USUAL, format: Format = "table") -> None:
    """Estimate an exposure's association with an outcome, choosing controls by double lasso."""
    result = api.lasso(table, **model.keywords())
    if format == "table":
        kept = result.table.set_index("model").at["double_lasso", "controls"]
        tell(f"The double lasso's controls: {', '.join(kept) or 'none'}.")
        result = result.derive(lambda rows: rows.assign(controls=rows["controls"].map(len)))
    print_result(result, format, brief=["model", "estimate", "se", "low", "high", "n", "controls"])


def sensitivity(
    table: Table,
    /,
    *,
    model: Model = _USUAL,
    benchmark: str | None = None,
    multiple: list[float] | None = None,
    line: Line = "zero",
    format: Format = "table",
) -> None:
    """Find how strong an unmeasured confounder would have to be to explain the double lasso's estimate away.

    Args:
        benchmark: The control to compare a confounder with; by default the model's strongest.
        multiple: How many times as strong. Repeat it for more; by default 1, 2 and 3.
        line: What the robustness value and Frank's threshold must do to the estimate.
    """
    result = api.sensitivity(table, benchmark=benchmark, multiples=multiple or MULTIPLES, line=line, **model.keywords())
    print_result(result, format, brief=result.table.columns[:6])


def add_places(
    study: Folder,
    /,
    *,
    counties: list[Path] | None = None,
    tracts: Path | None = None,
    name: str = "",
    county: str = "",
    count: Repeated = None,
    group: Repeated = None,
    remove: Repeated = None,
    copy: bool = False,
    format: Format = "table",
) -> None:
    """Add county tables or tract counts to a study. With no option, list the ones that it has.

    Args:
        counties: A table of outcomes or controls by county. Repeat it for more.
        tracts: Tract counts by group, to use instead of the 2010 Census.
        name: What to call the county table, such as Homicide. It replaces any table of that name.
        county: The table's column of county codes or names, if it isn't found.
        count: COL=POPULATION, a column of counts and its population, if they aren't found.
        group: GROUP=COL for the tract file, as in `undertold segregation`.
        remove: The name of a table, or of the tract file, to take out.
        copy: Keep copies of the files in the study, so that it can be rebuilt when they are gone.
    """
    counts = dict(pairs("--count", count, form="COL=POPULATION, such as od_total=residents"))
    result = api.add_places(
        study,
        counties=counties or (),
        tracts=tracts,
        name=name,
        county=county,
        counts=counts,
        groups=_groups(group),
        remove=remove or (),
        copy=copy,
    )
    print_result(result, format, brief=result.table.columns.drop("notes"))


def covid_study(study: Path | None = None, /, *, file: Path | None = None) -> None:
    """Download the study of segregation and COVID-19 from GitHub, and set it up as its paper has it.

    Args:
        study: The folder for the study; by default one beside the demo's.
        file: merged-for-analysis.dta, if you have it already. Then nothing is downloaded.
    """
    built = api.covid_study(study, file=file)
    tell(f"Open it with: undertold serve {shlex.quote(str(built.folder))}")


def _groups(group: Repeated) -> dict[str, str]:
    return dict(pairs("--group", group, form="GROUP=COL, such as white=NH_WHITE"))
