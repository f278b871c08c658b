"""The largest inputs that are accepted. Past one, the refusal comes before the work."""

from contextlib import suppress
from pathlib import Path

from artmap_studio.base.errors import UserError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000  # rows x columns
MAX_BYTES = 2_000_000_000  # of a file, and of a workbook once unpacked
MAX_CLASSES = 1_000
MAX_ENCODED = 500_000_000  # rows x encoded features
MIN_ROWS = 10  # with a label, for a file that has to be split
_CELL_BYTES = 36  # a cell as text, as a number and encoded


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


def check_room(name: str, cells: float = 0, size: float = 0) -> None:
    """Refuse what needs memory for so many cells and further bytes. Out of memory, polars would end the process."""
    needed = cells * _CELL_BYTES + size
    if needed > 50e6 and needed > (free := free_memory()):
        raise UserError(
            f"{name} needs about {needed / 1e6:,.0f} MB of memory, and {max(free, 0) / 1e6:,.0f} MB are free. Close "
            "other programs, or use a part of it."
        )


def free_memory() -> int:
    """The least that the computer, a container and `ulimit -v` leave."""
    import psutil

    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    with suppress(OSError, RuntimeError):
        free[0] += psutil.swap_memory().free
    if psutil.LINUX:
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(limit - used.vms)
        for file in ("memory.max", "memory/memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                free.append(int(Path("/sys/fs/cgroup", file).read_text()) - used.rss)
    return min(free)


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        verb = "unpacks to" if unpacked else "is"
        raise UserError(
            f"{name} {verb} {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB. Use a part of it."
        )
    check_room(name, size=size if unpacked else 2 * size)  # text is copied once if it has to be recoded
