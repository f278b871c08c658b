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
_BEHIND = 0.025  # seconds without one
_LONGEST = 0.25  # wait
_SHARE = 0.3  # of the time, at the most: a system that slows a hidden window's timers must not stop its workers
_last_beat, _credit = -inf, _LONGEST


def beat() -> None:
    global _last_beat, _credit
    gap = (now := monotonic()) - _last_beat
    _last_beat, _credit = now, min(_credit - min(max(gap - _BEHIND, 0), _credit) + _SHARE * gap, _LONGEST)


def give_way() -> None:
    while 0 < monotonic() - _last_beat - _BEHIND < _credit and current_thread() is not main_thread():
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
