"""Colours and type, all derived from the platform's palette and font.

A widget that paints itself calls `colours()` as it paints. One that keeps a colour renews it on a PaletteChange event.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from artmap_studio.base import colours as shared
from artmap_studio.base.folders import shipped

WINDOW = QSize(1280, 720)  # at first
MARGIN = 16  # around a page
GAP = 10  # between its cards
PAGE_MARGINS = (MARGIN, GAP, MARGIN, 0)  # the status bar is the margin below
RADIUS = 8
_on_paper = ContextVar("on_paper", default=False)
APPEARANCES = {"system": "As the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Colours:
    dark: bool
    window: QColor
    surface: QColor  # of cards and plots
    text: QColor
    muted: QColor  # secondary text
    line: QColor  # borders and axes
    accent: QColor
    on_accent: QColor
    good: QColor
    warning: QColor
    error: QColor


def colours() -> Colours:
    """They are shared: copy one before changing it."""
    return _derived(None if _on_paper.get() else QApplication.palette().cacheKey())


@contextmanager
def on_paper() -> Iterator[None]:
    """Meanwhile `colours` are the light ones, whatever the window has."""
    before = _on_paper.set(True)
    try:
        yield
    finally:
        _on_paper.reset(before)


@lru_cache(2)
def _derived(palette_key: int | None) -> Colours:
    palette = _palette(dark=False) if palette_key is None else QApplication.palette()
    window, surface, text = (
        QColor(brush.color().rgb()) for brush in (palette.window(), palette.base(), palette.text())
    )
    dark = window.lightness() < text.lightness()
    signals = ("#6aaefc", "#0b1624", "#5fc99a", "#f0b24a", "#ff8a80") if dark else (
        "#1765c1", "#ffffff", "#12734a", "#8f5700", "#b3261e")  # fmt: skip
    return Colours(
        dark, window, surface, text, mix(surface, text, 0.64), mix(surface, text, 0.16), *map(QColor, signals)
    )


def class_colour(index: int, opacity: float = 1.0) -> QColor:
    """`index` is the class's place in `Dataset.classes`, which are in `words.natural_order`."""
    return QColor(_class_colour(index, opacity))


@cache
def _class_colour(index: int, opacity: float) -> QColor:
    return faded(QColor(shared.class_colour(index)), opacity)


def series_colours() -> tuple[QColor, QColor, QColor]:
    """For curves that are not classes."""
    return colours().accent, QColor("#1fa98c"), QColor("#e8923a")


def mix(first: QColor, second: QColor, share: float) -> QColor:
    """`first`, moved this share of the way to `second`."""
    pairs = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    red, green, blue = (round(a + (b - a) * share) for a, b in pairs)
    return QColor(red, green, blue)


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    """The platform's font, scaled."""
    result = QApplication.font()
    result.setPointSizeF(result.pointSizeF() * scale)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def app_icon() -> QIcon:
    return QIcon(str(shipped("resources") / "icon.svg"))


def set_appearance(name: str) -> None:
    """One of APPEARANCES. Where the platform has no such scheme, a palette of our own stands in."""
    scheme = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(name, Qt.ColorScheme.Unknown)
    hints = QApplication.styleHints()
    hints.setColorScheme(scheme)
    stand_in = scheme != Qt.ColorScheme.Unknown and hints.colorScheme() != scheme
    QApplication.setPalette(_palette(name == "dark") if stand_in else QPalette())
    if name == "dark" and QApplication.style().name() == "fusion":
        ticks = QApplication.palette()  # Fusion outlines a check box in a darker window colour, which would not show
        ticks.setColor(QPalette.ColorRole.Window, QColor("#a8adb5"))
        for kind in ("QCheckBox", "QRadioButton"):
            QApplication.setPalette(ticks, kind)  # type: ignore[arg-type]


def _palette(dark: bool) -> QPalette:
    names = ("#1e2024", "#282b30", "#35393f", "#e8eaed") if dark else ("#f1f2f4", "#ffffff", "#f4f5f6", "#1c1e21")
    window, surface, button, text = map(QColor, names)
    palette, role = QPalette(button, window), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), surface),
        ((role.AlternateBase,), mix(surface, text, 0.04)),
        ((role.PlaceholderText,), mix(surface, text, 0.55)),
        ((role.Highlight, role.Accent), QColor("#2b73c9")),
        ((role.HighlightedText,), QColor("white")),
        ((role.Link, role.LinkVisited), QColor("#6aaefc" if dark else "#1765c1")),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), text),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, mix(window, text, 0.42))
    return palette
