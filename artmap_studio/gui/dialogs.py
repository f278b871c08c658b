"""Every message, question and file dialog. All text is plain. A `Script` can answer in the user's place."""

import logging
import platform
import traceback
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QLabel, QMessageBox, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.base.version import VERSION
from artmap_studio.data.options import SUFFIXES
from artmap_studio.gui import preferences
from artmap_studio.gui.text import button_text, without_flags
from artmap_studio.project import SUFFIX

Answer = TypeVar("Answer")
APP_NAME = "ARTMAP Studio"
TABLES = {"Tables": SUFFIXES, "All files": ()}
MODELS = {"Models": (".json",), "All files": ()}
PROJECTS = {"Projects": (SUFFIX,)}
ANY = {"Tables, projects and models": (*SUFFIXES, SUFFIX, ".json")} | PROJECTS | TABLES

_log = logging.getLogger(__name__)


@dataclass
class Script:
    """Stands in for the user. Each question or file dialog takes the next answer, and is cancelled if there is none."""

    answers: deque[Any] = field(default_factory=deque)
    # Answers for every question that has these words. Tidy made-up tables often have a column that tells the class.
    standing: dict[str, Any] = field(default_factory=lambda: {"known beforehand": True})
    asked: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    bugs: list[BaseException] = field(default_factory=list)

    def answer(self, question: str) -> Any:
        for words, answer in self.standing.items():
            if words in question:
                return answer
        self.asked.append(question)
        return self.answers.popleft() if self.answers else None


_scripts: list[Script] = []
_open_bugs: list[QMessageBox] = []


@contextmanager
def scripted() -> Iterator[Script]:
    _scripts.append(Script())
    try:
        yield _scripts[-1]
    finally:
        _scripts.pop()


def tell(parent: QWidget | None, message: str, wait: bool = False) -> None:
    """Show a UserError's message. It returns at once, unless it is to `wait` until the message has been read."""
    message = without_flags(message)
    _log.info("Told the user: %s", message)
    if _scripts:
        _scripts[-1].told.append(message)
        return
    box = _box(parent, QMessageBox.Icon.Warning, message)
    if wait:
        box.exec()
        box.deleteLater()
    else:
        show(box)


def ask(
    parent: QWidget | None, question: str, choices: Mapping[Answer, str], detail: str = "", cancel: str = "Cancel"
) -> Answer | None:
    """A button for each choice (value -> label), of which the first is the default. None if it is cancelled."""
    if _scripts:
        return _scripts[-1].answer(question)
    box = _box(parent, QMessageBox.Icon.Question, f"{question}\n\n{detail}".strip())
    buttons = {box.addButton(button_text(label), box.ButtonRole.AcceptRole): value for value, label in choices.items()}
    box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(box.addButton(cancel, box.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return next((value for button, value in buttons.items() if button is box.clickedButton()), None)


def ask_text(parent: QWidget | None, question: str, text: str = "") -> str | None:
    """One line, which starts as `text`. None if it is cancelled."""
    if _scripts:
        return _scripts[-1].answer(question)
    box = QInputDialog(parent.window() if parent else None)
    box.setWindowTitle(APP_NAME)
    box.setLabelText(question)
    box.setTextValue(text)
    for label in box.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setWordWrap(True)
    box.resize(420, box.sizeHint().height())
    answer = box.textValue() if box.exec() else None
    box.deleteLater()
    return answer


def show_bug(error: BaseException) -> None:
    """Log an exception that is no UserError, and offer its details. The user's work stays open."""
    _log.error("Unexpected error", exc_info=error)
    if _scripts:
        _scripts[-1].bugs.append(error)
        return
    if _open_bugs:  # a fault in painting would otherwise open one box after another
        return
    details = f"{APP_NAME} {VERSION}, Python {platform.python_version()}, {platform.platform()}\n\n"
    details += "".join(traceback.format_exception(error))
    message = f"Something went wrong inside {APP_NAME}. Your work is still open.\n\n"
    box = _box(None, QMessageBox.Icon.Critical, message + "If you report this, please include the details.")
    box.setDetailedText(details)
    box.addButton("Copy details", box.ButtonRole.ActionRole).clicked.connect(
        lambda: QApplication.clipboard().setText(details)
    )
    box.setEscapeButton(box.addButton(box.StandardButton.Close))
    _open_bugs.append(box)
    box.finished.connect(lambda: _open_bugs.clear())
    show(box)


def open_file(parent: QWidget | None, title: str, kinds: Mapping[str, tuple[str, ...]] = TABLES) -> Path | None:
    """`kinds` maps a name, such as "Models", to its suffixes."""
    if _scripts:
        return _scripts[-1].answer(title)
    return _chosen(QFileDialog.getOpenFileName(parent, title, _folder(), ";;".join(_filters(kinds)))[0])


def save_file(parent: QWidget | None, title: str, name: str, kinds: Mapping[str, tuple[str, ...]]) -> Path | None:
    """Suggests `name`. A name typed without a suffix gets that of the kind chosen; the first kind is the default.

    The window that `parent` belongs to has the last word, through its `check_output`.
    """
    path = _scripts[-1].answer(title) if _scripts else _ask_name(parent, title, name, kinds)
    owner = parent
    while owner and not hasattr(owner, "check_output"):
        owner = owner.parentWidget()
    if path:
        try:
            getattr(owner, "check_output", check_output)(path)
        except UserError as error:
            tell(parent, str(error))
            return None
    return path


def _ask_name(parent: QWidget | None, title: str, name: str, kinds: Mapping[str, tuple[str, ...]]) -> Path | None:
    filters = _filters(kinds)
    name = "".join("_" if letter in '<>:"/\\|?*' or not letter.isprintable() else letter for letter in name)
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(Path(_folder(), name)), ";;".join(filters))
    path, suffixes = _chosen(typed), filters.get(chosen) or next(iter(kinds.values()))
    if path and suffixes and not any(path.suffix.lower() in known for known in kinds.values()):
        path = path.with_name(path.name + suffixes[0])
        if path.exists() and not ask(parent, f"{path.name} already exists. Replace it?", {True: "Replace"}):
            return None
    return path


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    if _scripts:
        return _scripts[-1].answer(title)
    return _chosen(QFileDialog.getExistingDirectory(parent, title, _folder()))


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, APP_NAME, "", parent=parent.window() if parent else QApplication.activeWindow())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box


_shown: set[QDialog] = set()  # a box without a parent lives only while Python holds it


def show(box: QDialog) -> None:
    """Open a dialog without waiting for it, and delete it once it is closed."""
    _shown.add(box)
    box.finished.connect(box.deleteLater)
    box.destroyed.connect(lambda: _shown.discard(box))
    box.open()


def _filters(kinds: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {f"{name} ({' '.join('*' + end for end in ends) or '*'})": ends for name, ends in kinds.items()}


def _folder() -> str:
    return preferences.recall("folder", str(Path.home()))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    preferences.remember("folder", str(Path(name).parent))
    return Path(name)
