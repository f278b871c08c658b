"""Numbers as people write them: 1,234.5, 1.234,5, 12 %, $3, (4).

A cell that can be read in only one way is read that way. The column's decimal mark settles the rest: those with one
mark before exactly three digits, such as 1,131.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from artmap_studio.data.notation import DURATION, LARGEST, LIMIT_SIGNS, Notation
from artmap_studio.data.words import MISSING_WORDS, PADDING

_CURRENCY = r"(?:(?:US|AU|CA|NZ|HK|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Fr\.)"
_GAP = r"[ \u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_PLAIN = rf"^[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+){_EXPONENT}$"
_COMMA_GROUPS = r"^[-+]?[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]*)?$"  # groups of two are Indian
_POINT_GROUPS = r"^[-+]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?$"
_GAP_GROUPS = r"^[-+]?[1-9][0-9]{0,2}(?:[ \u00a0\u202f\u2009'’][0-9]{3})+(?:[.,][0-9]*)?$"
_TELLING = r"(?m)^-?[0-9]+[%s](?:[0-9]{1,2}|[0-9]{4,})$"
_MAY_BE_DRESSED = rf"^[^A-Za-z]*(?:{_CURRENCY}[^A-Za-z]*)?\d"  # so that codes such as a1 are not looked into
_PAD = "[{}]*".format("".join(rf"\u{ord(letter):04x}" for letter in PADDING))
_MISSING = rf"^{_PAD}(?i:{'|'.join(map(pl.escape_regex, sorted(MISSING_WORDS)))}){_PAD}$"
_BARE = {  # most cells are just digits and the mark
    "point": pl.col("text").cast(pl.Float64, strict=False),
    "comma": pl.when(~pl.col("text").str.contains(".", literal=True)).then(
        pl.col("text").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    ),
}
_LIMIT = rf"^(?:{'|'.join(LIMIT_SIGNS)})"
_UNIT = r"[x×*]10\^?[0-9]+/\p{L}+|(?:/?\p{L}|[°℃℉‰′″\x22])(?:[^\s0-9,;]|[0-9]$|[ 0-9]\p{L}){0,11}"
WITH_UNIT = rf"^[-+−]?\p{{Sc}}?[0-9.,'’]*[0-9]{_GAP}*({_UNIT})$"
_NO_UNIT = re.compile(r"st|nd|rd|th|[ex][-+]?[0-9][^/]*|[ap]\.?m\.?", re.IGNORECASE)  # 4th, 1e5, 2x4, 5 pm


@dataclass(frozen=True)
class Spelling:
    """What a column's cells show of its decimal mark."""

    points: int  # cells that are numbers only if the mark is a point
    commas: int
    doubtful_row: int | None  # the first that is a number either way, but not the same number
    bare_integers: bool
    grouped: bool = False  # a cell shows its thousands marks beyond doubt, as 1,234.5 and 1.234.567 do
    doubtful_points: int = 0  # cells such as 1.131
    doubtful_commas: int = 0


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.is_null() | cells.str.contains(_MISSING)


def parse(cells: pl.Series, decimal: str) -> pl.Series:
    """Each cell's number, or null."""
    if any(cell and cell != cell.strip(" ") for cell in cells.head(20).to_list()):  # padded throughout, most likely
        cells = cells.str.strip_chars(" ")
    if decimal == "point" and len(cells) <= 100_000:  # planning a query would take longer
        numbers = cells.cast(pl.Float64, strict=False)
    else:
        engine: Literal["streaming", "in-memory"] = "streaming" if len(cells) > 100_000 else "in-memory"  # on all cores
        numbers = cells.to_frame("text").lazy().select(_BARE[decimal]).collect(engine=engine).to_series()
    if numbers.null_count() > cells.null_count():
        rest = np.flatnonzero(numbers.is_null().to_numpy())
        unread = cells if len(rest) == len(cells) else cells.gather(rest)
        rest = rest[(unread.is_not_null() & unread.str.contains(_MAY_BE_DRESSED)).to_numpy()]
        if len(rest):
            numbers = numbers.scatter(rest, _parse_dressed(cells.gather(rest), decimal))
    numbers = numbers.rechunk()
    tame = np.abs(numbers.to_numpy()) <= LARGEST
    return numbers if tame.sum() + numbers.null_count() == len(tame) else numbers.set(pl.Series(~tame), None)


def find_notation(strays: pl.Series, numbers: int) -> Notation:
    """How a column is written that has these cells beside so many ordinary numbers."""
    cells = bared(strays, Notation(limits=True))
    durations = cells.filter(cells.str.contains(DURATION))
    if 4 * len(durations) > numbers and 2 * len(durations) > len(cells):
        return Notation((), True, 3 if 2 * durations.str.contains(":.*:").sum() > len(durations) else 2)
    spellings = Counter(unit for unit in cells.str.extract(WITH_UNIT).drop_nulls() if not _NO_UNIT.fullmatch(unit))
    units: dict[str, list[str]] = {}
    for unit, _ in sorted(spellings.items(), key=lambda item: (-item[1], item[0])):
        units.setdefault(_unit_key(unit), []).append(unit)
    usual = max(units.values(), key=lambda same: sum(map(spellings.__getitem__, same)), default=[])
    if sum(map(spellings.__getitem__, usual)) < max(
        numbers, 1
    ):  # "6 months" among ages in years is no unit of the column
        return Notation(limits=True)
    singular = [usual[0][:-1]] if re.fullmatch(r"[a-z]{3,}s", usual[0]) else []
    return Notation(tuple(dict.fromkeys([*usual[:8], *singular])), True)


