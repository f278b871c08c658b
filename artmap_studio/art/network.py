"""A network: labelled categories of one family."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from artmap_studio.art.families.catalogue import FAMILY_TITLES, family_named
from artmap_studio.art.families.contract import Family, Parts
from artmap_studio.base.pacing import paced
from artmap_studio.base.stored import stored

_NUMPY = SimpleNamespace(
    minimum=np.minimum, maximum=np.maximum, sqrt=np.sqrt, log=np.log, total=lambda x: x.sum(axis=-1, keepdims=True)
)


def weight_count(family: Family, features: int) -> int:
    return len(family.VECTORS) * features + len(family.SCALARS)


def split_parts(family: Family, weights: np.ndarray, features: int) -> Parts:
    """Views of the weights by name."""
    parts, start = {}, 0
    for name in family.VECTORS + family.SCALARS:
        end = start + (features if name in family.VECTORS else 1)
        parts[name], start = weights[:, start:end], end
    return parts


def join_parts(family: Family, parts: Parts) -> np.ndarray:
    return np.concatenate([parts[name] for name in family.VECTORS + family.SCALARS], axis=1, dtype=np.float32)


@stored("Network", "family_name weights labels constants relevance")
@dataclass(frozen=True, eq=False)
class Network:
    """The family's equations see each encoded feature multiplied by its relevance, and the weights are in those units.

    The methods here take and give plain encoded units. To score many rows, use scoring.py.
    """

    family_name: str
    weights: np.ndarray  # float32 (categories, weights each)
    labels: np.ndarray  # int32 (categories,)
    constants: np.ndarray  # float32, in the order of the family's CONSTANTS
    relevance: np.ndarray  # float32 (features,) in (0, 1]; all 1 unless the network was refined

    @property
    def family(self) -> Family:
        return family_named(self.family_name)

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def features(self) -> int:
        return len(self.relevance)

    @property
    def parts(self) -> Parts:
        return split_parts(self.family, self.weights, self.features)

    @property
    def named_constants(self) -> dict[str, float]:
        return dict(zip(self.family.CONSTANTS, self.constants.tolist(), strict=True))

    def subset(self, categories: np.ndarray | slice) -> Self:
        """The network of only these categories, given as indices, a mask or a slice."""
        weights, labels = self.weights[categories], self.labels[categories]
        return type(self)(self.family_name, weights, labels, self.constants, self.relevance)

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Every category's score for a few rows, in float64: (rows, categories)."""
        parts = split_parts(self.family, self.weights.astype(float), self.features)
        rows = (x * self.relevance).astype(float)[:, None, :]
        return self.family.score(_NUMPY, rows, parts, self.named_constants, self.features)[..., 0]

    def costs(self, row: np.ndarray) -> np.ndarray:
        """How much each feature of one row takes from each category's score: (categories, features)."""
        return self.family.costs(row * self.relevance, self.parts, self.named_constants)

    def extent(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each category starts, is centred and ends along each feature. Round shapes may pass 0 and 1."""
        low, centre, high = self.family.extent(self.parts)
        return low / self.relevance, centre / self.relevance, high / self.relevance

    def outlines(self, across: int, up: int) -> np.ndarray:
        """Closed polygons in the plane of two features: (categories, points, 2)."""
        return self.family.outline(self.parts, across, up) / self.relevance[[across, up]]

    def to_json(self) -> dict[str, Any]:
        """Plain data that `from_json` reads back exactly. A category's `class` is an index into the model's classes."""
        scalars = self.family.SCALARS
        columns = {name: _decimals(part[:, 0] if name in scalars else part) for name, part in self.parts.items()}
        return {
            "family": self.family_name,
            "constants": dict(zip(self.family.CONSTANTS, _decimals(self.constants), strict=True)),
            "relevance": _decimals(self.relevance),
            "categories": [
                {"class": label, **{name: column[index] for name, column in columns.items()}}
                for index, label in enumerate(self.labels.tolist())
            ],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], features: int, classes: int) -> Self:
        """Raises ValueError, TypeError or KeyError for anything that the kernels could not safely score."""
        if data["family"] not in FAMILY_TITLES:
            raise ValueError(f"the family {data['family']!r} is unknown")
        family, categories = family_named(data["family"]), data["categories"]
        labels = [category["class"] for category in categories]
        if not labels or not all(type(label) is int and 0 <= label < classes for label in labels):
            raise ValueError("it needs at least one category, each of one of its classes")
        parts = {}
        for name in family.VECTORS + family.SCALARS:
            shape = (len(labels), features) if name in family.VECTORS else (len(labels),)
            parts[name] = _floats([category[name] for category in categories], shape, name).reshape(len(labels), -1)
        constants = _floats(
            [data["constants"][name] for name in family.CONSTANTS], (len(family.CONSTANTS),), "constants"
        )
        relevance = _floats(data["relevance"], (features,), "relevance")
        network = cls(data["family"], join_parts(family, parts), np.array(labels, np.int32), constants, relevance)
        network.check()
        return network

    def check(self) -> None:
        """For a network from a file: raise ValueError unless the kernels can safely score it."""
        if self.family_name not in FAMILY_TITLES:
            raise ValueError(f"the family {self.family_name!r} is unknown")
        family, numbers = self.family, (self.weights, self.constants, self.relevance)
        size, features = self.labels.size, self.relevance.size
        shapes = [(size,), (size, weight_count(family, features)), (len(family.CONSTANTS),), (features,)]
        valid = size and features and [array.shape for array in (self.labels, *numbers)] == shapes
        valid = valid and self.labels.dtype == np.int32 and self.labels.min() >= 0
        valid = valid and all(array.dtype == np.float32 and np.abs(array).max(initial=0) < 1e30 for array in numbers)
        valid = valid and self.relevance.min() > 0 and self.relevance.max() <= 1
        valid = valid and all(np.abs(self.parts[name]).max() <= 1e6 for name in family.VECTORS)
        if not (valid and family.is_valid(self.parts, self.named_constants)):
            raise ValueError(f"its numbers do not describe a valid {family.SHAPE}")


def _decimals(values: np.ndarray) -> list[Any]:
    """The shortest decimals that give these float32 values back. Other threads get a turn between the pieces."""
    pieces = np.array_split(values, min(values.size // 300, len(values)) or 1)
    return [item for piece in paced(pieces) for item in piece.astype(str).astype(float).tolist()]


def _floats(values: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
    array = np.array(values)
    if array.shape != shape or array.dtype.kind not in "if" or not (np.abs(array) < 1e30).all():
        raise ValueError(f"'{name}' does not hold the numbers that it should")
    return array.astype(np.float32)
