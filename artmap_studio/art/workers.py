"""Sharing kernel calls among threads. Results never depend on how many there are."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Self, TypeVar

from artmap_studio.base.job import Job

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in (row x category x feature) steps, of which a core does about 20 a nanosecond.
_WORTH_A_THREAD = 4_000_000
_LONGEST_PIECE = 400_000_000


class WorkerPool:
    """The calling thread and some helpers, with the job that may cancel them. Use it in a `with` block."""

    def __init__(self, threads: int | None = None, job: Job | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or cores or 1
        self.job = job or Job()
        self._helpers = ThreadPoolExecutor(max(self.threads - 1, 1), "artmap")  # starts threads only when used

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._helpers.shutdown()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` for each item, each taken by the next free thread. Raises Cancelled between items."""
        results: dict[int, Result] = {}
        queue = iter(range(len(items)))

        def drain() -> None:
            for index in queue:
                self.job.check()
                results[index] = work(items[index])

        helping = [self._helpers.submit(drain) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            drain()
        finally:
            for _ in queue:  # after an error, leave the helpers nothing more
                pass
            for helper in helping:
                if not helper.cancel():
                    helper.result()
        return [results[index] for index in range(len(items))]

    def over(self, work: Callable[[int, int], Result], count: int, steps: int) -> list[Result]:
        """`work(start, end)` over pieces of range(count), which takes `steps` in all."""
        pieces = min(self.threads, steps // _WORTH_A_THREAD) or 1
        pieces = min(pieces * (1 + steps // (pieces * _LONGEST_PIECE)), count) or 1
        return self.map(lambda ends: work(*ends), list(pairwise(count * n // pieces for n in range(pieces + 1))))
