"""Which shared libraries a Linux bundle carries, and which it takes from the desktop."""

import re
import subprocess
from pathlib import Path

from contents import Entry

# Every desktop has these, and they must be its own: they load its drivers, fonts, themes and settings.
# The xcb helpers (cursor, icccm, image, keysyms, render-util, util, xkb) are often missing, so they are carried.
_DESKTOP = re.compile(
    r"""(
      ld-linux.* | lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|z|zstd|lzma|ffi|uuid|expat)
    | lib(GL|EGL|GLX|OpenGL|drm|gbm|fontconfig|freetype|dbus-1|X11|X11-xcb|wayland-(client|cursor|egl))
    | libxcb(-(glx|randr|render|shm|sync|xfixes))?
    | lib(glib|gobject|gio|gthread|gdk_pixbuf)-2\.0
    | lib(gtk-3|gdk-3|atk-1\.0|pango(cairo)?-1\.0|cairo(-gobject)?|harfbuzz)  # only the optional GTK theme uses these
    )\.so""",
    re.VERBOSE,
)


def carried(binaries: list[Entry]) -> list[Entry]:
    """PyInstaller also collects the desktop's libraries, and all that those need in turn."""
    offered = {entry[0]: entry for entry in binaries if entry[2] == "BINARY" and "/" not in entry[0]}
    kept = [entry for entry in binaries if entry[0] not in offered]
    kept += [offered.pop(name) for name in list(offered) if name.startswith("libpython")]
    for _, source, _ in kept:  # it grows as it is walked
        kept += [offered.pop(name) for name in _needs(Path(source)) if name in offered]
    return kept


def lacking(folder: Path) -> list[str]:
    """The libraries that a finished bundle needs, and that neither it nor every desktop has."""
    files = [path for path in folder.rglob("*.so*") if path.is_file()]
    return sorted({name for path in files for name in _needs(path)} - {path.name for path in files})


def _needs(path: Path) -> list[str]:
    headers = subprocess.run(["objdump", "-p", path], capture_output=True, text=True, check=False).stdout
    return [name for name in re.findall(r"NEEDED\s+(\S+)", headers) if not _DESKTOP.match(name)]
