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

from product import HERE, NAME, ROOT, TOOLS, UNUSED, VERSION, pins

_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
_QT_PACKAGES = ("pyside6-essentials", "shiboken6")  # their wheels hold no licence text
_QT = """\
This program uses Qt and Qt for Python (PySide6 and Shiboken6) {version}, copyright The Qt Company Ltd. and other
contributors, unchanged, under the GNU Lesser General Public License, version 3. That licence follows, and then
the GNU General Public License that it adds to.

They are separate shared libraries, in this download's PySide6 and shiboken6 folders, and you may replace them
with your own builds. Their source is at https://download.qt.io/official_releases/ under qt/ and QtForPython/.
The code that Qt has from others is credited in the next section.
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
    yield "Code from others within Qt", _read(HERE / "licences" / "Qt-third-party.txt")
    if sys.platform == "linux":
        yield "ICU, which Qt uses", _read(HERE / "licences" / "ICU.txt")
    yield f"Python {platform.python_version()}", _python()
    terms = set()
    for name in sorted(pins().keys() - TOOLS - UNUSED - set(_QT_PACKAGES) | {"pyinstaller"}):  # its loader is in it
        package = metadata.distribution(name)
        crates = _crates(package)
        terms.update(term for crate in crates for term in re.findall(r"[\w.-]+", _terms(crate)))
        listed = ["It contains these Rust crates. The texts of their licences follow the packages."] * bool(crates)
        yield f"{package.name} {package.version}", "\n".join([_package(package), *listed, *sorted(map(_crate, crates))])
    for term in sorted(terms - {"AND", "OR", "WITH"}):
        if not (path := HERE / "licences" / "spdx" / f"{term}.txt").exists():
            raise SystemExit(f"A Rust crate is under {term}. Add that licence's text as {path}.")
        yield f"{term}, for the Rust crates that name it", _read(path)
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
    return "\n\n".join(texts)


def _crates(package: metadata.Distribution) -> list[dict]:
    """A package written in Rust lists the crates that are compiled into it."""
    lists = (file for file in package.files or [] if file.name.endswith(".cyclonedx.json"))
    return [crate for file in lists for crate in json.loads(_read(Path(file.locate()))).get("components", [])]


def _terms(crate: dict) -> str:
    return " AND ".join(each.get("expression") or each["license"]["id"] for each in crate.get("licenses", []))


def _crate(crate: dict) -> str:
    authors = re.sub(r" ?<[^>]*>", "", crate.get("author") or f"the authors of {crate['name']}")
    return f"  {crate['name']} {crate.get('version', '')}, copyright {authors}: {_terms(crate)}"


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
