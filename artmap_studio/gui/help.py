"""The offline manual, About and the log."""

import html
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QImageReader,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMessageBox, QTextBrowser, QWidget

from artmap_studio.base.folders import log_file, shipped
from artmap_studio.base.version import VERSION
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.runtime.idle_queue import in_turn

_PICTURE_WIDTH = 700
_READING_ORDER = (
    "tutorial", "glossary", "data-files", "splits", "checklists", "results", "decisions", "scores", "predicting",
    "projects", "exports", "methods", "experiments", "reproduction", "online-learning", "command-line", "python",
    "model-format",
)  # fmt: skip
_PAPERS = (
    "A. Kaylani, M. Georgiopoulos, M. Mollaghasemi and G. C. Anagnostopoulos, “Efficient Evolution of ART Neural "
    "Networks”.",
    "M. Georgiopoulos, A. Koufakou, G. Anagnostopoulos and T. Kasparis, “Cross-Validation in Fuzzy ARTMAP Neural "
    "Networks for Large Sample Classification Problems”.",
)


class _Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setFont(theme.font(1.1))
        self.document().setDocumentMargin(20)
        self._pictures: list[QUrl] = []  # that are still blank

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """A picture is slow to load, so a blank of its size stands in until its turn."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        self._pictures.append(url := QUrl(name))
        in_turn(self._load_picture)
        blank = QImage(self._fitted(url).scaledSize(), QImage.Format.Format_ARGB32_Premultiplied)
        blank.fill(0)
        blank.setDevicePixelRatio(self.devicePixelRatioF())
        return blank

    def _fitted(self, url: QUrl) -> QImageReader:
        reader = QImageReader(self.source().resolved(url).toLocalFile())
        size, width = reader.size(), round(_PICTURE_WIDTH * self.devicePixelRatioF())
        reader.setScaledSize(size * min(width / max(size.width(), 1), 1))
        return reader

    def _load_picture(self) -> None:
        picture = self._fitted(url := self._pictures.pop(0)).read()
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.document().addResource(QTextDocument.ResourceType.ImageResource.value, url, picture)
        self.viewport().update()
        if self._pictures:
            in_turn(self._load_picture)

    def doSetSource(self, name: QUrl | str, kind: Any = QTextDocument.ResourceType.UnknownResource) -> None:
        """Laid out once, and not as each table is read and spaced."""
        self.document().setLayoutEnabled(False)
        super().doSetSource(name, kind)
        self._space_out()
        self.document().setLayoutEnabled(True)
        self.scrollToAnchor(QUrl(name).fragment())

    def changeEvent(self, event: QEvent) -> None:
        """Links and lines take their colours as a page is read."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.source().isValid():
            self.reload()

    def _space_out(self) -> None:
        """Qt sets Markdown tight."""
        cursor, block = QTextCursor(self.document()), self.document().begin()
        cursor.beginEditBlock()
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = QTextBlockFormat()
                spacing.setTopMargin(22)
                spacing.setBottomMargin(8)
                QTextCursor(block).mergeBlockFormat(spacing)
                _name_heading(block)
            if (look := block.blockFormat()).nonBreakableLines():  # a long command would run off the page
                look.setNonBreakableLines(False)
                QTextCursor(block).setBlockFormat(look)
            block = block.next()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setBorderBrush(theme.colours().line)
                grid.setCellPadding(5)
                frame.setFormat(grid)
        cursor.endEditBlock()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{dialogs.APP_NAME} manual")
        self.resize(1000, 660)
        self.pages = sorted(shipped("docs").glob("*.md"), key=_place)
        self.contents, self.reader = QListWidget(), _Reader()
        self.contents.setSpacing(3)
        self.contents.setWordWrap(True)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.setAccessibleName("Contents")
        self.contents.setFixedWidth(self.fontMetrics().averageCharWidth() * 32)
        self.contents.addItems([_title(path) for path in self.pages])
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.reader, 1)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.reader.sourceChanged.connect(self._follow)
        self.contents.setCurrentRow(0)

    def _turn_to(self, place: int) -> None:
        if self.reader.source().fileName() != self.pages[place].name:
            self.reader.setSource(QUrl.fromLocalFile(str(self.pages[place])))

    def _follow(self, url: QUrl) -> None:
        if url.fileName() in (names := [path.name for path in self.pages]):
            self.contents.setCurrentRow(names.index(url.fileName()))


def show_manual(window: QWidget) -> Manual:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()
    return manual


def show_about(window: QWidget) -> None:
    box = QMessageBox(window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(f"About {dialogs.APP_NAME}")
    box.setIconPixmap(theme.app_icon().pixmap(64))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(
        f"<h3>{dialogs.APP_NAME} {VERSION}</h3><p>Turns a spreadsheet into a small, accurate, readable classifier. "
        f"It builds on two papers:</p>{''.join(f'<p>{paper}</p>' for paper in _PAPERS)}"
        "<p>Free software under the MIT licence. It uses Qt under the LGPL, version 3.</p>"
        f"<p>The log is {html.escape(str(log_file()))}</p>"
    )
    box.open()


def show_log(window: QWidget) -> None:
    if not (log_file().exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(str(log_file().parent)))):
        dialogs.tell(window, f"The log is kept in {log_file()}")


def _name_heading(heading: QTextBlock) -> None:
    """Qt gives headings no anchors, so links to a section would open at the top of its page. The names are GitHub's."""
    anchor, cursor = QTextCharFormat(), QTextCursor(heading)
    anchor.setAnchor(True)
    anchor.setAnchorNames([re.sub(r"[^\w -]", "", heading.text()).lower().replace(" ", "-")])
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    cursor.mergeCharFormat(anchor)


def _place(page: Path) -> tuple[int, str]:
    """The pages for developers come last."""
    return (*_READING_ORDER, page.stem).index(page.stem), page.stem


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")
