"""From PyInstaller's folder to the files that users download."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from product import APP, COMMAND, COPYRIGHT, DOWNLOAD, HERE, NAME, NOTICES, ROOT, VERSION, program


def linux(folder: Path, work: Path, dist: Path) -> list[Path]:
    shutil.move(folder / "_internal" / NOTICES, folder)
    shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "resources" / "icon.svg", folder / f"{APP}.svg")
    shutil.copy(work / APP / "icon.png", folder / f"{APP}.png")
    path = dist / f"{DOWNLOAD}.tar.xz"
    with tarfile.open(path, "w:xz", preset=1) as archive:  # the default saves a tenth, in four times as long
        archive.add(folder, APP, filter=_for_anyone)
    return [path]


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Nothing of the builder's account or umask."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def windows(folder: Path, work: Path, dist: Path) -> list[Path]:
    shutil.move(folder / "_internal" / NOTICES, folder)
    for name in (APP, COMMAND):
        _sign_for_windows(program(folder, name))
    made = [Path(shutil.make_archive(str(dist / f"{DOWNLOAD}-portable"), "zip", folder.parent, folder.name))]
    installer = dist / f"{DOWNLOAD}-setup.exe"
    kilobytes = sum(path.stat().st_size for path in folder.rglob("*")) // 1024
    facts = {"NAME": NAME, "VERSION": VERSION, "COPYRIGHT": COPYRIGHT, "FILE": installer.name, "KILOBYTES": kilobytes}
    lines = (f'!define {name} "{value}"\n' for name, value in facts.items())
    (work / "facts.nsh").write_text("".join(lines), encoding="utf-8-sig")
    if makensis := find_makensis():
        subprocess.run([makensis, "-V2", f"-DWORK={work}", f"-DDIST={dist}", HERE / "installer.nsi"], check=True)
        _sign_for_windows(installer)
        made.append(installer)
    return made


def find_makensis() -> str | None:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")  # its installer does not add it to the PATH
    return shutil.which("makensis") or shutil.which("makensis", path=usual)


def _sign_for_windows(path: Path) -> None:
    if command := os.environ.get("ARTMAP_WINDOWS_SIGN"):
        subprocess.run(f'{command} "{path}"', shell=True, check=True)


def macos(app: Path, work: Path, dist: Path) -> list[Path]:
    disk, path = work / "disk", dist / f"{DOWNLOAD}.dmg"
    shutil.rmtree(disk, ignore_errors=True)
    subprocess.run(["ditto", app, disk / app.name], check=True)  # it keeps links and signatures whole
    shutil.copy(work / APP / NOTICES, disk)
    (disk / "Applications").symlink_to("/Applications")
    options = ["-volname", NAME, "-fs", "HFS+", "-format", "ULMO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", disk, path], check=True)
    if identity := os.environ.get("ARTMAP_MACOS_IDENTITY"):
        subprocess.run(["codesign", "--sign", identity, "--timestamp", path], check=True)
    return [path]


def unpack(download: Path, place: Path) -> Path:
    """Do what a user does with a portable download, and give the bundle's new folder."""
    if download.suffix != ".dmg":
        shutil.unpack_archive(download, place)
        return place / APP
    disk, app = place / "disk", f"{NAME}.app"
    subprocess.run(["hdiutil", "attach", "-nobrowse", "-readonly", "-mountpoint", disk, download], check=True)
    try:
        subprocess.run(["ditto", disk / app, place / app], check=True)
    finally:
        subprocess.run(["hdiutil", "detach", "-force", disk], check=True)
    return place / app
