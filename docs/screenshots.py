"""Makes the pictures in docs/images from the appointments example: `python docs/screenshots.py [FOLDER] [--dark]`."""

import argparse
import os
import tempfile
from pathlib import Path

from artmap_studio.data.reading import table_from_columns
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

        def picture(page: str, name: str = "") -> None:
            driver.go(page)
            driver.wait_for_folds()
            driver.screenshot(given.folder / f"{name or page}.png", given.dark)

        picture("start")
        driver.window.page("start").examples["appointments"].click()
        driver.wait_until_idle()
        picture("data")
        bookings = driver.train().sources.table
        picture("evolve")
        picture("results")
        driver.window.page("evolve").offer.button.click()  # "Use the checklist"
        for view in ("card", "cutoff"):
            driver.go("results").go_to(view)
            picture("results", view)
        upcoming = {column.name: column.cells[:40] for column in bookings.columns[:-1]}
        write_table(table_from_columns("Next week", upcoming), Path(folder, "next week.csv"))
        driver.go("predict")
        drop(driver.window, Path(folder, "next week.csv"))
        driver.wait_until_idle()
        picture("predict")
        if driver.script.bugs:
            raise driver.script.bugs[0]


if __name__ == "__main__":
    main()
