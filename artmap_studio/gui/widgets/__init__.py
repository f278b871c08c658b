"""Widgets that several pages share. Only the plots import pyqtgraph."""
