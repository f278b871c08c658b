"""Install, upgrade and uninstall for the current Windows user: `python packaging/check_installer.py SETUP.exe`.

It removes any copy that this user has installed, so it is for build machines.
"""

import os
import subprocess
import sys
import winreg
from pathlib import Path

import pefile

from product import APP, COMMAND, NAME, NOTICES, VERSION, program
from trial import require

_WINDOWED, _CONSOLE = 2, 3  # a program's subsystem


def main(installer: Path) -> None:
    folder = Path(os.environ["LOCALAPPDATA"], "Programs", NAME)
    shortcut = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", f"{NAME}.lnk")
    app, command = program(folder, APP), program(folder, COMMAND)

    subprocess.run([installer, "/S"], check=True)
    require(shortcut.exists() and (folder / NOTICES).exists(), "The shortcut or the licences are missing.")
    require(_opens_projects() == f'"{app}" "%1"', f"Projects open with {_opens_projects()}.")
    _check_program(app, _WINDOWED)
    _check_program(command, _CONSOLE)

    stale, theirs = folder / "_internal" / "stale.dll", folder / "my work.artmap"
    stale.touch()
    theirs.touch()
    with subprocess.Popen([app], stdin=subprocess.PIPE) as running:
        refused = subprocess.run([installer, "/S"], check=False).returncode
        running.kill()
    require(refused and stale.exists(), "The installer changed a running app.")
    subprocess.run([installer, "/S"], check=True)
    require(not stale.exists(), "An upgrade left a file of the old version.")
    said = subprocess.run([command, "--version"], input="", capture_output=True, text=True, check=True).stdout
    require(VERSION in said, f"The installed command said {said}.")

    # With _?= the uninstaller runs in place and can be waited for, but cannot delete itself. It takes no quotes.
    uninstaller = folder / "uninstall.exe"
    subprocess.run(f'"{uninstaller}" /S _?={folder}', check=True)
    uninstaller.unlink(missing_ok=True)
    require(list(folder.iterdir()) == [theirs], "Uninstalling must leave the user's file, and nothing else.")
    require(not shortcut.exists() and not _opens_projects(), "Uninstalling left the shortcut or the file type.")
    theirs.unlink()
    folder.rmdir()
    print("The installer installs, upgrades and uninstalls.")


def _opens_projects() -> str:
    try:
        kind = winreg.QueryValue(winreg.HKEY_CURRENT_USER, r"Software\Classes\.artmap")
        return winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{kind}\shell\open\command")
    except FileNotFoundError:
        return ""


def _check_program(path: Path, subsystem: int) -> None:
    image = pefile.PE(data=path.read_bytes())
    require(image.OPTIONAL_HEADER.Subsystem == subsystem, f"{path.name} has the wrong kind of console.")
    kinds = {entry.id for entry in image.DIRECTORY_ENTRY_RESOURCE.entries}
    require(pefile.RESOURCE_TYPE["RT_GROUP_ICON"] in kinds, f"{path.name} has no icon.")
    details = image.FileInfo[0][0].StringTable[0].entries
    require(details[b"ProductVersion"] == VERSION.encode(), f"{path.name} has the details {details}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