def _unit_key(unit: str) -> str:
    """Makes kg, Kg and kgs one unit, but not mg and Mg, nor m and ms."""
    key = re.sub(r"(?<=[a-z]{2})s$", "", unit.rstrip(".").lower())
    return unit[0] + key[1:] if key[0] == "m" and len(key) == 2 else key


def bared(cells: pl.Series, notation: Notation) -> pl.Series:
    """The cells without their padding, limit signs and units."""
    cells = cells.str.strip_chars(PADDING)
    if notation.limits:
        cells = cells.str.replace(_LIMIT, "").str.strip_chars(PADDING)
    if notation.units:
        units = "|".join(map(pl.escape_regex, notation.units))
        cells = cells.str.replace(rf"(?:{units})$", "").str.strip_chars(PADDING)
    return cells


def parse_noted(cells: pl.Series, decimal: str, notation: Notation) -> pl.Series:
    """As `parse`, for cells that may have a limit sign or the unit, or be durations."""
    cells = bared(cells, notation)
    numbers = parse(cells, decimal)
    if not notation.duration:
        return numbers
    sign, first, second, third, fraction = cells.str.extract_groups(DURATION).struct.unnest()
    two = first.cast(pl.Int64) * 60 + second.cast(pl.Int64)
    whole = (two * 60 + third.cast(pl.Int64)).fill_null(two)
    return numbers.fill_null((sign + whole.cast(pl.String) + "." + fraction.fill_null("0")).cast(pl.Float64))


def spelling(cells: pl.Series) -> Spelling:
    text = pl.col("text")
    either = text.str.contains(_EITHER_WAY)
    commas, points = text.str.contains(_COMMA_GROUPS), text.str.contains(_POINT_GROUPS)
    plain = text.str.contains(_PLAIN) | text.str.contains(_GAP_GROUPS)
    found = _undressed(cells).select(
        points=(~either & (commas | plain & text.str.contains(".", literal=True))).sum(),
        commas=(~either & (points | plain & text.str.contains(",", literal=True))).sum(),
        doubtful_row=either.arg_true().first(),
        bare_integers=text.str.contains(r"^[-+]?[0-9]{1,3}$").any(),
        grouped=(~either & (commas | points)).any(),
        doubtful_points=(either & points).sum(),
        doubtful_commas=(either & commas).sum(),
    )
    return Spelling(*found.collect().row(0))


def plain_spelling(cells: pl.Series) -> Spelling | None:
    """A quick `spelling`, for the usual column: bare numbers that all have one mark, and leave no doubt about it."""
    text = "\n".join(filter(None, cells.to_list()))
    for mark in ".,":
        if re.fullmatch(rf"[-0-9\n{mark}]+", text) and (count := len(re.findall(_TELLING % mark, text))):
            return Spelling(count * (mark == "."), count * (mark == ","), None, False)
    return None


def _undressed(cells: pl.Series) -> pl.LazyFrame:
    """The cells without padding, currency and percent signs, and with a plain minus in front."""
    text = pl.col("text")
    frame = cells.rename("text").to_frame().lazy().select(text.str.strip_chars(PADDING))
    if not cells.str.contains(r"[^-+0-9.,eE ]|[0-9]-").any():
        return frame.with_columns(percent=False)
    narrow = text.str.replace_many(list("０１２３４５６７８９．，－＋％"), list("0123456789.,-+%"))
    frame = frame.select(narrow.str.replace(r"^'|^=\x22(.*)\x22$", "${1}"))  # spreadsheets keep numbers as text so
    bare = (
        text.str.replace(r"[−–]", "-")
        .str.replace(rf"^([-+(]?){_GAP}*{_CURRENCY}{_GAP}*", "${1}")
        .str.replace(rf"{_GAP}*(?:{_CURRENCY}|%)(\)?)$", "${1}")
        .str.replace(r"^\((.*)\)$|^([0-9.,]+)-$", "-${1}${2}")
    )
    return frame.select(bare, percent=text.str.contains(r"%\)?$"))


def _parse_dressed(cells: pl.Series, decimal: str) -> pl.Series:
    text = pl.col("text")
    either = text.str.contains(_EITHER_WAY)
    commas, points = text.str.contains(_COMMA_GROUPS), text.str.contains(_POINT_GROUPS)
    digits = (
        pl.when(commas if decimal == "point" else commas & ~either)
        .then(text.str.replace_all(",", "", literal=True))
        .when(points if decimal == "comma" else points & ~either)
        .then(text.str.replace_all(".", "", literal=True))
        .when(text.str.contains(_GAP_GROUPS))
        .then(text.str.replace_all(r"[^-0-9.,]", ""))
        .when(text.str.contains(_PLAIN))
        .then(text)
        .str.replace(",", ".", literal=True)
    )
    # Through the exponent, 12.3% is exactly the number that 0.123 is.
    scaled = pl.when("percent").then(text + "e-2").otherwise(text)
    frame = _undressed(cells).with_columns(text=digits)
    return frame.select(scaled.cast(pl.Float64, strict=False)).collect().to_series()
