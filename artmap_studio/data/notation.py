"""How a column writes its numbers, beyond digits and marks. Plain Python, so that exports can restate it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from artmap_studio.base.errors import UserError
from artmap_studio.data.words import quoted

LIMIT_SIGNS = ("<=", ">=", "<", ">", "≤", "≥")
DURATION = r"^(-?)([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9]))?(?:[.,]([0-9]+))?$"
LARGEST = 1e150  # so that a range, or its square, is finite; a larger number is missing


@dataclass(frozen=True)
class Notation:
    """A cell loses its limit sign, then its unit. What is left is a duration or an ordinary number."""

    units: tuple[str, ...] = ()  # the spellings of one unit, the usual one first
    limits: bool = False  # whether <0.5 counts as 0.5
    duration: int = 0  # 2 for 7:50 and 3 for 1:07:50, which count in base 60 from the right; else 0

    def shown(self, number: float, percent: bool, digits: Callable[[float], str]) -> str:
        """As the column's cells have it. A column of percentages holds them as fractions."""
        if not self.duration:
            return " ".join([f"{digits(100 * number)}%" if percent else digits(number), *self.units[:1]])
        text = digits(abs(number))
        decimals = 0 if "e" in text else len(text.partition(".")[2])
        minutes, seconds = divmod(round(abs(number), decimals), 60)
        start = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if self.duration == 3 else f"{minutes:.0f}"
        return f"{'-' if number < 0 else ''}{start}:{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"


def codes_text(codes: Iterable[float], between: str = ", ") -> str:
    return between.join(repr(float(code)).removesuffix(".0") for code in codes)


def parse_codes(text: str) -> tuple[float, ...]:
    """Missing-value codes as a user types them: "-99, 9999"."""
    words = text.replace("−", "-").replace(",", " ").replace(";", " ").split()
    for word in words:
        if not re.fullmatch(r"[-+]?(?:[0-9]{1,99}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?", word):
            raise UserError(f"A missing-value code is a number, such as -99 or 999.9, and {quoted(word)} is not.")
    return tuple(sorted(set(map(float, words))))
