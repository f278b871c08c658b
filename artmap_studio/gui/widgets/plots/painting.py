"""Keeping a fault in a plot's painting from ending the program."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any


def guarded(method: Callable[..., None]) -> Callable[..., None]:
    """For what Qt calls while it lays out or paints a plot. PySide crashes if that raises, so report it instead."""

    @wraps(method)
    def reporting(*arguments: Any) -> None:
        try:
            method(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return reporting
