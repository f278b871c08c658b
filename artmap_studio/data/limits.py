"""The largest inputs that are accepted. Past one, the refusal comes before the work."""

from artmap_studio.base.errors import UserError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000  # rows x columns
MAX_BYTES = 2_000_000_000  # of a file, and of a workbook once unpacked
MAX_CLASSES = 1_000
MAX_ENCODED = 500_000_000  # rows x encoded features
MIN_ROWS = 10  # with a label, for a file that has to be split


def check_shape(name: str, rows: int, columns: int, *, so_far: bool = False) -> None:
    """`so_far` is for a count that is taken while reading, of which there may be more."""
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(
                f"{name} has {'at least ' * so_far}{count:,} {unit}; the limit is {limit:,}. Use a part of it."
            )


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        verb = "unpacks to" if unpacked else "is"
        raise UserError(
            f"{name} {verb} {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB. Use a part of it."
        )
