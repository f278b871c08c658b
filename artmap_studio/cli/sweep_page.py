"""An experiment's sweep as a web page: its plots above its table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from artmap_studio.base.colours import class_colour
from artmap_studio.base.files import atomic_write
from artmap_studio.experiments.report import Report, Series
from artmap_studio.export import charts
from artmap_studio.export.templates import render


def save_sweep(report: Report, path: Path) -> None:
    sweep = report.sweep
    assert sweep
    places = np.array(sweep.places)
    low, high = places.min(), places.max()
    across = charts.Axis(sweep.setting, low, high, tuple(zip((places - low) / (high - low), sweep.labels, strict=True)))

    def plot(title: str, up: str, lines: Sequence[Series]) -> charts.Chart:
        series = [
            charts.Series(line.name, class_colour(place), places, np.array(line.values, float), style)
            for place, line in enumerate(lines)
            for style in ("line", "dots")
        ]
        return charts.chart(title, "The mean of the runs.", across, up, series)

    plots = [plot("Quality", sweep.axis, sweep.quality), plot("Size", "Categories or conditions", sweep.size)]
    with atomic_write(path) as file:
        file.write(render("sweep.html", report=report, plots=plots, frame=charts).encode())
