"""How quickly a Linux download starts: `xvfb-run -a python -m benchmarks.launch [DOWNLOAD.tar.xz]`.

It unpacks the download and launches it for a new user, with only HOME and the display set. xdotool opens the first
example from the menu and presses Start, as a quick user would. The app's log says when each thing showed.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from time import sleep, time

from benchmarks.measure import at_most, exit_status, figure

LATER_LAUNCHES = 5
GLANCE = 1.5  # seconds that the user looks at a page before acting
PATIENCE = 120


def logged(home: Path, *phrases: str) -> float:
    """Wait for a line of the log with any of these phrases, and give its time."""
    deadline = time() + PATIENCE
    while time() < deadline:
        for log in home.glob(".local/state/artmap-studio/log/*.log"):
            for line in log.read_text(encoding="utf-8").splitlines():
                if line.endswith(phrases):
                    return datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f").timestamp()
        sleep(0.1)
    raise SystemExit(f"The log never said: {phrases[0]}")


def xdotool(*words: str) -> None:
    subprocess.run(["xdotool", *words], check=True, timeout=PATIENCE)


def launch(program: Path, home: Path) -> tuple[float, float]:
    """Seconds from the launch to the window, and from Start to the first generation."""
    bare = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY", "TZ") if name in os.environ}
    began = time()
    with subprocess.Popen([program], env={**bare, "HOME": str(home)}, cwd=home) as app:
        try:
            window = logged(home, "The window shows") - began
            xdotool("search", "--all", "--onlyvisible", "--pid", str(app.pid), "--name", "Studio", "windowfocus")
            sleep(GLANCE)
            xdotool("key", "--delay", "100", "alt+f", "x", "Return")
            logged(home, "A table is open")
            sleep(GLANCE)
            pressed = time()
            xdotool("key", "ctrl+r")
            generation = logged(home, "The first generation shows", "Training is idle") - pressed
            logged(home, "Training is idle")  # by now every family is compiled
        finally:
            app.kill()
    shutil.rmtree(home / ".local")  # the log, and the run that the app would offer to recover
    return window, generation


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("download", nargs="?", type=Path, default=max(Path("dist").glob("*.tar.xz"), default=None))
    download = parser.parse_args().download or parser.error("build a download first: python packaging/build.py")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        subprocess.run(["tar", "xf", download, "-C", home], check=True)
        os.sync()
        load = os.getloadavg()[0]
        first, *later = (launch(home / "artmap-studio" / "artmap-studio", home) for _ in range(1 + LATER_LAUNCHES))
    windows, generations = zip(*later, strict=True)
    later_ones = f"median of {LATER_LAUNCHES} later launches"
    at_most("Download", download.stat().st_size / 1e6, 250, "MB")
    at_most("Window, first launch", first[0], 1.5, "s")
    at_most(f"Window, {later_ones}", statistics.median(windows), 1.5, "s")
    at_most("First generation after Start, first launch", first[1], 10, "s")
    at_most(f"First generation after Start, {later_ones}", statistics.median(generations), 0.5, "s")
    figure("Load average", os.getloadavg()[0], note=f"({load:.1f} before the first launch, on {os.cpu_count()} cores)")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
