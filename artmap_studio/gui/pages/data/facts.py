"""A column's role, type and histogram, worded and drawn the same way in the list and in the table's header."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPalette

from artmap_studio.data.notation import codes_text
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.gui import theme
from artmap_studio.gui.pages.data.profiles import Profile, shown_kind

ROLES = {"input": "Input", "target": "Target", "group": "Group", "ignored": "Set aside"}
KINDS = {"number": "Number", "category": "Text"}
_MOST_BARS = 30


@dataclass(frozen=True, eq=False)
class Facts:
    """The plan and the schema are known at once. The rest follows from a worker."""

    plan: Plan
    schema: Schema
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    class_counts: Sequence[int] = ()

    def profile(self, name: str) -> Profile | None:
        found = self.profiles.get(name)
        return found if found and found.kind == shown_kind(self.schema, name) else None

    def kind(self, name: str) -> str:
        return "Class" if name == self.schema.target else KINDS[shown_kind(self.schema, name)]

    def note(self, name: str) -> str:
        """Why the column is set aside, or what is odd about its cells."""
        choice, profile = self.schema.column(name), self.profile(name)
        if self.schema.role(name) == "ignored":
            return choice.reason
        notes = ["letter case merged"] * choice.merge_case
        if profile and (strays := len(profile.stray_rows)):
            notes.append("1 is not a number" if strays == 1 else f"{strays:,} are not numbers")
        if profile and profile.missing:
            notes.append(f"{profile.missing:,} {'missing' if profile.kind == 'number' else 'empty'}")
        if profile and profile.missing_codes:
            notes.append(f"{codes_text(profile.missing_codes, ' or ')} means missing")
        return ", ".join(notes)

    def description(self, name: str) -> str:
        profile = self.profile(name)
        lines = [
            name,
            f"{ROLES[self.schema.role(name)]}, {self.kind(name).lower()}",
            profile.summary if profile else "",
        ]
        return "\n".join(filter(None, [*lines, self.note(name)]))

    def draw_bars(self, painter: QPainter, box: QRect, name: str, palette: QPalette, selected: bool = False) -> None:
        """Numbers get a histogram, and text values a bar each, the commonest first."""
        colour = QColor((palette.highlightedText() if selected else palette.text()).color())
        colour.setAlpha(50 if self.schema.role(name) == "ignored" else 200 if selected else 120)
        profile = self.profile(name)
        bars = [(count, colour) for count in profile.bars] if profile else []
        if name == self.schema.target and 0 < len(self.class_counts) <= _MOST_BARS:
            bars = [(count, theme.class_colour(place)) for place, count in enumerate(self.class_counts)]
        if not bars:
            return
        step, tallest = min(box.width() / len(bars), 18), max(count for count, _ in bars)
        gap = 0 if profile and profile.kind == "number" and step < 8 else min(2, step / 3)
        for place, (count, fill) in enumerate(bars):
            height = max(1.0, box.height() * count / tallest) if count else 0
            painter.fillRect(QRectF(box.left() + place * step, box.bottom() + 1 - height, step - gap, height), fill)
