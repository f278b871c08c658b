"""Where the app's own files are. ARTMAP_STUDIO_HOME moves the per-user ones under one folder."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: Literal["resources", "docs"]) -> Path:
    """A folder that a wheel or bundle holds inside the package, and a checkout beside it."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def user_folder(kind: Literal["cache", "config", "data", "log"]) -> Path:
    """A per-user folder. It may not exist yet."""
    if home := os.environ.get("ARTMAP_STUDIO_HOME"):
        return Path(home, kind)
    return getattr(platformdirs.PlatformDirs("artmap-studio", appauthor=False), f"user_{kind}_path")


def log_file() -> Path:
    return user_folder("log") / "artmap-studio.log"
