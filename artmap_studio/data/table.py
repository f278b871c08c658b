"""A table as it was read. Importing this module does not load polars."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.column import Column
from artmap_studio.data.limits import check_shape
from artmap_studio.data.options import DECIMALS, ReadOptions
from artmap_studio.data.words import counted, listed, match, name_key, quoted


@dataclass(frozen=True)
class Skipped:
    """A line of the file that is no row of the table, such as a title. Blank lines are not listed."""

    line: int
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Immutable, and safe to share between threads. Rows are counted from 0 and the file's lines from 1."""

    name: str
    columns: tuple[Column, ...]  # their names are distinct and not empty
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)  # as used, whether given or detected
    given: ReadOptions = field(default_factory=ReadOptions)  # as the user gave them
    sheets: tuple[str, ...] = ()  # all of the workbook's
    skipped: tuple[Skipped, ...] = ()
    ragged: Mapping[int, str] = field(default_factory=dict)  # row -> what is wrong; such rows are not learned from
    lines: np.ndarray | None = None  # where each row starts in the file
    blank_lines: tuple[int, ...] = ()  # for each, the row that it stands before; only if read with `every_row`
    hidden: int = 0  # how many of the rows are hidden in the sheet, as by a filter
    fingerprints: tuple[str, ...] = ()  # of the files that it came from, which no output may replace

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {self.row_count} rows, {len(self.columns)} columns>"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def row_count(self) -> int:
        return len(self.columns[0])

    def cell(self, row: int, column: int) -> str:
        """The cell as it was written. Quick enough for a view to call while it scrolls."""
        return self.columns[column].text(row)

    def line(self, row: int) -> int:
        """The row's line in the file, or its row number in the sheet."""
        return int(row + 1 if self.lines is None else self.lines[row])

    def find(self, name: str) -> Column | None:
        """The column of that name, whatever its case or padding."""
        return self._by_name[name] if name in self._by_name else self._by_key.get(name_key(name))

    def column(self, name: str) -> Column:
        """As `find`, with a UserError if there is none."""
        if (column := self.find(name)) is None:
            known = listed([quoted(name) for name in self.names], 20)
            raise UserError(f"{self.name} has no column {quoted(name)}. Its columns are {known}.{self._other_sheets}")
        return column

    def find_all(self, names: Sequence[str]) -> list[Column | None]:
        """As `find`, but a column that one name has exactly does not stand in for another that differs in case."""
        taken = set(names)
        if taken <= self._by_name.keys():
            return [self._by_name[name] for name in names]
        places = match(names, self.names, name_key)
        return [
            None if place < 0 or (self.names[place] != name and self.names[place] in taken) else self.columns[place]
            for name, place in zip(names, places, strict=True)
        ]

    def require(self, names: Sequence[str], why: str) -> list[Column]:
        """As `find_all`, with a UserError that names the missing ones."""
        found = self.find_all(names)
        if missing := [quoted(name) for name, column in zip(names, found, strict=True) if column is None]:
            raise UserError(
                f"{self.name} lacks {counted(len(missing), 'column')} {why}: {listed(missing, 20)}. "
                f"It has {listed([quoted(name) for name in self.names], 20)}.{self._other_sheets}"
            )
        return [column for column in found if column is not None]

    @property
    def _other_sheets(self) -> str:
        others = listed([quoted(sheet) for sheet in self.sheets if sheet != self.options.sheet], 20)
        return others and f" That is the sheet {quoted(self.options.sheet or '')}; it also has {others} (--sheet)."

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in reversed(self.columns)}

    def write_parquet(self, file: IO[bytes]) -> None:
        """The whole table, for a project to keep."""
        import polars as pl

        data = {str(place): column.source[:] for place, column in enumerate(self.columns)}
        if self.lines is not None:
            data["lines"] = self.lines
        about = {
            "name": self.name,
            "path": self.path and str(self.path),
            "options": asdict(self.options),
            "given": asdict(self.given),
            "sheets": self.sheets,
            "hidden": self.hidden,
            "fingerprints": self.fingerprints,
            "skipped": [[item.line, item.reason] for item in self.skipped],
            "ragged": list(self.ragged.items()),
            "columns": [
                [column.name, column.decimal, column.nominal, *column.missing_codes] for column in self.columns
            ],
        }
        try:
            pl.DataFrame(data).write_parquet(file, compression_level=1, metadata={"artmap": json.dumps(about)})
        except pl.exceptions.ComputeError as error:  # polars' name for the file's own failure, as on a full disk
            raise OSError(str(error).rpartition("] ")[2]) from error

    @classmethod
    def from_bytes(cls, data: bytes) -> Table:
        """The inverse of `write_parquet`, with a UserError for anything else."""
        import polars as pl

        try:
            about = json.loads(pl.read_parquet_metadata(io.BytesIO(data))["artmap"])
            stored = pl.scan_parquet(io.BytesIO(data))
            check_shape("The stored table", stored.select(pl.len()).collect().item(), len(stored.collect_schema()) - 1)
            frame = stored.collect()
            columns = []
            for place, (name, decimal, nominal, *codes) in enumerate(about["columns"]):
                cells = frame[str(place)]
                if decimal not in DECIMALS or not (cells.dtype == pl.String or cells.dtype.is_numeric()):
                    raise ValueError(name)
                source = cells.rechunk() if cells.dtype == pl.String else cells.to_numpy()
                columns.append(Column(str(name), source, decimal, bool(nominal), tuple(map(float, codes))))
            ragged = {int(row): str(why) for row, why in about["ragged"]}
            if not columns or not frame.height or not all(0 <= row < frame.height for row in ragged):
                raise ValueError("rows")
            return cls(
                str(about["name"]),
                tuple(columns),
                Path(about["path"]) if about["path"] else None,
                ReadOptions.from_values(about["options"]),
                ReadOptions.from_values(about["given"]),
                tuple(map(str, about["sheets"])),
                tuple(Skipped(int(line), str(reason)) for line, reason in about["skipped"]),
                ragged,
                frame["lines"].cast(pl.Int64).to_numpy() if "lines" in frame else None,
                hidden=int(about.get("hidden", 0)),
                fingerprints=tuple(map(str, about.get("fingerprints", ()))),
            )
        except (
            pl.exceptions.PolarsError,
            pl.exceptions.PanicException,
            OSError,
            ValueError,
            LookupError,
            TypeError,
        ) as error:
            raise UserError("The stored table is damaged.") from error
