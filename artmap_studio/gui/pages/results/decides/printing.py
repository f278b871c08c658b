"""Saving a checklist's card on one page."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageLayout, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import atomic_write, write_text
from artmap_studio.export.card import card_document
from artmap_studio.gui import dialogs
from artmap_studio.model.classifier import Classifier

_KINDS = {"PDF": (".pdf",), "Web page": (".html",)}
_WIDTH = 760  # pixels that the page is laid out in, unless it needs to be smaller to fit


def save_for_printing(parent: QWidget, classifier: Classifier) -> None:
    if path := dialogs.save_file(parent, "Save the card", "checklist.pdf", _KINDS):
        try:
            save_card(classifier, path)
        except UserError as error:
            dialogs.tell(parent, str(error))


def save_card(classifier: Classifier, path: Path) -> None:
    page = card_document(classifier, ".html")
    if path.suffix.lower() != ".pdf":
        write_text(path, page)
        return
    document, content = QTextDocument(), QBuffer()
    document.setHtml(page)
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    writer.setPageMargins(QMarginsF(14, 14, 14, 14), QPageLayout.Unit.Millimeter)
    document.setTextWidth(_WIDTH)
    while document.size().height() / document.textWidth() > writer.height() / writer.width():
        document.setTextWidth(1.05 * document.textWidth())
    with QPainter(writer) as painter:
        painter.scale(*[writer.width() / document.textWidth()] * 2)
        layout = document.documentLayout()
        context = layout.PaintContext()
        context.palette.setColor(context.palette.ColorRole.Text, "black")  # whatever the window's theme
        layout.draw(painter, context)
    with atomic_write(path) as file:
        file.write(content.data().data())
