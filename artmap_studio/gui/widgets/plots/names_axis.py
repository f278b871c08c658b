"""An axis of names."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.plots.axis import Axis


class NamesAxis(Axis):
    """Given `names`, it has one at each whole number from 0: shortened to fit, and thinned if they would overlap."""

    names: Sequence[str] = ()
    widest = 9  # lines' heights, for a name on the left
    _room = 0

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self.names:
            return super().tickValues(low, high, size)
        metrics, each = QFontMetrics(theme.font(0.9)), max(size, 1) / max(abs(high - low), 1)
        line, left = metrics.height(), self.orientation == "left"
        longest = max(metrics.horizontalAdvance(name[:10]) for name in self.names[:200])
        stride = math.ceil(line / each) if left else 1 if each >= 2.5 * line else math.ceil((longest + 6) / each)
        self._room = self.widest * line if left else int(stride * each) - 4
        return [(1, list(map(float, range(0, len(self.names), stride))))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if not self.names:
            return super().tickStrings(values, scale, spacing)
        metrics, cut = QFontMetrics(theme.font(0.9)), Qt.TextElideMode.ElideMiddle
        return [metrics.elidedText(one_line(self.names[int(value)]), cut, self._room) for value in values]

    def set_names(self, names: Sequence[str]) -> None:
        self.names, self.picture = names, None
        if self.orientation == "left":
            metrics = QFontMetrics(theme.font(0.9))
            longest = max(metrics.horizontalAdvance(one_line(name)) for name in names[:200])
            label = metrics.height() + 6 if self.labelText else 0
            self.setWidth(min(longest, self.widest * metrics.height()) + label + 12)
        self.update()
