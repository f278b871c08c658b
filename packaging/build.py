"""Build this system's downloads into dist/, and try them: `python packaging/build.py`."""

import argparse
import os
import plistlib
import subprocess
import sys
import venv
from pathlib import Path

import downloads
import libraries
from product import APP, CONSTRAINTS, HERE, NAME, OLDEST_MACOS, ROOT, SYSTEM, unmet_pins
from trial import require, try_download

MOST_MEGABYTES = 250
# Without these, PyInstaller only warns of a bundle that macOS would call damaged.
_STRICT_SIGNING = {"PYINSTALLER_STRICT_BUNDLE_CODESIGN_ERROR": "1", "PYINSTALLER_VERIFY_BUNDLE_SIGNATURE": "1"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="the folder for the downloads")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="the folder for everything else")
    parser.add_argument("--strict", action="store_true", help="fail if this computer lacks what a release needs")
    given = parser.parse_args()
    work, dist = given.work.resolve(), given.dist.resolve()

    if unmet := unmet_pins():
        pinned = work / "pinned"
        require(Path(sys.prefix).resolve() != pinned, f"Could not install the pinned {', '.join(unmet)}.")
        _say(f"Not at the pinned version here: {', '.join(unmet)}. Building in {pinned}")
        return subprocess.run([_pinned_python(pinned), __file__, *sys.argv[1:]], check=False).returncode

    _say("Freezing")
    options = ["--noconfirm", "--clean", "--log-level", "WARN", "--workpath", work, "--distpath", work / "frozen"]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", *options, HERE / f"{APP}.spec"],
        env=os.environ | _STRICT_SIGNING,
        check=True,
    )
    folder = work / "frozen" / (f"{NAME}.app" if SYSTEM == "macos" else APP)
    shortfall = _shortfall(folder)
    require(not (shortfall and given.strict), shortfall)

    _say("Packing")
    dist.mkdir(parents=True, exist_ok=True)
    pack = {"linux": downloads.linux, "windows": downloads.windows, "macos": downloads.macos}[SYSTEM]
    made = pack(folder, work, dist)

    _say(f"Trying {made[0].name}")
    try_download(made[0])
    for path in made:
        megabytes = path.stat().st_size / 1e6
        _say(f"Built {path} ({megabytes:.0f} MB)")
        require(megabytes <= MOST_MEGABYTES, f"A download may be at most {MOST_MEGABYTES} MB.")
    if shortfall:
        _say(f"Not fit for a release. {shortfall}")
    return 0


def _pinned_python(folder: Path) -> Path:
    """An environment of the build's own, so that the developer's is left as it is."""
    python = folder / ("Scripts/python.exe" if SYSTEM == "windows" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=SYSTEM != "windows")
    subprocess.run([python, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", f"{ROOT}[bundle]"], check=True)
    return python


def _shortfall(folder: Path) -> str:
    if SYSTEM == "linux" and (names := libraries.lacking(folder)):
        return f"Some desktops lack {', '.join(names)}. Install them here, and the bundle will carry them."
    if SYSTEM == "windows" and not downloads.find_makensis():
        return "The installer needs NSIS, which is not installed."
    if SYSTEM == "macos":
        needed = plistlib.loads((folder / "Contents" / "Info.plist").read_bytes())["LSMinimumSystemVersion"]
        if tuple(map(int, needed.split("."))) > OLDEST_MACOS:
            return f"A library needs macOS {needed}, and a release must run on an older one."
    return ""


def _say(text: str) -> None:
    print(text, flush=True)


if __name__ == "__main__":
    sys.exit(main())
