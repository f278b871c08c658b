"""Letting a window that has fallen behind catch up. Without a window, nothing here ever waits.

Painting takes the GIL hundreds of times a frame, and queues each time behind any worker that is running Python.
"""

from collections.abc import Iterable, Iterator
from math import inf
from threading import current_thread, main_thread
from time import monotonic, sleep
from typing import TypeVar

Item = TypeVar("Item")

BEAT = 0.01  # seconds between the window's signs of life, while it has workers
_BEHIND, _GONE = 0.025, 0.25  # seconds without one
_last_beat = -inf


def beat() -> None:
    global _last_beat
    _last_beat = monotonic()


def give_way() -> None:
    while _BEHIND < monotonic() - _last_beat < _GONE and current_thread() is not main_thread():
        sleep(0.003)


class PacedImports:
    """A finder for `sys.meta_path` that finds nothing. Loading a library is a long stretch of Python too."""

    def find_spec(self, *_: object) -> None:
        give_way()


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """For a loop that can be long, as over a table's columns, and has no job to check."""
    for item in items:
        give_way()
        yield item
