"""Measuring where a generation's time goes (eq. 1)."""

from collections import defaultdict
from time import perf_counter
from typing import Literal

from artmap_studio.evolution.records import Seconds


class Stopwatch:
    """Make one for each generation, so that time spent paused between generations is not counted."""

    def __init__(self) -> None:
        self._spent: dict[str, float] = defaultdict(float)
        self._last = perf_counter()

    def charge(self, part: Literal["training", "validation", "refinement", "algorithm"]) -> None:
        """Put the time since the last charge down to this part."""
        now = perf_counter()
        self._spent[part] += now - self._last
        self._last = now

    def share_out(self, parts: Seconds) -> None:
        """Divide the time since the last charge in the proportions of `parts`, which threads measured side by side."""
        now = perf_counter()
        for part, seconds in vars(parts).items():
            self._spent[part] += (now - self._last) * seconds / (parts.total or 1)
        self._last = now

    def seconds(self) -> Seconds:
        self.charge("algorithm")
        return Seconds(**self._spent)
