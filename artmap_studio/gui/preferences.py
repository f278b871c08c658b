"""What the window remembers between launches."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from artmap_studio.base import folders

_MOST_RECENT = 8
_elsewhere: list[Path] = []


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Leave the user's own preferences and recovery files alone, as the self-test must."""
    _elsewhere.append(folder)
    try:
        yield
    finally:
        _elsewhere.pop()


def recovery_folder() -> Path:
    return (_elsewhere[-1] if _elsewhere else folders.user_folder("data")) / "recovery"


def recall(name: str, default: Any) -> Any:
    """What was remembered, if it is of the default's type."""
    value = _store().value(name)
    return value if isinstance(value, type(default)) else default


def remember(name: str, value: Any) -> None:
    _store().setValue(name, value)


def recent_files() -> list[Path]:
    """The newest first."""
    return [Path(name) for place in range(_MOST_RECENT) if (name := recall(f"recent/{place}", ""))]


def set_recent_files(paths: list[Path]) -> None:
    store = _store()
    store.remove("recent")
    for place, path in enumerate(paths[:_MOST_RECENT]):
        store.setValue(f"recent/{place}", str(path))


def _store() -> QSettings:
    folder = _elsewhere[-1] if _elsewhere else folders.user_folder("config")
    return QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)
