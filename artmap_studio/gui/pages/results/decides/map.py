"""The decision map: the predicted class at every point of a plane."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox

from artmap_studio.base.job import Job
from artmap_studio.data.words import listed
from artmap_studio.explain.decision_map import (
    DecisionMap,
    deciding_pair,
    feature_map,
    held_values,
    project,
    projected_map,
    typical_row,
)
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import Subject, View
from artmap_studio.gui.text import brief_class_name, one_line, tip
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.plots.category_map import CategoryMap
from artmap_studio.gui.widgets.plots.map_plot import MOST_POINTS, thinned

_PROJECTION, _TYPICAL = -2, -1  # the other slices are at a class's typical row, and go by its index
_TRIED_SLICES = 5
_DOTS = "Dots are training rows in their actual class. Their other columns differ, so some lie on another colour."
_SHAPES = "Draw each category's own shape. A shape lies where it best parts the classes, not always around its rows."


@dataclass(frozen=True, eq=False)
class _Drawing:
    picture: np.ndarray
    area: QRectF
    held: list[str]  # the other columns' values
    points: tuple[np.ndarray, np.ndarray] | None = None  # in the projection, with their classes
    share: float = 0.0


class MapView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.map, self.slice, self.outlines = CategoryMap(), QComboBox(), QCheckBox("Shapes")
        self.note = Label("", "muted", scale=0.9, wrap=True)
        self.slice.setAccessibleName("How the other columns are held")
        self.slice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.slice.addItem("As in a typical row", _TYPICAL)
        self.slice.addItem("All at once, as a projection", _PROJECTION)
        for label, name in enumerate(subject.dataset.classes):
            self.slice.addItem(f"As in a typical row with {brief_class_name(subject.dataset.target, name)}", label)
        self.outlines.setToolTip(tip(_SHAPES))
        classifier = subject.run.classifier
        self.map.controls.addWidget(Label("Other columns", "muted"))
        self.map.controls.addWidget(self.slice, 1)
        self.map.controls.addWidget(self.outlines)
        self.outlines.setVisible(len(classifier.networks) == 1 and not classifier.checklist)
        self.map.body.addWidget(self.note)
        self.map.set_dataset(subject.dataset)
        self.fill(self.map)
        self.map.plane_changed.connect(self._load)
        self.slice.currentIndexChanged.connect(self._load)
        self.outlines.toggled.connect(self._load)
        self.compute(_opening, self._open)

    def _open(self, opening: tuple[tuple[int, int] | None, int]) -> None:
        plane, at = opening
        _turn_to(self.map, plane)
        with QSignalBlocker(self.slice):
            self.slice.setCurrentIndex(self.slice.findData(at))
        self._load()

    def _load(self) -> None:
        at, plane, network = self.slice.currentData(), self.map.plane, self.subject.run.classifier.network
        for control in (*self.map.pickers, self.outlines):
            control.setEnabled(at != _PROJECTION)
        self.map.set_network(network if self.outlines.isChecked() and at != _PROJECTION else None)
        self.map.redraw()
        self.map.set_title("Predicted class")
        self.compute(lambda subject, job: _draw_slice(subject, at, plane, job), self._show)

    def _show(self, drawing: _Drawing) -> None:
        self.map.set_background(drawing.picture, drawing.area)
        self.note.setToolTip(tip("\n".join(drawing.held[:60])))
        if drawing.points:
            self.map.set_plane("First principal component", "Second principal component", drawing.area)
            self.map.set_points(*drawing.points)
            self.map.set_title("Predicted class, in the plane where the rows differ most")
            share = f"This plane holds {drawing.share:.0%} of the rows' variance"
            self.note.setText(f"{share}; every other direction is held at its mean. {_DOTS}")
        elif drawing.held:
            self.map.set_title(f"Predicted class, with the other columns a{self.slice.currentText()[1:]}")
            self.note.setText(f"Held fixed: {listed([one_line(each, 44) for each in drawing.held], 6)}. {_DOTS}")
        else:
            self.note.setText("There are no other columns. Dots are training rows in their actual class.")


def _opening(subject: Subject, job: Job) -> tuple[tuple[int, int] | None, int]:
    """The plane, and a slice of it that is not all one colour."""
    classifier = subject.run.classifier
    plane = deciding_pair(classifier, subject.dataset.train.x, job)
    if plane:
        for at in (_TYPICAL, *range(min(len(classifier.classes), _TRIED_SLICES))):
            found = feature_map(classifier, *plane, _held(subject, at), job, side=16)
            if np.ptp(found.labels):
                return plane, at
    return plane, _TYPICAL


def _held(subject: Subject, at: int) -> np.ndarray:
    train = subject.dataset.train
    return typical_row(
        subject.run.classifier.encoder, train.x, None if at == _TYPICAL else np.flatnonzero(train.y == at)
    )


def _turn_to(category_map: CategoryMap, plane: tuple[int, int] | None) -> None:
    if plane:
        for picker, feature in zip(category_map.pickers, plane, strict=True):
            with QSignalBlocker(picker):
                picker.setCurrentIndex(feature)
        category_map.redraw()


def _draw_slice(subject: Subject, at: int, plane: tuple[int, int], job: Job) -> _Drawing:
    classifier, train = subject.run.classifier, subject.dataset.train
    job.report("Drawing the map")
    if at == _PROJECTION:
        kept, projection = thinned(train.y, MOST_POINTS), project(classifier, train.x)
        found = projected_map(classifier, projection, train.x[kept], job)
        return _Drawing(*_paint(subject, found), [], (projection.place(train.x[kept]), train.y[kept]), projection.share)
    held = _held(subject, at)
    found = feature_map(classifier, *plane, held, job)
    return _Drawing(*_paint(subject, found), held_values(classifier.encoder, held, *plane))


def _paint(subject: Subject, found: DecisionMap) -> tuple[np.ndarray, QRectF]:
    """See-through, so that it suits light and dark, and stronger along the borders between classes."""
    classifier, (left, right, bottom, top) = subject.run.classifier, found.bounds
    colours = np.array([theme.class_colour(label, 0.2).getRgb() for label in range(len(classifier.classes))], np.uint8)
    labels = found.labels
    picture = colours[labels]
    picture[1:, :, 3][labels[1:] != labels[:-1]] = picture[:, 1:, 3][labels[:, 1:] != labels[:, :-1]] = 110
    return picture, QRectF(left, bottom, right - left, top - bottom)
