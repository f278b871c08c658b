"""One text file with the licence of everything in the bundle."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from product import HERE, NAME, ROOT, TOOLS, VERSION, pins

_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
_QT_PACKAGES = ("pyside6-essentials", "shiboken6")  # their wheels hold no licence text
_QT = """\
This program uses Qt and Qt for Python (PySide6 and Shiboken6) {version}, copyright The Qt Company Ltd. and other
contributors, unchanged, under the GNU Lesser General Public License, version 3. That licence follows, and then
the GNU General Public License that it adds to.

They are separate shared libraries, in this download's PySide6 and shiboken6 folders, and you may replace them
with your own builds. Their source is at https://download.qt.io/official_releases/ under qt/ and QtForPython/.
The third-party code within Qt is credited at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


def write_notices(path: Path, binaries: Iterable[Path]) -> None:
    sections = list(_sections(binaries))
    parts = [f"{NAME} and the software that comes with it\n", *(f"  {title}" for title, _ in sections)]
    parts += [f"\n\n{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}" for title, text in sections]
    path.write_text("\n".join(parts) + "\n", encoding="utf-8")


def _sections(binaries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    yield f"{NAME} {VERSION}", _read(ROOT / "LICENSE")
    gnu = [_read(HERE / "licences" / name) for name in ("LGPL-3.0.txt", "GPL-3.0.txt")]
    yield "Qt and Qt for Python", "\n\n".join([_QT.format(version=metadata.version(_QT_PACKAGES[0])), *gnu])
    if sys.platform == "linux":
        yield "ICU, which Qt uses", _read(HERE / "licences" / "ICU.txt")
    yield f"Python {platform.python_version()}", _python()
    for name in sorted(pins().keys() - TOOLS - set(_QT_PACKAGES) | {"pyinstaller"}):  # its loader starts the programs
        package = metadata.distribution(name)
        yield f"{package.name} {package.version}", _package(package)
    for name in _debian_packages(binaries):
        yield name, _read(Path("/usr/share/doc", name, "copyright"))


def _python() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return _read(next(path for folder in folders for path in sorted(Path(folder).glob("LICENSE*.txt"))))


def _package(package: metadata.Distribution) -> str:
    files = package.files or []
    texts = [_read(Path(file.locate())) for file in files if _LICENCE_FILE.search(file.as_posix())]
    if not texts:
        raise SystemExit(f"{package.name} comes with no licence text. Add it in {Path(__file__).name}.")
    # A package written in Rust lists the crates that are compiled into it.
    for file in files:
        if file.name.endswith(".cyclonedx.json"):
            crates = json.loads(_read(Path(file.locate()))).get("components", [])
            texts.append("It contains:\n" + "\n".join(sorted(map(_crate, crates))))
    return "\n\n".join(texts)


def _crate(crate: dict) -> str:
    terms = (each.get("expression") or each["license"].get("id", "") for each in crate.get("licenses", []))
    return f"  {crate['name']} {crate.get('version', '')}: {', '.join(terms)}"


def _debian_packages(binaries: Iterable[Path]) -> list[str]:
    """The system's packages that libraries were copied from."""
    patterns = [f"*/{path.name}" for path in binaries if path.is_relative_to("/lib") or path.is_relative_to("/usr/lib")]
    if not (patterns and shutil.which("dpkg-query")):
        return []
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    names = set(re.findall(r"^([^\s:,]+):", found, re.MULTILINE))
    return sorted(name for name in names if Path("/usr/share/doc", name, "copyright").exists())


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
