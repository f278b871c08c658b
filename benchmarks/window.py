"""How quickly the window shows and answers: `python -m benchmarks.window`.

Each part runs the real application in a process of its own. The first starts with an empty kernel cache.
Set QT_QPA_PLATFORM to use a real display; by default it draws offscreen.
"""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from time import perf_counter, process_time, thread_time, time

from PySide6.QtCore import Qt, QTimer

from artmap_studio.gui.application import Application
from artmap_studio.gui.driver import Driver, driving, pause, settle, wait_until

missed: list[str] = []


def report(what: str, value: float, most: float, unit: str, note: str = "") -> None:
    missed.extend([what] * (value > most))
    print(
        f"{what:<62}{value:>8,.0f} {unit:<3} at most {most:<6,}{'MISS' if value > most else 'ok  '} {note}", flush=True
    )


@contextmanager
def stalls(what: str) -> Iterator[None]:
    """Report the longest time for which the event loop could not answer, and how much of it that thread worked."""
    beats = [(perf_counter(), thread_time())]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append((perf_counter(), thread_time())))
    timer.start()
    yield
    pause(0.1)
    timer.stop()
    gaps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(beats)]
    busiest = f"(longest stretch of its own work: {1000 * max(own for _, own in gaps):.0f} ms)"
    report(f"Longest stall, {what}", 1000 * max(gaps)[0], 100, "ms", busiest)


def launch(driver: Driver, cold: bool) -> None:
    pause(0)
    report("Window shown, from the process's start", 1000 * (time() - float(sys.argv[2])), 1000, "ms")
    with stalls("from launch to a first result, " + ("compiling" if cold else "compiled")):
        driver.window.launch()
        pause(1.5)  # a quick user
        driver.window.page("start").examples["wine"].click()
        wait_until(lambda: driver.studio.can_start)
        pause(1.5)
        start, studio = perf_counter(), driver.studio
        studio.start()
        wait_until(lambda: studio.runs or studio.evolver.live.history)
        first = perf_counter() - start
        settle()
    report("First generation, from Start", 1000 * first, 10_000 if cold else 500, "ms")


def generated(driver: Driver, **shape: int) -> None:
    from artmap_studio.data.generators import TARGET, GeneratorSettings, generate

    driver.script.answers.append("discard")
    driver.studio.open_table(lambda job: generate(GeneratorSettings(**shape), job), TARGET, "evolve")
    settle()
    driver.script.answers.clear()


def running(driver: Driver) -> None:
    from artmap_studio.evolution.settings import Settings
    from artmap_studio.model.warmup import warm_up

    studio = driver.studio
    driver.window.launch()
    settle()
    for name, shape in (
        ("200,000 x 20", {"rows": 200_000, "dimensions": 20}),
        ("1,000 columns", {"rows": 3000, "dimensions": 1000}),
        ("100 classes", {"rows": 20_000, "dimensions": 8, "classes": 100}),
    ):
        generated(driver, **shape)
        for method in ("refined", "paper", "complete"):
            studio.set_settings(Settings(method=method))
            warm_up(studio.settings)
            with stalls(f"{method} on {name}"):
                studio.start()
                wait_until(lambda: not studio.evolver.live or studio.evolver.live.history)
                deadline = perf_counter() + 2
                wait_until(lambda end=deadline: not studio.evolver.live or perf_counter() > end)
                start, work, was_running = perf_counter(), process_time(), studio.evolver.live is not None
                studio.evolver.stop()
                wait_until(lambda: studio.evolver.state == "idle")
                stopped, work = perf_counter() - start, process_time() - work
                settle()
            if was_running:
                report("    Stop", 1000 * stopped, 250, "ms", f"(processor time: {1000 * work:.0f} ms)")


def leaks(driver: Driver) -> None:
    import psutil

    def runs(count: int) -> tuple[int, int]:
        for seed in range(count):
            driver.studio.remove_run(driver.train(seed=seed, effort="quick", family="eam").number)
        settle()
        gc.collect()
        return psutil.Process().memory_info().rss, psutil.Process().num_threads()

    generated(driver, rows=50_000, dimensions=20)  # a run that kept its rows would add 4 MB
    (memory, threads), (later_memory, later_threads) = runs(10), runs(50)
    report("Memory gained over fifty runs", (later_memory - memory) / 1e6, 40, "MB")
    report("Threads gained over fifty runs", later_threads - threads, 0, "")


PARTS: dict[str, Callable[[Driver], None]] = {
    "cold": lambda driver: launch(driver, True),
    "warm": lambda driver: launch(driver, False),
    "running": running,
    "leaks": leaks,
}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        if len(sys.argv) > 2:
            Application()
            with driving(Path(folder)) as driver:
                PARTS[sys.argv[1]](driver)
            return int(bool(missed or driver.script.bugs))
        parts = sys.argv[1:] or list(PARTS)
        environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
        environment |= {"ARTMAP_STUDIO_HOME": folder} if "cold" in parts else {}
        command = [sys.executable, "-m", "benchmarks.window"]
        return max([subprocess.call([*command, part, str(time())], env=environment) for part in parts])


if __name__ == "__main__":
    raise SystemExit(main())
