"""A long column's text in about half the memory. Polars spends 16 bytes on each cell, however short it is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

_BLOCK = 64  # cells
_BETWEEN = "\x1f"


@dataclass(frozen=True, eq=False)
class PackedText:
    """Cells joined into blocks. Indexing gives what it would on the series itself."""

    blocks: pl.Series
    count: int

    @classmethod
    def of(cls, cells: pl.Series) -> PackedText | None:
        """None if the cells would not come back as they are."""
        if cells.str.contains(_BETWEEN, literal=True).any() or (cells == "").any():
            return None
        whole = cells.fill_null("").extend_constant("", -len(cells) % _BLOCK).rechunk()
        return cls(whole.reshape((-1, _BLOCK)).arr.join(_BETWEEN), len(cells))

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int):
            block, place = divmod(range(self.count)[rows], _BLOCK)
            return self.blocks[block].split(_BETWEEN)[place] or None
        if isinstance(rows, slice) and rows.step is None:
            start, stop, _ = rows.indices(self.count)
            blocks = self.blocks[start // _BLOCK : stop // _BLOCK + 1]
            return blocks.str.split(_BETWEEN).explode().slice(start % _BLOCK, max(stop - start, 0)).replace("", None)
        return self[:][rows]
