"""Trying a download as a new user would: unpacked somewhere awkward, with no Python and nothing compiled yet."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from downloads import unpack
from product import APP, COMMAND, SYSTEM, program

_PATIENCE = 900  # seconds. A windowed program that fails to start waits for a click.


def try_download(download: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home, place = Path(name, "Zoë Ng"), Path(name, "mes téléchargements")
        home.mkdir()
        place.mkdir()
        folder = unpack(download, place)
        print(_run(home, program(folder, APP), "--self-test"), flush=True)

        compiled = _kernels(home)
        require(compiled, "The self-test kept no compiled kernels.")
        command = program(folder.rename(Path(name, folder.name)), COMMAND)
        _run(home, command, "generate", "circle", "--rows", "500", "--output", "données.csv")
        result = json.loads(_run(home, command, "train", "données.csv", "--output", "modèle.json", "--json"))
        _run(home, command, "predict", "modèle.json", "données.csv", "--output", "prédit.csv")
        require(result["accuracy"]["test"] > 0.8, f"The command trained a poor network: {result}")
        require(compiled.items() <= _kernels(home).items(), "The kernels were compiled again after a move.")
        print("The command works after a move, with the kernels that the window compiled.", flush=True)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(complaint)


def _kernels(home: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in home.rglob("*.nbc")}


def _run(home: Path, *command: str | Path) -> str:
    if SYSTEM == "windows":  # it sets variables that programs rely on, and the user's folders do not follow HOME
        bare = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_", "WINEPATH"))}
        bare |= {"PATH": str(Path(os.environ["SYSTEMROOT"], "System32")), "ARTMAP_STUDIO_HOME": str(home)}
    else:
        bare = {"HOME": str(home)}
    done = subprocess.run(command, cwd=home, env=bare, input=b"", capture_output=True, timeout=_PATIENCE, check=False)
    output, errors = (each.decode("ascii", "backslashreplace").replace("\r", "") for each in (done.stdout, done.stderr))
    require(done.returncode == 0, f"{output}{errors}\n{Path(command[0]).name} {command[1]} gave {done.returncode}.")
    return output
