"""A table of results with its chart, as plain data, and its forms as text, Markdown and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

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

    def ours(self, row: int) -> str:
        return self._written(self.values[row]) or "–"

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
class Report:
    title: str
    columns: Sequence[Words | Numbers]
    chart: Chart | None = None
    notes: Sequence[str] = ()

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

    def _padded(self, markdown: bool) -> list[tuple[str, ...]]:
        columns = []
        for column in self.columns:
            cells = [column.title, *map(column.text, range(self.row_count))]
            cells = [_escaped(cell) if markdown else " ".join(cell.split()) for cell in cells]
            width, pad = max(3, *map(len, cells)), str.rjust if isinstance(column, Numbers) else str.ljust
            columns.append([pad(cell, width) for cell in cells])
        return list(zip(*columns, strict=True))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", " ".join(text.split()))
