"""Segregation, county outcomes, and how fragile their association is."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from ..build.places import INPUTS, change_places, drop_unused_copies, stored
from ..errors import InputError
from ..intake.tables import column_names, read_table
from ..places import covid_study as published
from ..places.choices import CountyFile
from ..places.joined import CENSUS
from ..places.plain_table import pose_on_table
from ..places.question import Question
from ..places.sample import Penalty, Specification
from ..places.sensitivity import Line
from ..places.tracts import census_2010, read_tracts
from ..released import Released, Source
from ..study.draft import new_build
from ..study.files import file_digest
from ..study.home import studies_folder
from ..study.study import Study, StudyLike, folder_of, open_study
from ..text.cells import find_column
from ..views.places import maps, tables
from ..views.places.fitted import Fitted, fit_study, fit_table
from ..views.places.models import describe_models, double_lasso
from ..views.places.sensitivity import MULTIPLES, describe_bounds, omitted_variable
from .questions import Names, as_names

File = str | PathLike[str]


def segregation(tracts: File | pd.DataFrame | None = None, *, groups: Mapping[str, str] | None = None) -> Released:
    """Give every index for each county, from tract counts by group; without any, from the 2010 Census."""
    if tracts is None:
        return tables.segregation(census_2010(), name=CENSUS)
    table, name = _read(tracts)
    return tables.segregation(read_tracts(table.rename(columns=str), groups=groups), name=name)


def lasso(table: StudyLike | pd.DataFrame, **model: Any) -> Released:
    """Estimate an exposure's association with an outcome: unadjusted, by double lasso and with all controls.

    `table` is a file, a data frame or a study. The options are the command's: `outcome`, `exposure`, `controls`,
    `without`, `keep`, `fixed_effects`, `weights`, `cluster`, `also_select_on`, `penalty`, `raw_exposure`, `population`
    and `states`. A study fills in what is left out as its pages do. "none" switches an option off.
    """
    asked = _pose(table, **model)
    return describe_models(asked) if isinstance(asked, Fitted) else double_lasso(asked[0], question=asked[1])


def sensitivity(
    table: StudyLike | pd.DataFrame,
    *,
    benchmark: str | None = None,
    multiples: Sequence[float] = MULTIPLES,
    line: Line = "zero",
    **model: Any,
) -> Released:
    """Give the estimate under a confounder some `multiples` as strong as a control. The options are `lasso`'s."""
    _check("line", line, Line)
    asked = _pose(table, **model)
    if not (isinstance(asked, Fitted) or benchmark) and tuple(multiples) == MULTIPLES:
        # Only the view has the fixed answers of a published study.
        return omitted_variable(asked[0], question=asked[1], line=line)
    fitted = asked if isinstance(asked, Fitted) else fit_study(*asked)
    if benchmark:
        spec = fitted.sample.specification
        names = {spelling: name for name in (*spec.keep, *spec.controls) for spelling in (fitted.label(name), name)}
        try:
            benchmark = names[benchmark] if benchmark in names else find_column(set(names.values()), benchmark)
        except InputError:
            raise InputError(f"The benchmark '{benchmark}' must be one of the controls.") from None
    return describe_bounds(fitted, benchmark=benchmark, multiples=list(multiples), line=line)


def county_values(
    study: StudyLike, *, measure: str | None = None, index: str | None = None, state: str | None = None
) -> Released:
    """Give the county map's table: an index and a measure for each county, through the disclosure rules."""
    return maps.county_map(open_study(study), measure=measure, index=index, shows="both", state=state and state.upper())


def add_places(
    study: StudyLike,
    *,
    counties: File | Sequence[File] = (),
    tracts: File | None = None,
    name: str = "",
    county: str = "",
    counts: Mapping[str, str] | None = None,
    groups: Mapping[str, str] | None = None,
    remove: Names = (),
    copy: bool = False,
) -> Released:
    """Add county tables or tract counts to a study, which is made if need be, and report what became of each.

    With `copy`, the study keeps its own copies, so that it can be rebuilt when the files are gone.
    """
    files, folder = [counties] if isinstance(counties, str | PathLike) else counties, folder_of(study)
    if len(files) != 1 and (name or county or counts):
        raise InputError("A name, a county column and counts describe one county table. Add the tables one at a time.")
    if groups and not tracts:
        raise InputError("Groups name the columns of a tract file. Give that file too.")
    if files or tracts or remove:
        with new_build(folder) as draft, ExitStack() as copies:

            def placed(file: File) -> Path:
                path = Path(file).expanduser()
                file_digest(path)  # Says what is wrong with a file that can't be read.
                return copies.enter_context(stored(folder, path.name, path.read_bytes())) if copy else path

            added = [
                CountyFile(file=placed(file), name=name, county=county, counts=dict(counts or {})) for file in files
            ]
            own_tracts = placed(tracts) if tracts else None
            change_places(draft, folder, tables=added, tracts=own_tracts, groups=groups, remove=_names(remove))
        drop_unused_copies(open_study(folder))
    return tables.county_tables(open_study(folder))


