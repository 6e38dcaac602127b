"""The one palette for labels, in the report and in plots."""

from collections.abc import Iterable
from itertools import cycle

# Seven of Okabe and Ito's colours. Each of the others is the one farthest from all before it in CIELAB,
# in the worst of normal vision and simulated protanopia, deuteranopia and tritanopia.
PALETTE = (
    *("#56B4E9", "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#F0E442", "#D55E00"),
    *("#552200", "#443355", "#223399", "#88BB66", "#776633", "#99EEAA", "#883344", "#8899FF", "#DDAAAA"),
)
NO_LABEL = "#D9DDE3"


def label_colours(names: Iterable[str]) -> dict[str, str]:
    """Return a colour for each of a track's labels. Past sixteen labels the colours repeat."""
    return dict(zip(names, cycle(PALETTE)))


def text_colour(background: str) -> str:
    """Return black or white, whichever has more contrast (as WCAG defines it) on a `#RRGGBB` colour."""
    red, green, blue = (((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(background[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#FFFFFF"
