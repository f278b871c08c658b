"""Each system's icon file, drawn from resources/icon.svg."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from product import ROOT, SYSTEM

SOURCE = ROOT / "resources" / "icon.svg"
_WINDOWS_SIZES = (256, 64, 48, 40, 32, 24, 20, 16)
_MACOS_MARGIN = 100 / 1024  # or it would look larger than its neighbours in the Dock


def write_icon(folder: Path, system: str = SYSTEM) -> Path:
    path = folder / {"windows": "icon.ico", "macos": "icon.icns", "linux": "icon.png"}[system]
    if system == "windows":
        largest, *others = map(_draw, _WINDOWS_SIZES)
        largest.save(path, sizes=[(size, size) for size in _WINDOWS_SIZES], append_images=others)
    else:
        (_draw(1024, _MACOS_MARGIN) if system == "macos" else _draw(256)).save(path)
    return path


def _draw(size: int, margin: float = 0) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    edge = size * margin
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter, QRectF(edge, edge, size - 2 * edge, size - 2 * edge))
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))
