"""What goes into a bundle, and what stays out."""

import re
import sys
from importlib import metadata
from pathlib import Path

from product import ROOT, TOOLS, UNUSED, normalised, pins

Entry = tuple[str, str, str]  # PyInstaller's: the path in the bundle, the source and the kind

# Imported from compiled code, where PyInstaller cannot see it.
HIDDEN_MODULES = ("numba._devicearray", "numba.mviewbuf", "narwhals.stable.v2", "pyreadstat.pyclasses")
# Imported by a library on a path that the app never takes. GNU readline would also bring in the GPL.
_UNUSED_MODULES = (
    "artmap_studio.estimators", "curses", "numba.cuda", "numba.testing", "numba.tests", "numba.np.ufunc.omppool",
    "numba.np.ufunc.tbbpool", "onnx.backend", "onnx.reference", "pydoc_data", "pyqtgraph.examples",
    "pyqtgraph.opengl", "PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools", "readline",
    "sqlite3", "tkinter",
)  # fmt: skip
_UNUSED_FILES = re.compile(
    r"""
      PySide6/.*translations/
    | PySide6/.*plugins/(egldeviceintegrations|generic|networkinformation|tls)/
    | PySide6/.*plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | PySide6/.*plugins/imageformats/(lib)?q(gif|icns|pdf|tga|tiff|wbmp|webp)
    | PySide6/.*(Qt6?(EglFS|Network|Pdf|Qml|Quick|VirtualKeyboard)|virtualkeyboard|opengl32sw)
    | sklearn/(.*/tests/|datasets/(descr|images)/|.*\.(pxd|pxi|pyx|tp|build|c|cpp|h)$)
    | api-ms-win- | ucrtbase  # parts of Windows since version 10
    | artmap_studio/docs/.*\.pyc?$
    """,
    re.VERBOSE | re.IGNORECASE,
)


def own_modules() -> list[str]:
    """All of them, as pages and families are imported by name."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / "artmap_studio").rglob("*.py"))
    names = (".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__")
    return sorted(name for name in names if not name.startswith(_UNUSED_MODULES))


def excluded_modules() -> list[str]:
    """Whatever else is installed stays out too, so that a developer's build is the same as a release."""
    wanted = pins().keys() - TOOLS - UNUSED | {"artmap-studio"}
    strangers = (
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier()
        and module not in sys.stdlib_module_names
        and wanted.isdisjoint(map(normalised, owners))
    )
    return [*_UNUSED_MODULES, *strangers]


def used(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _UNUSED_FILES.match(Path(entry[0]).as_posix())]


def without_loose_links(data: list[Entry], binaries: list[Entry]) -> list[Entry]:
    """PyInstaller links to libraries from the bundle's top folder, also to those that were then left out."""
    kept = {name for name, _, _ in (*data, *binaries)}
    return [(name, to, kind) for name, to, kind in data if kind != "SYMLINK" or "/" in name or to in kept]
