import numpy as np
import pytest
from plotly.colors import hex_to_rgb, sample_colorscale

from analysis.figures.inks import inks
from analysis.figures.style import DARK, DIVERGING, SEQUENTIAL, scale


def luminance(colour):
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("colours", [SEQUENTIAL, DIVERGING])
@pytest.mark.parametrize("swap", [{}, DARK], ids=["light", "dark"])
def test_a_number_can_be_read_on_every_colour_of_a_scale(colours, swap):
    places = np.linspace(0, 1, 401)
    fills = sample_colorscale(scale([swap.get(one, one) for one in colours]), places.tolist(), colortype="tuple")
    for fill, ink in zip(fills, inks(places, colours), strict=True):
        darker, lighter = sorted(map(luminance, (fill, np.divide(hex_to_rgb(swap.get(ink, ink)), 255))))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
