"""The county map's component."""

import json
from functools import lru_cache

import streamlit as st

from analysis.figures.places.county_map import paint
from analysis.places.geography import counties
from analysis.released import Released

from . import components

COUNTY = "county_profile"
NAMES = dict(zip(counties().index, counties()["name"] + ", " + counties()["state"], strict=True))

_map = components.declare("county_map", *components.FIGURE)


def draw(released: Released, *, key: str, chosen: str | None) -> None:
    """Recolour the mounted map. A click on a county sets the widget whose key is `COUNTY`."""

    def choose() -> None:
        if (fips := st.session_state[f"map_{key}"].get("clicked")) in NAMES:
            st.session_state[COUNTY] = fips

    data = {"key": key, "paint": _paint_json(released), "chosen": chosen, "shapes": "/places/shapes.json"}
    _map(key=f"map_{key}", data=data | {"alt": f"{released.title}. {released.finding}"}, on_clicked_change=choose)


@lru_cache(maxsize=64)
def _paint_json(released: Released) -> str:
    return json.dumps(paint(released), separators=(",", ":"))
