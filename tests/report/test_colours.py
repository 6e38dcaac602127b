from itertools import combinations

import numpy as np
import pytest

from surgant.report.colours import NO_LABEL, PALETTE, label_colours, text_colour

# On linear RGB, at full severity (Machado, Oliveira and Fernandes, 2009).
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def xyz(colour, vision="normal"):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1) / TO_XYZ.sum(1)


def distance(one, other, vision):
    x, y, z = np.cbrt(xyz(one, vision)) - np.cbrt(xyz(other, vision))
    return np.linalg.norm([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_every_pair_of_colours_can_be_told_apart(vision):
    assert min(distance(*pair, vision) for pair in combinations((*PALETTE, NO_LABEL), 2)) > 12


def test_the_check_fails_for_a_usual_red_and_green():
    assert distance("#D62728", "#2CA02C", "deuteranopia") < 12


def test_text_is_legible_on_every_colour():
    for colour in PALETTE:
        dark, light = sorted(xyz(each)[1] + 0.05 for each in (colour, text_colour(colour)))
        assert light / dark >= 4.5


def test_any_number_of_labels_gets_colours():
    colours = label_colours(map(str, range(20)))
    assert list(colours.values()) == [*PALETTE, *PALETTE[:4]]
