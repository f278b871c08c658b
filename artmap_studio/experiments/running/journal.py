"""The file of finished runs, one line of JSON each, from which a stopped or killed experiment carries on."""

import json
import math
import os
import threading
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

from artmap_studio.base.errors import UserError
from artmap_studio.base.folders import user_folder
from artmap_studio.experiments.design import Figures

FORMAT_VERSION = 1
_HEADING = json.dumps({"artmap_journal": FORMAT_VERSION}).encode()


def usual_journal() -> Path:
    return user_folder("data") / "experiments.jsonl"


class Journal:
    """A run is filed under a key made from its rows and settings, so one journal serves every experiment.

    It is only ever appended to. Each entry starts on a fresh line, so a line torn by a kill spoils no other.
    """

    def __init__(self, path: Path | None = None, *, fresh: bool = False) -> None:
        """With `fresh`, earlier entries are not used, though they stay in the file."""
        self.path, self._lock = path or usual_journal(), threading.Lock()
        self._known: dict[str, Figures] = {}
        try:
            if path is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            if self.path.exists() and not self.path.is_file():
                raise UserError(f"Cannot keep a journal in {self.path}: it is not an ordinary file.")
            with self.path.open("a+b") as file:
                file.seek(0)
                heading = file.readline(200).rstrip(b"\r\n")
                if heading == _HEADING:
                    self._known = {} if fresh else dict(filter(None, map(_entry, file)))
                elif _HEADING.startswith(heading) and file.tell() == len(heading):  # new, or torn as it was made
                    file.write(_HEADING[len(heading) :])
                else:
                    raise UserError(f"{self.path} is not a journal of this version of ARTMAP Studio. Name another.")
        except OSError as error:
            raise self._unusable(error) from error

    def find(self, key: str) -> Figures | None:
        return self._known.get(key)

    def add(self, key: str, figures: Figures) -> None:
        """Returns once the entry is on the disk. Any thread may call."""
        line = "\n" + json.dumps({"key": key, **asdict(figures)})
        try:
            with self._lock, self.path.open("ab") as file:
                file.write(line.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: OSError) -> UserError:
        return UserError(f"Cannot keep a journal in {self.path}: {error.strerror or error}.")


def _entry(line: bytes) -> tuple[str, Figures] | None:
    """None for a damaged line, whose run is simply made again."""
    with suppress(ValueError, LookupError, TypeError, OverflowError, RecursionError):
        data = json.loads(line)
        figures = Figures(**{item.name: data[item.name] for item in fields(Figures) if item.name in data})
        values = [(getattr(figures, item.name), item.type) for item in fields(Figures)]
        typed = all(isinstance(value, kind) for value, kind in values)  # type: ignore[arg-type]
        finite = all(math.isfinite(value) for value, _ in values if isinstance(value, int | float))
        if typed and finite and min(figures.test_rows, figures.seconds) > 0 <= min(figures.categories, figures.overlap):
            return str(data["key"]), figures
    return None
