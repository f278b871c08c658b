"""One colour for each class, the same in every view and report, on light and dark backgrounds."""

import colorsys

# Okabe and Ito's colour-blind-safe set without its black and pale yellow, then some of Paul Tol's.
_FIRST = ("#0f7fc4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933", "#7f62d0", "#8c8c8c", "#aa4455")
_GOLDEN = 0.381966


def class_colour(index: int) -> str:
    """The colour of the class at this place among the classes in `words.natural_order`, as "#rrggbb"."""
    if index < len(_FIRST):
        return _FIRST[index]
    # No hundred colours can all be told apart, but neighbours differ in lightness as well as in hue.
    parts = colorsys.hls_to_rgb(index * _GOLDEN % 1, (0.40, 0.62, 0.50)[index % 3], (0.75, 0.5)[index % 2])
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
