"""Starting the window. Qt is imported only inside `main`, as worker processes import this module too."""

import argparse
import logging
import multiprocessing
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from artmap_studio.base.folders import log_file
from artmap_studio.base.version import VERSION


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(prog="artmap-studio", description="Open the ARTMAP Studio window.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table, a model or a project to open")
    parser.add_argument("--self-test", action="store_true", help="check this installation; exit status 0 if all held")
    parser.add_argument("--version", action="version", version=f"ARTMAP Studio {VERSION}")
    given = parser.parse_args(arguments)

    from artmap_studio.gui.application import Application

    if given.self_test:
        from artmap_studio.gui.testing.selftest import self_test

        if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        Application()
        return self_test()
    _start_log()
    return Application().run(given.file)


def _start_log() -> None:
    with suppress(OSError):  # the app works without a log
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    logging.getLogger("artmap_studio").setLevel(logging.INFO)
    logging.getLogger(__name__).info("ARTMAP Studio %s on %s, Python %s", VERSION, sys.platform, sys.version)
