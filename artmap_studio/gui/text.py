"""Keeping people's text as text. Qt reads labels and tooltips as HTML, and "&" in a button as a shortcut."""

import html
import re

from artmap_studio.data.words import class_name

_BRIEF = 16  # letters of a target's name


def tip(text: str) -> str:
    """For a tooltip, which then also wraps."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def one_line(text: str, most: int = 60) -> str:
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def brief_class_name(target: str, label: str) -> str:
    """Where room is short, a long target such as a survey's question must not push the label out of sight."""
    if len(target) <= _BRIEF:
        return class_name(target, label)
    return one_line(label) if len(label) > len("yes") else class_name(one_line(target, _BRIEF - 4), label)


def without_flags(message: object) -> str:
    """A UserError names the command line's flag in brackets, which means nothing in the window."""
    return re.sub(r" \(--[a-z][a-z-]*\)", "", str(message))


def button_text(text: str) -> str:
    """For a button, check box, tab or menu entry."""
    return one_line(text).replace("&", "&&")


def percent(share: float) -> str:
    """Only a perfect score reads 100%, though a sum in float32 may leave that just short of 1."""
    return f"{min(share, 0.999) if share < 1 - 4e-7 else share:.1%}"


def chance(share: float) -> str:
    """No row is certain, whatever the rounding says."""
    return "< 0.1%" if share < 0.001 else percent(min(share, 0.999))


def percent_tick(share: float) -> str:
    """For an axis of accuracies, which may reach a little past 100%."""
    return f"{100 * share:.6g}%" if share < 1.0001 else ""


def categories(count: int) -> str:
    return f"{count:,} {'category' if count == 1 else 'categories'}"


def short_number(number: float) -> str:
    return f"{number:.0f}" if 1e3 <= abs(number) < 1e10 else f"{number:.4g}"
