"""Inks for numbers written on coloured cells."""

import numpy as np

from .style import DARK, ON_CELLS

_EVEN = 0.179
"""The relative luminance against which black and white have the same contrast, 4.58 to 1."""


def inks(places: np.ndarray, colours: tuple[str, ...]) -> list[str]:
    """Choose black or white, in each theme, for cells at these `places` from 0 to 1 along a colour scale.

    An empty cell counts as the scale's faintest colour.
    """
    faintest = np.argmax(_luminance(np.linspace(0, 1, len(colours)), colours)) / (len(colours) - 1)
    places = np.nan_to_num(np.asarray(places, float), nan=faintest)
    light, dark = (_luminance(places, stops) < _EVEN for stops in (colours, tuple(DARK[one] for one in colours)))
    return list(np.array(list(ON_CELLS))[2 * light + dark].tolist())


def _luminance(places: np.ndarray, colours: tuple[str, ...]) -> np.ndarray:
    """Give WCAG's relative luminance of the colours that Plotly mixes for these places."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    mixed = np.array([np.interp(places, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])
    linear = np.where(mixed <= 0.04045, mixed / 12.92, ((mixed + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.array([0.2126, 0.7152, 0.0722]) @ linear)
