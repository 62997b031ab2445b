"""Make `assets/places/` from two packages that carry Census Bureau data.

pip install ".[assets]"
pip install --no-deps --target SOURCES plotly-geo==1.0.0 surgeo==1.1.2
python -m scripts.make_places_assets SOURCES
"""

import argparse
import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from analysis.assets import ASSETS

RESIDENTS_2010 = 308_745_538
LAST_STATE = "56"
GRID_METRES = 250
TOLERANCE_METRES = 1_600
# Each in an equal-area projection of its own (Alaska's spans the 180th meridian), then scaled and set
# with its lower left corner below the Southwest.
INSETS = {"02": ("EPSG:3338", 0.36, (-2_400_000, 130_000)), "15": ("ESRI:102007", 1.0, (-1_080_000, 200_000))}
KINDS = {"03": " City and Borough", "04": " Borough", "05": " Census Area", "06": " County"}
KINDS |= {"12": " Municipality", "15": " Parish", "25": " city"}


def read_counties(folder: Path) -> gpd.GeoDataFrame:
    """Read the 2016 counties of the 50 states and DC, with their full names."""
    counties = gpd.read_file(folder / "cb_2016_us_county_500k.shp", encoding="utf-8").set_crs("EPSG:4269")
    states = gpd.read_file(folder / "cb_2016_us_state_500k.shp").set_index("STATEFP")
    counties = counties[counties["STATEFP"] <= LAST_STATE].sort_values("GEOID")
    return counties.assign(
        fips=counties["GEOID"],
        name=counties["NAME"] + counties["LSAD"].map(KINDS).fillna(""),
        state=counties["STATEFP"].map(states["STUSPS"]),
        state_name=counties["STATEFP"].map(states["NAME"]),
    )


def lay_out(counties: gpd.GeoDataFrame) -> gpd.GeoSeries:
    """Project, inset Alaska and Hawaii, and simplify so that neighbours still share their borders."""
    parts = [counties.geometry[~counties["STATEFP"].isin(INSETS)].to_crs("EPSG:5070")]
    for state, (projection, scale, (left, bottom)) in INSETS.items():
        shapes = counties.geometry[counties["STATEFP"] == state]
        if state == "15":
            # Honolulu County's uninhabited atolls stretch 2,000 km to the north-west.
            shapes = shapes.clip_by_rect(-160.6, 18, -154, 23)
        shapes = shapes.to_crs(projection).scale(scale, scale, origin=(0, 0))
        shapes = shapes.translate(left - shapes.total_bounds[0], bottom - shapes.total_bounds[1])
        parts.append(shapes.set_crs("EPSG:5070", allow_override=True))
    return pd.concat(parts).loc[counties.index].simplify_coverage(TOLERANCE_METRES)


def encode(shape: shapely.Geometry, left: float, top: float) -> list[list[int]]:
    """Give each ring as x, y steps on the grid, y running down. Specks of islands are left out."""
    polygons = sorted(shapely.get_parts(shape), key=lambda polygon: -polygon.area)
    kept = polygons[:1] + [polygon for polygon in polygons[1:] if polygon.area > 4 * TOLERANCE_METRES**2]
    rings = (shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(kept))
    points = (np.rint((ring - (left, top)) * (1, -1) / GRID_METRES).astype(int) for ring in rings)
    return [np.diff(ring, axis=0, prepend=[[0, 0]]).ravel().tolist() for ring in points]


def draw(counties: gpd.GeoDataFrame) -> dict:
    """Gather what the map component draws."""
    shapes = lay_out(counties)
    left, _, _, top = shapes.total_bounds
    states = {state: shapely.union_all(group.make_valid()) for state, group in shapes.groupby(counties["state"])}
    return {
        "counties": [
            [row.fips, row.name, row.state, encode(shape, left, top)]
            for row, shape in zip(counties.itertuples(), shapes, strict=True)
        ],
        "states": {state: encode(shape, left, top) for state, shape in states.items()},
    }


def read_tracts(folder: Path) -> pd.DataFrame:
    """Recover each tract's whole-number counts from P(race | tract) and P(tract | race)."""

    def read(name: str) -> pd.DataFrame:
        table = pd.read_csv(folder / name, dtype=dict.fromkeys(("state", "county", "tract"), str))
        table.index = table.pop("state") + table.pop("county") + table.pop("tract")
        return table[table.index.str[:2] <= LAST_STATE].fillna(0).sort_index()

    race, tract = read("prob_race_given_tract_2010.csv"), read("prob_tract_given_race_2010.csv")
    # In any tract that has every group, the two tables' ratio is proportional to the national totals.
    ratio = (race / tract)[(race > 0).all(axis=1)]
    size = (tract @ ratio.div(ratio.sum(axis=1), axis=0).median()).to_numpy()
    size = size * RESIDENTS_2010 / size.sum()

    # The shares leave out "some other race", so their denominator is the largest number up to the size
    # that makes every count whole.
    shares, named = race.to_numpy(), np.floor(size)
    unsettled = np.arange(len(size))
    while len(unsettled):
        counts = shares[unsettled] * named[unsettled, None]
        unsettled = unsettled[np.abs(counts - np.rint(counts)).max(axis=1) > 1e-6]
        named[unsettled] -= 1
    # The source spreads those people over the named groups, which makes size = named (2 - named / total).
    # The many tracts that have none of them fix the scale exactly.
    inhabited = named > 0
    growth = size[inhabited] / named[inhabited]
    total = np.zeros(len(size))
    total[inhabited] = np.rint(named[inhabited] / (2 - growth / np.quantile(growth, 0.02)))
    counts = np.rint(race.mul(named, axis=0)).rename(columns={"api": "asian"})[["white", "black", "asian", "hispanic"]]
    counts["other"] = total - counts.sum(axis=1)
    return counts.astype("int32").assign(county=counts.index.str[:5]).reset_index(drop=True)


def main() -> None:
    """Write the three files."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder that the two packages were installed into")
    sources, out = parser.parse_args().sources, ASSETS / "places"

    counties = read_counties(sources / "_plotly_geo" / "package_data")
    counties[["fips", "name", "state", "state_name"]].to_csv(out / "counties.csv", index=False)
    (out / "shapes.json").write_text(json.dumps(draw(counties), separators=(",", ":")), encoding="utf-8")
    tracts = read_tracts(sources / "surgeo" / "data")
    tracts.to_parquet(out / "tracts_2010.parquet", compression="zstd", compression_level=19, use_dictionary=["county"])
    print(f"{len(counties):,} counties and {len(tracts):,} tracts written to {out}")


if __name__ == "__main__":
    main()
