"""The first page: a drop zone, examples and recent files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from artmap_studio.data.generators.examples import EXAMPLES, Example
from artmap_studio.data.options import FORMAT_NAMES
from artmap_studio.gui import preferences, theme
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.state.opening import Opening
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import Label, keyboard_focus, paint_panel
from artmap_studio.gui.widgets.drop_zone import DropZone

_MOST_RECENT = 6


def open_example(opening: Opening, example: Example) -> None:
    opening.open_table(lambda _: example.load(), example.target, "evolve")


def generate(opening: Opening, parent: QWidget) -> None:
    from artmap_studio.gui.generator_dialog import generate_data

    generate_data(opening, parent)


class _Tile(QAbstractButton):
    """A button with a title, and some lines of detail under it."""

    def __init__(self, title: str, detail: str, lines: int, hint: str = "") -> None:
        super().__init__()
        self.title, self._detail, self._lines = one_line(title, 200), detail, lines
        self.setAccessibleName(title)
        self.setToolTip(tip(hint))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(150, self.fontMetrics().lineSpacing() * (1 + self._lines) + (22 if self._lines > 1 else 14))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, lit = theme.colours(), self.underMouse() or keyboard_focus(self)
        line, edge = self.fontMetrics().lineSpacing(), 10 if self._lines > 1 else 6
        area = self.rect().adjusted(12, edge, -12, -edge)
        with QPainter(self) as painter:
            fill = theme.mix(colours.surface, colours.accent, 0.12 if self.isDown() else 0.05 * lit)
            paint_panel(painter, self, fill, QPen(colours.accent if lit else colours.line))
            painter.setFont(theme.font(bold=True))
            painter.setPen(colours.text)
            painter.drawText(area, 0, self._fitted(self.title, painter.fontMetrics(), area))
            painter.setFont(theme.font(0.92))
            painter.setPen(colours.muted)
            detail = self._detail if self._lines > 1 else self._fitted(self._detail, painter.fontMetrics(), area)
            painter.drawText(area.adjusted(0, line + 2, 0, 2), Qt.TextFlag.TextWordWrap, detail)

    @staticmethod
    def _fitted(text: str, metrics: QFontMetrics, area: QRect) -> str:
        return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())


class StartPage(QWidget):
    # The window knows how to open each kind of file.
    file_wanted = Signal(Path)
    choice_wanted = Signal()
    tutorial_wanted = Signal()

    def __init__(self, opening: Opening, shell: Shell) -> None:
        super().__init__()
        self.zone = DropZone(
            "Drop a spreadsheet here",
            f"One row for each case, and a column that holds its class.\nA {FORMAT_NAMES} file works.\n"
            "So do pasted cells, and a saved project or model.",
            "Open a file…",
        )
        self.zone.dropped.connect(self.file_wanted)
        self.zone.button.clicked.connect(self.choice_wanted)
        self.zone.setMaximumHeight(280)

        self.examples = {each.key: _Tile(each.title, each.description, 3, each.credit) for each in EXAMPLES}
        for example in EXAMPLES:
            self.examples[example.key].clicked.connect(partial(open_example, opening, example))
        generator = _Tile("Generate data…", "Make a benchmark set of any size and difficulty.", 3)
        generator.clicked.connect(partial(generate, opening, self))
        tutorial = _Tile("Five-minute tutorial", "From a spreadsheet to predictions, step by step.", 3)
        tutorial.clicked.connect(self.tutorial_wanted)
        tiles = QGridLayout()
        for place, tile in enumerate((*self.examples.values(), generator, tutorial)):
            tiles.addWidget(tile, place // 3, place % 3)
        self.recent: list[_Tile] = []
        self._recent = QVBoxLayout()
        self._recent.setSpacing(6)
        self._nothing = Label("Files that you open will be listed here.", "muted", wrap=True)
        self._recent.addWidget(self._nothing)

        lower = QHBoxLayout()
        lower.setSpacing(24)
        for title, parts, share in (("Or try an example", (tiles,), 3), ("Recent files", (self._recent,), 1)):
            side = QVBoxLayout()
            side.setSpacing(theme.GAP)
            side.addWidget(Label(title, scale=1.1, bold=True))
            for part in parts:
                side.addLayout(part)
            side.addStretch()
            lower.addLayout(side, share)

        content = QWidget()
        content.setMaximumWidth(1080)
        column = QVBoxLayout(content)
        column.addWidget(Label("ARTMAP Studio", scale=2, bold=True))
        column.addWidget(Label("Turn a spreadsheet into a small, accurate classifier that you can read.", "muted"))
        column.addSpacing(theme.GAP)
        column.addWidget(self.zone, 10)
        column.addSpacing(theme.GAP)
        column.addLayout(lower, 1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(*[theme.MARGIN] * 4)
        layout.addWidget(content)
        shell.recent_changed.connect(self._on_recent)
        self._list_recent()

    def _on_recent(self) -> None:
        in_turn(self._list_recent)

    def _list_recent(self) -> None:
        for tile in self.recent:
            tile.hide()
            tile.deleteLater()
        paths = preferences.recent_files()[:_MOST_RECENT]
        self.recent = [_Tile(path.name, str(path.parent), 1, str(path)) for path in paths]
        for path, tile in zip(paths, self.recent, strict=True):
            tile.clicked.connect(partial(self._open, path))
            self._recent.addWidget(tile)
        self._nothing.setVisible(not paths)

    def _open(self, path: Path) -> None:
        self.file_wanted.emit(path)
