"""What the build's scripts agree on. It imports only the standard library, as the right packages may be missing."""

import platform
import re
import runpy
import sys
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

NAME = "ARTMAP Studio"
VERSION: str = runpy.run_path(str(ROOT / "artmap_studio" / "base" / "version.py"))["VERSION"]
COPYRIGHT = re.findall("Copyright .*", (ROOT / "LICENSE").read_text(encoding="utf-8"))[0]
APP, COMMAND = "artmap-studio", "artmap"
NOTICES = "LICENCES.txt"

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
MACHINE = {"amd64": "x86_64"}.get(platform.machine().lower(), platform.machine().lower())
DOWNLOAD = f"{APP}-{VERSION}-{SYSTEM}-{MACHINE}"

CONSTRAINTS = HERE / "constraints.txt"
# They make the bundle and are no part of it.
TOOLS = {
    "altgraph", "macholib", "pefile", "pillow", "pyinstaller", "pyinstaller-hooks-contrib", "pywin32-ctypes",
    "setuptools",
}  # fmt: skip
UNUSED = {"polars-runtime-32"}  # polars prefers its runtime for older processors, when that is there too
OLDEST_MACOS = (12, 3)  # as docs/packaging.md promises


def pins() -> dict[str, str]:
    """The version of each package that this system needs."""
    from packaging.requirements import Requirement

    wanted = map(Requirement, CONSTRAINTS.read_text(encoding="utf-8").splitlines())
    return {pin.name: str(pin.specifier).lstrip("=") for pin in wanted if not pin.marker or pin.marker.evaluate()}


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def unmet_pins() -> list[str]:
    installed = {normalised(each.name): each.version for each in reversed(list(metadata.distributions()))}
    if "packaging" not in installed:
        return ["packaging"]
    return [name for name, version in pins().items() if installed.get(name) != version]


def program(folder: Path, name: str) -> Path:
    """Where the window or the command is in a bundle."""
    if SYSTEM == "macos":
        return folder / "Contents" / "MacOS" / name
    return folder / (f"{name}.exe" if SYSTEM == "windows" else name)
