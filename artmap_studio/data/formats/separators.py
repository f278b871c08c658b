"""Choosing the separator that gives even rows of plausible cells.

General dialect sniffers do not know that 47,3 is a number, so they split files with decimal commas in the wrong place.
"""

import re
from collections import Counter
from collections.abc import Sequence

from artmap_studio.data.options import SEPARATORS
from artmap_studio.data.words import name_key

_QUOTED = re.compile(r"""(?<![^,;\t| \n])(?:"(?:[^"]|"")*"|'[^'"\n]*')(?![^,;\t| \n])""")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+|\d{1,3}(?:[.,]\d{3}){1,5}(?:[.,]\d*)?)(?:[eE][-+]?\d+)?%?")
_COMMA_DECIMAL = re.compile(r"[-+]?\d+(?:,\d+)?|[^\d,;\t| ]{1,7}")  # or a word for a missing one
_LINES, _CELLS = 60, 40  # looked at


def choose_separator(head: str, expected: Sequence[str] = ()) -> str:
    """The name of the best separator for a file that starts like this."""
    lines = [line for line in _QUOTED.sub("text", head).split("\n", 500)[:500] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")][:_LINES] or lines
    if len(expected) == 1 and name_key(head.partition("\n")[0]) == name_key(expected[0]):
        return "semicolon" if "," in head else "comma"  # one column, whatever spaces or commas its cells hold
    if (
        "," in head
        and len(lines) > 1
        and not re.search(r"[,;\t|]", lines[0])
        and all(map(_COMMA_DECIMAL.fullmatch, lines[1:]))
    ):
        return "semicolon"  # one column, whose commas are inside its numbers
    scores = {name: _score(lines, SEPARATORS[name]) for name in ("tab", "semicolon", "pipe", "comma", "space")}
    scores["space"] *= 0.97  # it also splits at tabs, but loses their empty cells
    if scores["tab"] > 0.75 and len({line.count("\t") for line in lines[len(lines) // 3 :]}) == 1:
        return "tab"
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else "comma"


def choose_quote(head: str, separator: str) -> str:
    """Single quotes, if they wrap nearly every cell that starts with one and no cell starts with a double quote."""
    start, end = rf"(?m)(?:^|{re.escape(separator)}) *", rf" *(?={re.escape(separator)}|$)"
    if "'" not in head or re.search(start + '"', head):
        return '"'
    return "'" if len(re.findall(rf"{start}'[^'\n]*'{end}", head)) > 0.9 * len(re.findall(start + "'", head)) else '"'


def _score(lines: list[str], mark: str) -> float:
    rows = [line.split() if mark == " " else line.split(mark) for line in lines]
    widths = Counter(len(row) for row in rows[len(rows) // 3 :])  # titles are above these
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if width == 1:
        return 0.0
    even = [row for row in rows if len(row) == width]
    cells = [cell.strip()[:200] for row in even for cell in row[:_CELLS]]
    # If the first row of this width is data, something above it, such as the header, was split differently.
    from_top = even[0] is rows[0] or not any(_NUMBER.fullmatch(cell.strip()) for cell in even[0])
    from_top = from_top and (even[0] is rows[0] or any(map(_NUMBER.fullmatch, cells)))
    return len(even) / len(rows) * sum(map(_plausibility, cells)) / len(cells) * (1 if from_top else 0.7)


def _plausibility(cell: str) -> float:
    if _NUMBER.fullmatch(cell):
        return 1.0
    if "\t" in cell:
        return 0.05
    if ";" in cell or "|" in cell or (" " in cell and all(map(_NUMBER.fullmatch, cell.split()))):
        return 0.3
    if "," in cell or re.match(r"[-\d.]+  ", cell):
        return 0.5
    return 0.7 if re.match(r"\d+ ", cell) else 0.95
