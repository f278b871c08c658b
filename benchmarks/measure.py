"""What the benchmarks share: clocks, memory and verdicts. A script prints verdicts and ends with `exit_status()`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from threading import Event, Thread
from time import perf_counter, process_time, thread_time, time

import psutil

STALL_MS, STOP_MS = 100, 250  # the most that the window may take to answer, and to stop a run
ARTMAP = (sys.executable, "-m", "artmap_studio.cli")

missed: list[str] = []


def figure(title: str, value: float, unit: str = "", note: str = "") -> None:
    """Print a figure that has no target."""
    digits = 0 if abs(value) >= 100 or value == int(value) else 2
    print(f"{title:<74}{value:>10,.{digits}f} {unit:<3} {note}".rstrip(), flush=True)


def at_most(title: str, value: float, most: float, unit: str = "", note: str = "") -> bool:
    return _verdict(title, value, unit, f"at most {most:,g}", value <= most, note)


def at_least(title: str, value: float, least: float, unit: str = "", note: str = "") -> bool:
    return _verdict(title, value, unit, f"at least {least:,g}", value >= least, note)


def _verdict(title: str, value: float, unit: str, target: str, met: bool, note: str) -> bool:
    figure(title, value, unit, f"{target:<15} {'ok  ' if met else 'MISS'} {note}")
    if not met:
        missed.append(title)
    return met


def exit_status() -> int:
    return int(bool(missed))


def seconds(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = process_time) -> float:
    """The least of several times. Other programs disturb processor time, the default, less than they do the clock."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


@dataclass(frozen=True)
class Finished:
    """A process that has ended."""

    seconds: float
    processor_seconds: float  # 0 on Windows
    output: str
    memory: tuple[tuple[float, int], ...]  # time.time() and resident bytes

    def peak(self, start: float = 0, end: float = float("inf")) -> int:
        """The most bytes held between two times, or at the last look before them."""
        before = [size for when, size in self.memory if when < start][-1:]
        return max([size for when, size in self.memory if start <= when <= end] or before or [0])


def run_process(*command: object, environment: Mapping[str, str] | None = None) -> Finished:
    """Memory is watched from outside, which works on every system and takes no turn at the process's interpreter."""
    memory: list[tuple[float, int]] = []
    ended = Event()

    def watch(child: psutil.Process) -> None:
        with suppress(psutil.Error):
            while not ended.wait(0.005):
                memory.append((time(), child.memory_info().rss))

    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        before, start = os.times(), perf_counter()
        with psutil.Popen(list(map(str, command)), stdout=output, env={**os.environ, **(environment or {})}) as child:
            watcher = Thread(target=watch, args=[child])
            watcher.start()
            child.communicate()
        spent, after = perf_counter() - start, os.times()
        ended.set()
        watcher.join()
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        output.seek(0)
        return Finished(spent, sum(after[2:4]) - sum(before[2:4]), output.read(), tuple(memory))


@dataclass
class Stall:
    """In milliseconds. `own` is the longest stretch of the loop's own work, which other programs do not add to."""

    longest: float = 0
    own: float = 0


@contextmanager
def watching_the_event_loop() -> Iterator[Stall]:
    """The longest time for which the event loop could not answer, filled in at the end of the block."""
    from PySide6.QtCore import Qt, QTimer

    from artmap_studio.gui.testing.driver import pause

    def beat() -> None:
        beats.append((perf_counter(), thread_time()))

    stall, beats = Stall(), [(perf_counter(), thread_time())]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    yield stall
    pause(0.05)  # for the last painting
    timer.stop()
    beat()
    stall.longest, stall.own = (1000 * max(b[clock] - a[clock] for a, b in pairwise(beats)) for clock in (0, 1))


@contextmanager
def stalls(what: str) -> Iterator[None]:
    """Give a verdict on the longest stall within the block."""
    with watching_the_event_loop() as stall:
        yield
    at_most(f"Longest stall, {what}", stall.longest, STALL_MS, "ms", f"(its own work: {stall.own:.0f} ms)")
