"""Tables in plain text and in Markdown. Someone's text stays text in both."""

import re
import unicodedata
from collections.abc import Collection, Sequence


def aligned(rows: Sequence[Sequence[str]], ruled: bool = False) -> str:
    """For a fixed-width font. If it is `ruled`, a line parts the first row from the others."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    if ruled:
        cells.insert(1, ["-" * width for width in widths])
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def markdown_table(rows: Sequence[Sequence[str]], left: Collection[int]) -> str:
    """The first row has the headings. Columns are aligned to the right, but for those in `left`."""
    ruler = ["---" if place in left else "---:" for place in range(len(rows[0]))]
    return "\n".join(f"| {' | '.join(map(escaped, row))} |" for row in (rows[0], ruler, *rows[1:]))


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _width(text: str) -> int:
    """Columns taken in a fixed-width font."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
