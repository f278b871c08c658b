"""A table of results with its chart, as plain data, and its forms as text, Markdown and CSV."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from artmap_studio.base.errors import require

Values = Sequence[float | None]  # None where there is no figure


@dataclass(frozen=True)
class Words:
    """A column of text."""

    title: str
    values: Sequence[str]

    def text(self, row: int) -> str:
        return self.values[row]


@dataclass(frozen=True)
class Numbers:
    """A column of our figures, and of the paper's if it has them."""

    title: str
    values: Values
    decimals: int = 2
    published: Values | None = None
    never_zero: bool = False  # as a p value, which is then written as under the least that can be shown

    def ours(self, row: int) -> str:
        value, least = self.values[row], 10**-self.decimals
        if self.never_zero and value is not None and value < least:
            return f"<{self._written(least)}"
        return self._written(value) or "–"

    def theirs(self, row: int) -> str:
        value = self.published[row] if self.published else None
        return "" if value is None else f"({value:.{min(self.decimals, 2)}f})"

    def text(self, row: int) -> str:
        return f"{self.ours(row)} {self.theirs(row)}".rstrip()

    def _written(self, value: float | None) -> str:
        return "" if value is None else f"{value:z.{self.decimals}f}"


@dataclass(frozen=True)
class Series:
    name: str
    values: Values
    spreads: Values | None = None
    published: Values | None = None


@dataclass(frozen=True)
class Chart:
    """A line for each of `rows`, with a dot on it for each series."""

    axis: str
    rows: Sequence[str]
    series: Sequence[Series]


@dataclass(frozen=True)
class Sweep:
    """Quality and size against one setting. Each series has a value for each of the setting's."""

    setting: str
    labels: Sequence[str]
    places: Sequence[float]  # along the axis
    axis: str  # of the quality
    quality: Sequence[Series]
    size: Sequence[Series]


@dataclass(frozen=True)
class Report:
    title: str
    columns: Sequence[Words | Numbers]
    chart: Chart | None = None
    notes: Sequence[str] = ()
    sweep: Sweep | None = None

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(note, *self.notes))

    def text(self) -> str:
        lines = ["  ".join(row).rstrip() for row in self._padded(markdown=False)]
        return "\n".join([self.title, "", *lines, *[""] * bool(self.notes), *self.notes])

    def markdown(self) -> str:
        head, *body = self._padded(markdown=True)
        rule = [
            "-" * (len(title) - 1) + (":" if isinstance(column, Numbers) else "-")
            for title, column in zip(head, self.columns, strict=True)
        ]
        table = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
        notes = "\n".join(f"- {_escaped(note)}" for note in self.notes)
        return "\n\n".join(filter(None, [f"**{_escaped(self.title)}**", table, notes]))

    def save(self, path: Path) -> None:
        """As CSV, TSV or xlsx, by the name. Figures are not rounded, and the paper's have columns of their own."""
        import numpy as np

        from artmap_studio.data.reading import table_from_columns
        from artmap_studio.data.writing import write_table

        columns: dict[str, object] = {}
        for column in self.columns:
            columns[column.title] = column.values if isinstance(column, Words) else np.array(column.values, float)
            if isinstance(column, Numbers) and column.published:
                columns[f"{column.title} (paper)"] = np.array(column.published, float)
        write_table(table_from_columns(self.title, columns), path)

    def to_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self), default=float), parse_constant=lambda _: None)

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Raises ValueError, TypeError or LookupError unless all its parts are of their kinds and fit each other."""
        rows, chart, sweep = len(data["columns"][0]["values"]), data["chart"], data["sweep"]
        columns = [_column(each, rows) for each in data["columns"]]
        if chart:
            chart = Chart(str(chart["axis"]), _texts(chart["rows"]), _series(chart["series"], len(chart["rows"])))
        if sweep:
            labels, places = _texts(sweep["labels"]), list(map(float, sweep["places"]))
            require(len(labels) == len(places), "a sweep's values do not fit")
            quality, size = (_series(sweep[key], len(labels)) for key in ("quality", "size"))
            sweep = Sweep(str(sweep["setting"]), labels, places, str(sweep["axis"]), quality, size)
        return cls(str(data["title"]), columns, chart or None, _texts(data["notes"]), sweep or None)

    def _padded(self, markdown: bool) -> list[tuple[str, ...]]:
        columns = []
        for column in self.columns:
            cells = [column.title, *map(column.text, range(self.row_count))]
            cells = [_escaped(cell) if markdown else " ".join(cell.split()) for cell in cells]
            width, pad = max(3, *map(len, cells)), str.rjust if isinstance(column, Numbers) else str.ljust
            columns.append([pad(cell, width) for cell in cells])
        return list(zip(*columns, strict=True))


def _texts(values: Any) -> list[str]:
    return [str(value).encode(errors="replace").decode() for value in values]


def _numbers(values: Any, count: int) -> list[float | None]:
    require(len(values) == count, "an experiment's figures do not fit its table")
    return [None if value is None else float(value) for value in values]


def _column(data: Any, rows: int) -> Words | Numbers:
    if "decimals" not in data:
        require(len(data["values"]) == rows, "an experiment's columns differ in length")
        return Words(str(data["title"]), _texts(data["values"]))
    published = _numbers(data["published"], rows) if data["published"] else None
    values, decimals = _numbers(data["values"], rows), range(10)[data["decimals"]]
    return Numbers(str(data["title"]), values, decimals, published, bool(data.get("never_zero")))


def _series(data: Any, count: int) -> list[Series]:
    require(data, "an experiment's chart is empty")
    return [
        Series(
            str(each["name"]),
            _numbers(each["values"], count),
            *(_numbers(each[key], count) if each[key] else None for key in ("spreads", "published")),
        )
        for each in data
    ]


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", " ".join(text.split()))
