"""A network's categories over the rows, for any two features."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout

from artmap_studio.checklist.lists import AnyNetwork, Checklist
from artmap_studio.data.dataset import Dataset
from artmap_studio.data.encoding.encoder import Feature
from artmap_studio.gui.text import brief_class_name, one_line
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.plots.map_plot import MOST_OUTLINES, MOST_POINTS, MapPlot, thinned

_TELLING_CELLS = 300_000
_MOST_SHAKE = 0.04  # as far as the decision map reaches past the rows


class CategoryMap(MapPlot):
    """A MapPlot of training rows, with two lists to pick the features from. More controls can join `controls`."""

    plane_changed = Signal()

    SUBJECT = "Categories over the training rows"

    def __init__(self, title: str = SUBJECT) -> None:
        super().__init__(title)
        self.subject = title  # the title from the next network on
        self.set_hint("Outlines are the categories' own shapes. A row need not lie inside the one that wins it.")
        self._dataset: Dataset | None = None
        self.network: AnyNetwork | None = None
        self._features: tuple[Feature, ...] = ()
        self._x, self._y = np.zeros((0, 0)), np.zeros(0, int)
        self.pickers = (QComboBox(), QComboBox())
        self.controls = QHBoxLayout()
        self.controls.setContentsMargins(4, 0, 4, 2)
        for name, picker in zip(("Across", "Up"), self.pickers, strict=True):
            picker.setAccessibleName(name)
            picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            picker.currentIndexChanged.connect(self._on_pick)
            self.controls.addWidget(Label(name, "muted"))
            self.controls.addWidget(picker, 1)
        self.body.addLayout(self.controls)

    @property
    def plane(self) -> tuple[int, int]:
        """The places of the features that run across and up."""
        return self.pickers[0].currentIndex(), self.pickers[1].currentIndex()

    def set_dataset(self, dataset: Dataset | None) -> None:
        """Also clears the network. The plane stays if the features are the same, or else is the most telling one."""
        if dataset is self._dataset:
            return
        names, self._dataset, self.network = [each.name for each in self._features], dataset, None
        self.set_classes([brief_class_name(dataset.target, label) for label in dataset.classes] if dataset else ())
        for picker in self.pickers:
            picker.setEnabled(dataset is not None)
        if dataset:
            kept = thinned(dataset.train.y, MOST_POINTS)
            self._x, self._y, self._features = dataset.train.x[kept], dataset.train.y[kept], dataset.encoder.features
            if names != [each.name for each in self._features]:
                titles = [one_line(each.name) for each in self._features]
                for picker, place in zip(self.pickers, telling_pair(self._x, self._y, self._features), strict=True):
                    with QSignalBlocker(picker):
                        picker.clear()
                        picker.addItems(titles)
                        picker.setCurrentIndex(place)
        self.redraw()

    def set_network(self, network: AnyNetwork | None) -> None:
        """One that was trained on the dataset."""
        if network is not self.network:
            self.network = network
            self._draw_network()

    def redraw(self) -> None:
        self.set_background(None)
        self._draw_network()
        if self._dataset is None:
            self.set_plane("", "")
            self.set_points(np.zeros((0, 2)), np.zeros(0, int))
            return
        features = [self._features[place] for place in self.plane]
        points = self._x[:, self.plane]
        shake = np.array([_shake(each, column) for each, column in zip(features, points.T, strict=True)]).T
        self.set_plane(features[0], features[1])
        self.set_points(points + shake * np.random.default_rng(0).uniform(-1, 1, points.shape), self._y)

    def _draw_network(self) -> None:
        network = self.network if self._dataset else None
        if isinstance(network, Checklist):
            self.set_outlines(*_threshold_lines(network, [self._features[place] for place in self.plane]))
            self.set_title("Thresholds over the training rows")
            return
        if network:
            self.set_outlines(network.outlines(*self.plane), network.labels)
        else:
            self.set_outlines(np.zeros((0, 5, 2)), np.zeros(0, int))
        self.set_title(self.subject + (" (a sample of them)" if network and network.size > MOST_OUTLINES else ""))

    def _on_pick(self) -> None:
        self.redraw()
        self.plane_changed.emit()


def _threshold_lines(checklist: Checklist, features: list[Feature]) -> tuple[np.ndarray, np.ndarray]:
    """A flat outline across the plane for each threshold in its two columns, and the class of its list."""
    lines, labels = [], []
    for each in checklist.lists:
        for axis, feature in enumerate(features):
            own = [one for one in each.conditions if one.column == feature.column and feature.kind == "number"]
            for threshold in {end for one in own for end in one.thresholds}:
                level = feature.from_units(threshold + 0.5 * feature.whole)  # between two whole numbers' rows
                lines.append(np.array([(level, -1), (level, 2), (level, -1)])[:, :: 1 - 2 * axis])
                labels.append(each.label)
    return np.array(lines).reshape(-1, 3, 2), np.array(labels, int)


def _shake(feature: Feature, values: np.ndarray) -> np.ndarray:
    """How far to scatter each row of a column of whole numbers or of yes and no, lest they hide one another.

    It goes by the gap to the next value, which on a bent scale is wide where rows are many.
    """
    if feature.kind != "number":
        return np.full(len(values), _MOST_SHAKE)
    if not feature.whole:
        return np.zeros(len(values))
    units = np.round(feature.to_units(values))
    gaps = np.abs([feature.from_units(units + step) - feature.from_units(units) for step in (-1, 1)])
    return np.minimum(0.25 * np.where(gaps > 0, gaps, 1).min(axis=0), _MOST_SHAKE)  # the ends have one neighbour


def telling_pair(x: np.ndarray, y: np.ndarray, features: tuple[Feature, ...]) -> tuple[int, int]:
    """The feature that best parts the classes, and the one that adds most to it. Numbers come before yes-or-no."""
    step = x.size // _TELLING_CELLS + 1  # this runs on the window's thread
    order = np.argsort(y[::step], kind="stable") * step
    x, (_, starts, counts) = x[order], np.unique(y[order], return_index=True, return_counts=True)
    handicap = np.array([0 if each.kind == "number" else 1 for each in features])

    def merit(centred: np.ndarray) -> np.ndarray:
        # No matrix products: their threads would queue behind a search's.
        between = (np.add.reduceat(centred, starts) ** 2 / counts[:, None]).sum(axis=0)
        return between / (np.einsum("rf,rf->f", centred, centred) + 1e-6) - handicap

    centred = x - x.mean(axis=0)
    first = int(merit(centred).argmax())
    lead = centred[:, first]
    merits = merit(centred - np.outer(lead, np.einsum("r,rf->f", lead, centred) / ((lead**2).sum() + 1e-9)))
    merits[first] = -np.inf
    second = int(merits.argmax())
    return min(first, second), max(first, second)
