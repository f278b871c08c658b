"""The plots that several pages share. Only these and the pages import pyqtgraph."""
