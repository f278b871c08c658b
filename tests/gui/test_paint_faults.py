"""A fault while a plot is painted is reported, where it would otherwise end the process."""

import sys

import pytest

from artmap_studio.gui.testing.driver import pause
from artmap_studio.gui.widgets.plots.map_plot import MapPlot

FAULTS = {
    "axis": lambda plot: setattr(plot.up, "written", None),
    "points": lambda plot: setattr(plot._points, "by_class", [(0, None)]),
    "legend": lambda plot: setattr(plot._caption, "legend", [(None,)]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_painting_is_reported(fault, qtbot, monkeypatch):
    reported, plot = [], MapPlot("A map")
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: reported.append(kind))
    qtbot.addWidget(plot)
    FAULTS[fault](plot)
    plot.show()
    pause(0.05)
    plot.grab()
    plot.hide()
    assert reported
