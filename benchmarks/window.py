"""How quickly the window shows, and whether runs leak: `python -m benchmarks.window`.

Each part runs the real application in a process of its own. The first starts with an empty kernel cache.
Set QT_QPA_PLATFORM to use a real display; by default it draws offscreen.
"""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, time

import psutil

from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from artmap_studio.gui.application import Application
from artmap_studio.gui.testing.driver import Driver, driving, pause, wait_until, wait_until_idle
from benchmarks.measure import at_most, exit_status, stalls


def launch(driver: Driver, cold: bool) -> None:
    pause(0)
    at_most("Window shown, from the process's start", 1000 * (time() - float(sys.argv[3])), 1000, "ms")
    with stalls("from launch to a first result, " + ("compiling" if cold else "compiled")):
        driver.window.launch()
        pause(1.5)  # a quick user
        driver.window.page("start").examples["wine"].click()
        wait_until(lambda: driver.studio.can_start)
        pause(1.5)
        start, studio = perf_counter(), driver.studio
        studio.start()
        wait_until(lambda: studio.runs or studio.run_controller.live.history)
        first = perf_counter() - start
        wait_until_idle()  # the checklist beside the network
        driver.go("results")
        driver.wait_for_folds()
    at_most("First generation, from Start", 1000 * first, 10_000 if cold else 500, "ms")


def leaks(driver: Driver) -> None:
    def runs(count: int) -> tuple[int, int]:
        """The allocator's spare memory swings by tens of MB, so this takes the least after any of the last ten."""
        memory = []
        for seed in range(count):
            driver.studio.remove_run(driver.train(seed=seed, effort="quick", family="eam").number)
            wait_until_idle()
            gc.collect()
            memory.append(psutil.Process().memory_info().rss)
        return min(memory[-10:]), psutil.Process().num_threads()

    shape = GeneratorSettings(rows=50_000, dimensions=20)  # a run that kept its rows would add 4 MB
    driver.opening.open_table(lambda job: generate(shape, job), TARGET, "evolve")
    wait_until_idle()
    (memory, threads), (later_memory, later_threads) = runs(20), runs(50)
    at_most("Memory gained over fifty runs", (later_memory - memory) / 1e6, 40, "MB")
    at_most("Threads gained over fifty runs", later_threads - threads, 0, "")


PARTS: dict[str, Callable[[Driver], None]] = {
    "cold": lambda driver: launch(driver, True),
    "warm": lambda driver: launch(driver, False),
    "leaks": leaks,
}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:2] == ["--child"]:
            Application()
            sys.excepthook = sys.__excepthook__  # the application's own would keep a failure off the console
            with driving(Path(folder)) as driver:
                PARTS[sys.argv[2]](driver)
            return exit_status() or int(bool(driver.script.bugs))
        parts = sys.argv[1:] or list(PARTS)
        environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
        environment |= {"ARTMAP_STUDIO_HOME": folder} if "cold" in parts else {}
        command = [sys.executable, "-m", "benchmarks.window", "--child"]
        return max([subprocess.call([*command, part, str(time())], env=environment) for part in parts])


if __name__ == "__main__":
    raise SystemExit(main())
