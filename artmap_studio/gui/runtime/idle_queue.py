"""Work on the window's thread, a short step at a time. Between two steps the window paints and answers the user."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from shiboken6 import isValid

_steps: dict[Any, None] = {}  # in order, each once
_due = False  # whether the next turn is arranged


def in_turn(step: Callable[[], object]) -> None:
    """Call this method of a Qt object soon, unless it is waiting already or the object is gone by then.

    A step should go by the state that it finds, and ask for another turn if there is more to do.
    """
    _steps[step] = None
    _arrange()


def idle() -> bool:
    return not _steps


def _arrange() -> None:
    global _due
    if _steps and not _due:
        _due = True
        # The pause starts only once the layouts and paints that are waiting have been done.
        QTimer.singleShot(0, _pause)


def _pause() -> None:
    QTimer.singleShot(2, _take)


def _take() -> None:
    global _due
    del _steps[step := next(iter(_steps))]
    try:
        if isValid(step.__self__):
            step()
    finally:
        _due = False
        _arrange()
