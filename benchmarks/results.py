"""Whether each view of the Results page keeps the window answering: `python -m benchmarks.results`."""

import os
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from artmap_studio.gui.application import Application
from artmap_studio.gui.driver import driving, settle
from artmap_studio.gui.results.page import TABS
from benchmarks.window import generated, missed, stalls

SHAPES = {
    "100,000 x 20": ({"rows": 100_000, "dimensions": 20}, 30),
    "1,000 columns": ({"rows": 3000, "dimensions": 1000}, 30),
    "100 classes": ({"rows": 20_000, "dimensions": 8, "classes": 100}, 2000),
}


def main() -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    Application()
    with tempfile.TemporaryDirectory() as folder, driving(Path(folder)) as driver:
        for name, (shape, size) in SHAPES.items():
            generated(driver, **shape)
            driver.train(method="one-epoch", family="gam", vigilance=0.9, max_categories=size)
            for tab in TABS:
                start = perf_counter()
                with stalls(f"{tab} on {name}"):
                    driver.go("results").view(tab)
                    settle()
                    ready = perf_counter() - start
                print(f"    ready after {ready:.2f} s")
            driver.go("results").view("overview")
    return bool(missed or driver.script.bugs)


if __name__ == "__main__":
    sys.exit(main())
