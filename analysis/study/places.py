"""The county part of a study."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from ..places.choices import PlaceChoices
from ..places.joined import Places, TableReport, assemble
from ..places.measures import Measure
from ..places.tracts import census_2010
from .files import save_arrays, save_json
from .settings import SETTINGS, Settings, validated
from .study import Study

STAGE = "places"


def place_choices(settings: Settings) -> PlaceChoices:
    """Read the `[places]` table of study.toml."""
    return validated(PlaceChoices, settings.section(STAGE) or {}, where=f"[{STAGE}] of {SETTINGS}")


def save_places(places: Places, folder: Path) -> None:
    """Fill the stage's folder."""
    save_arrays(folder, values=places.values.to_numpy(dtype=float), marks=places.marks.to_numpy())
    described = {
        "fips": list(places.values.index),
        "columns": list(places.values.columns),
        "measures": [asdict(measure) for measure in places.measures.values()],
        "reports": [asdict(report) for report in places.reports],
    }
    save_json(folder / "places.json", described)


def load_places(study: Study) -> Places:
    """Read the stage, with `study.part(load_places)`. A study without one has the 2010 Census."""
    if not (stage := study.build.stages.get(STAGE)):
        return assemble(census_2010())
    saved = stage.json("places")
    index = pd.Index(saved["fips"], name="fips")
    values, marks = (pd.DataFrame(stage.array(name), index, saved["columns"]) for name in ("values", "marks"))
    measures = {fields["name"]: Measure(**_frozen(fields)) for fields in saved["measures"]}
    return Places(values, marks, measures, tuple(TableReport(**_frozen(fields)) for fields in saved["reports"]))


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
