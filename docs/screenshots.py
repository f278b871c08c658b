"""Makes the pictures in docs/images from built-in examples: `python docs/screenshots.py [FOLDER] [--dark]`."""

import argparse
import os
import tempfile
from pathlib import Path

from artmap_studio.data.writing import write_table
from artmap_studio.gui.application import Application
from artmap_studio.gui.testing.driver import driving, drop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "images")
    parser.add_argument("--dark", action="store_true")
    given = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    Application()
    with tempfile.TemporaryDirectory() as folder, driving(Path(folder)) as driver:

        def picture(page: str) -> None:
            driver.go(page)
            driver.screenshot(given.folder / f"{page}.png", given.dark)

        picture("start")
        driver.window.page("start").examples["wine"].click()
        driver.wait_until_idle()
        picture("data")
        wines = driver.train().sources.table
        picture("results")
        write_table(wines, Path(folder, "wines.csv"))
        driver.go("predict")
        drop(driver.window, Path(folder, "wines.csv"))
        picture("predict")
        driver.script.answers.append("discard")
        driver.window.page("start").examples["g6c15"].click()  # in two dimensions, the map shows all there is
        driver.wait_until_idle()
        driver.train(family="gam")
        picture("evolve")
        if driver.script.bugs:
            raise driver.script.bugs[0]


if __name__ == "__main__":
    main()
