"""What the window holds with a million-row project beside a million-row prediction.

Run `python benchmarks/window_memory.py FOLDER` twice: the first time makes the table and the project there.
"""

import os
import sys
import tempfile
from pathlib import Path
from time import process_time

import psutil

from artmap_studio.gui.application import Application
from artmap_studio.gui.testing.driver import driving, pause


def make(folder: Path) -> None:
    from artmap_studio.cli.main import main
    from artmap_studio.data.generators.catalogue import GeneratorSettings, generate
    from artmap_studio.data.writing import write_table

    folder.mkdir(parents=True, exist_ok=True)
    write_table(generate(GeneratorSettings(rows=1_000_000, dimensions=20, classes=3)), folder / "rows.csv")
    quick = ["--family", "gam", "--effort", "quick", "--quiet"]
    main(["train", str(folder / "rows.csv"), "--project", str(folder / "work.artmap"), *quick])


def measure(folder: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    Application()
    with tempfile.TemporaryDirectory() as home, driving(Path(home)) as driver:

        def report(step: str) -> None:
            driver.wait_until_idle(600)
            pause(3)
            print(
                f"{step:24} {psutil.Process().memory_info().rss / 1e9:.2f} GB, {process_time():.0f} s of processor time"
            )

        report("The window")
        driver.window.open_file(folder / "work.artmap")
        report("The project")
        driver.go("data")
        driver.go("results")
        report("Data and Results")
        driver.go("predict").take_file(folder / "rows.csv")
        report("The prediction")


if __name__ == "__main__":
    given = Path(sys.argv[1])
    (measure if (given / "work.artmap").exists() else make)(given)
