"""Remake licences/Qt-third-party.txt from Qt's source: `python packaging/qt_credits.py QTBASE QTSVG`.

Qt's wheels hold no licence texts, though most of the code that Qt has from others asks that its notice is passed on.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from product import HERE

_NOT_BUNDLED = re.compile(r"qt(network|test|sql)|android|wasm")


def credits_in(source: Path) -> Iterator[tuple[str, str]]:
    """Who holds the copyright of each part, and its licence's text."""
    for path in sorted(source.rglob("qt_attribution.json")):
        entries = json.loads(_read(path), strict=False)
        for entry in _several(entries):
            if "libs" not in entry.get("QtParts", ["libs"]) or _NOT_BUNDLED.match(entry["QDocModule"]):
                continue
            if _NOT_BUNDLED.match(entry["Id"]):
                continue
            holders = _several(entry.get("Copyright") or _read(path.parent / entry["CopyrightFile"]))
            files = [path.parent / name for name in _several(entry.get("LicenseFiles") or entry.get("LicenseFile", []))]
            names = set(re.findall(r"[\w.-]+", entry["LicenseId"])) - {"AND", "OR", "WITH"}
            files = files or [source / "LICENSES" / f"{name}.txt" for name in sorted(names)]
            yield "\n".join([f"* {entry['Name']} ({entry['LicenseId']})", *holders]), "\n\n".join(map(_read, files))


def _several(value: object) -> list:
    return value if isinstance(value, list) else [value]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def main(sources: list[Path]) -> None:
    by_text: dict[str, list[str]] = {}
    for source in sources:
        for credit, text in credits_in(source):
            by_text.setdefault(text, []).append(credit)
    parts = [f"As listed in the source of {' and '.join(source.name for source in sources)}."]
    parts += ["\n\n".join([*credited, text]) for text, credited in by_text.items()]
    (HERE / "licences" / "Qt-third-party.txt").write_text(f"\n\n{'-' * 79}\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
