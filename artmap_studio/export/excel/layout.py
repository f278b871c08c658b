"""The two sheets behind Predict. Users' text goes only into cells of Numbers, and never into a formula."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from xlsxwriter.utility import xl_col_to_name

ROW = "§"  # in a formula, the number of its own row


@dataclass(frozen=True)
class Calculated:
    """A formula, and its value while Predict is empty: that is what a viewer shows if it does not calculate."""

    formula: str
    value: float | str = ""


Cell = float | str | Calculated


@dataclass
class Numbers:
    """The model's constants, in rows that each have a title."""

    rows: list[tuple[str, Sequence[Cell]]] = field(default_factory=list)

    def add(self, title: str, cells: Sequence[Cell]) -> str:
        """Gives the range that they are in."""
        self.rows.append((title, cells))
        first, last = self.cell(0), self.cell(len(cells) - 1).removeprefix("Numbers!")
        return f"{first}:{last}" if len(cells) > 1 else first

    def add_cells(self, title: str, cells: Sequence[Cell]) -> list[str]:
        """Gives the place of each."""
        self.add(title, cells)
        return list(map(self.cell, range(len(cells))))

    def cell(self, place: int) -> str:
        """In the last row."""
        return f"Numbers!${xl_col_to_name(place + 1)}${len(self.rows)}"


@dataclass
class Working:
    """The steps of the calculation, as columns. Each row works on the same row of Predict."""

    columns: list[tuple[str, Calculated]] = field(default_factory=list)
    guard: str = ""  # a cell that is 0 in rows that have nothing to calculate

    def add(self, heading: str, formula: str) -> str:
        """Gives its cell."""
        step = Calculated(f'IF({self.guard},{formula},"")') if self.guard else Calculated(formula, 0)
        self.columns.append((heading, step))
        return xl_col_to_name(len(self.columns) - 1) + ROW

    def block(self, heading: str, names: Iterable[object], formulas: Iterable[str]) -> list[str]:
        """Columns side by side, so that `span` makes a range of them."""
        pairs = list(zip(names, formulas, strict=True))
        return [self.add(f"{heading}: {name}", formula) for name, formula in pairs]


def span(cells: Sequence[str]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def fetched(cell: str) -> str:
    """A cell of Working, for a formula on Predict. It stays right when rows there are sorted, cut or deleted."""
    column = cell.removesuffix(ROW)
    return f"INDEX(Working!${column}:${column},ROW())"


def numeral(number: float) -> str:
    return repr(float(number)).removesuffix(".0").upper()
