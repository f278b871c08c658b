"""Whether the Data and Predict pages stay responsive on a long and a wide file: `python -m benchmarks.tables`."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea

from artmap_studio.data.generators import GeneratorSettings, generate
from artmap_studio.data.writing import write_table
from artmap_studio.gui.application import Application
from artmap_studio.gui.driver import Driver, driving, pause, settle
from benchmarks.window import missed, stalls

SHAPES = {
    "1,000,000 x 20": {"rows": 1_000_000, "dimensions": 19},
    "1,000 columns": {"rows": 2000, "dimensions": 1000, "classes": 100},
}


def scroll(view: QAbstractScrollArea) -> None:
    for bar in (view.verticalScrollBar(), view.horizontalScrollBar()):
        for step in range(31):
            bar.setValue(bar.maximum() * step // 30)
            pause(0.01)


def work_on(driver: Driver, path: Path, shape: str) -> None:
    def timed(what: str, action: Callable[[], object]) -> None:
        with stalls(f"{what}, {shape}"):
            action()
            settle()

    def change_all() -> None:
        data.switch.buttons[1].click()
        data.columns.view.selectAll()
        for label in ("Set aside", "Use"):
            data.columns.buttons[label].click()
            settle()

    def type_a_row() -> None:
        predict.detail.vary.click()
        settle()
        QTest.keyClicks(predict.form.view.indexWidget(predict.form.view.currentIndex()), "1.25")

    data = driver.go("data")
    timed("opening", lambda: driver.studio.open_data(path))
    timed("scrolling", lambda: scroll(data.preview))
    timed("moving the split", lambda: QTest.keyClick(data.split.bar.first, Qt.Key.Key_PageUp))
    timed("changing every column", change_all)
    driver.train(family="fam", method="one-epoch", max_categories=150)
    predict = driver.go("predict")
    timed("predicting", lambda: predict.take_file(path))
    timed("scrolling predictions", lambda: scroll(predict.file.rows))
    driver.script.answers.append(path.with_name("predictions.csv"))
    timed("saving predictions", predict.save_button.click)
    timed("typing a row", type_a_row)


def main() -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    Application()
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder, driving(Path(folder)) as driver:
            write_table(generate(GeneratorSettings(**shape)), path := Path(folder, "table.csv"))
            work_on(driver, path, name)
            missed.extend(map(repr, driver.script.bugs))
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