def covid_study(study: StudyLike | None = None, *, file: File | None = None) -> Study:
    """Set up the published COVID-19 study. Without its `file`, this downloads it from GitHub (1 MB), once."""
    folder = folder_of(study or studies_folder() / "covid-19-study")
    if file is not None and not published.is_covid_study(column_names(Path(file))):
        raise InputError(f"That is not the study's file. It is called {published.FILE_NAME}.")
    file = file or next(folder.glob(f"{INPUTS}/*/{published.FILE_NAME}"), None)
    content = Path(file).expanduser().read_bytes() if file else published.fetch()
    with new_build(folder) as draft, stored(folder, Path(file or published.FILE_NAME).name, content) as copy:
        draft.changes["title"] = draft.settings.title or ("" if draft.stages else "Segregation and COVID-19")
        change_places(draft, folder, tables=[CountyFile(file=copy, name=published.TITLE)])
    return open_study(folder)


def _pose(
    table: StudyLike | pd.DataFrame,
    *,
    outcome: str | None = None,
    exposure: str | None = None,
    controls: Names | None = None,
    without: Names = (),
    keep: Names = (),
    also_select_on: Names | None = None,
    fixed_effects: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    penalty: Penalty = "plugin",
    raw_exposure: bool = False,
    population: str | None = None,
    states: Names = (),
) -> Fitted | tuple[Study, Question]:
    """Fit a plain table, or put the options as a question to a study."""
    _check("penalty", penalty, Penalty)
    if isinstance(table, Study) or (not isinstance(table, pd.DataFrame) and Path(table).expanduser().is_dir()):
        if raw_exposure or population:
            raise InputError("A study makes its own rates and z-scores, so it takes no population or raw exposure.")
        question = Question(
            outcome=outcome,
            exposure=exposure,
            controls=None if controls is None else _names(controls),
            without=_names(without),
            keep=_names(keep),
            also_select_on=None if also_select_on is None else _names(also_select_on),
            weighted=_switch("weights", weights, "population") is not False,
            state_effects=_switch("fixed effects", fixed_effects, "state") is not False,
            clustered=_switch("cluster", cluster, "state"),
            penalty=penalty,
            states=tuple(state.upper() for state in _names(states)),
        )
        return open_study(table), question
    if not (outcome and exposure):
        raise InputError("Name the outcome's column and the exposure's.")
    if states:
        raise InputError("Only a study can be narrowed to states. Add the table to one with `undertold add-places`.")
    asked = Specification(
        outcome=outcome,
        exposure=exposure,
        controls=_names(controls or ()),
        keep=_names(keep),
        also_select_on=_names(also_select_on or ()),
        fixed_effects=_column(fixed_effects),
        weights=_column(weights),
        cluster=_column(cluster),
        penalty=penalty,
        raw_exposure=raw_exposure,
    )
    cells, name = _read(table)
    return fit_table(pose_on_table(cells, asked, without=_names(without), population=population), Source(name))


def _read(table: File | pd.DataFrame) -> tuple[pd.DataFrame, str]:
    return (table, "your table") if isinstance(table, pd.DataFrame) else (read_table(Path(table)), Path(table).name)


def _names(given: Names) -> tuple[str, ...]:
    names = as_names(given)
    return () if names == ("none",) else names


def _column(given: str | None) -> str | None:
    return None if given == "none" else given


def _switch(option: str, value: str | None, on: str) -> bool | None:
    if value not in (None, on, "none"):
        raise InputError(f"In a study, the {option} can be '{on}' or 'none'.")
    return None if value is None else value == on


def _check(option: str, value: str, allowed: Any) -> None:
    if value not in get_args(allowed):
        raise InputError(f"The {option} is one of {', '.join(get_args(allowed))}.")
