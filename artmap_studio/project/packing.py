"""Records to plain data and back, led by their stored names and type annotations.

Each record is one line of JSON, and others refer to it by its number. What is equal is stored once. When reading,
unknown fields are ignored and missing ones take their defaults. The file never says which class to build.
"""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from artmap_studio.base.errors import require
from artmap_studio.base.job import Job
from artmap_studio.base.settings import Declared
from artmap_studio.base.stored import STORED, from_stored, to_stored
from artmap_studio.data.dataset import Sources
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.table import Table
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.keeping import SavedExperiment
from artmap_studio.experiments.report import Report
from artmap_studio.model.run import Run
from artmap_studio.project.checks import check

_OWN_JSON = (Encoder, Report)  # they have a checked `from_json`
_OWN_NAMES: dict[type, str] = {
    SplitSettings: "SplitSettings",
    Encoder: "Encoder",
    Report: "Report",
    Settings: "Settings",
}  # a setting is stored by its flag
_FORMER_NAMES: dict[type, str] = {Schema: "Plan"}  # in version 1
_ARRAY_TYPES = ("<f4", "<f8", "<i4", "<i8", "|b1")
_NOT_FINITE = ("nan", "inf", "-inf")


class Packer:
    def __init__(self, job: Job) -> None:
        self.arrays: list[Any] = []  # buffers, to be written end to end
        self.tables: list[Table] = []
        self._job = job
        self._lines: dict[bytes, int] = {}
        self._starts: dict[bytes, int] = {}  # by an array's digest
        self._end = 0
        self._packed: dict[int, tuple[Any, Any]] = {}  # by id; holding the object keeps its id from being used again

    @property
    def lines(self) -> list[bytes]:
        return list(self._lines)

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, tuple | list):
            return [self.pack(item) for item in value]
        if isinstance(value, Mapping):
            return {key: self.pack(item) for key, item in value.items()}
        if id(value) not in self._packed:
            self._job.check()
            check(value)  # what could not be read back must not replace an earlier file
            self._packed[id(value)] = value, self._shared(value)
        return self._packed[id(value)][1]

    def _shared(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, Table):
            self.tables.append(value)
            return len(self.tables) - 1
        if isinstance(value, _OWN_JSON):
            data = value.to_json()
        elif isinstance(value, Declared):
            data = asdict(value)
        else:
            data = self.pack(to_stored(value))
        line = json.dumps({"record": _record_name(type(value)), **data}, separators=(",", ":"), allow_nan=False)
        return self._lines.setdefault(line.encode() + b"\n", len(self._lines))

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
        assert flat.dtype.str in _ARRAY_TYPES, f"an array of {array.dtype} could not be read back"
        content = flat.view(np.uint8).data
        digest = hashlib.sha256(content).digest()
        if digest not in self._starts:
            padding = bytes(-flat.nbytes % 8)  # so that every array is aligned
            self._starts[digest] = self._end
            self.arrays += [content, padding]
            self._end += flat.nbytes + len(padding)
        return {"type": flat.dtype.str, "shape": list(array.shape), "start": self._starts[digest]}


class Unpacker:
    """Raises ValueError, TypeError, LookupError or OverflowError for data that is not what it should be."""

    def __init__(self, lines: Sequence[bytes], arrays: bytes, table: Callable[[int], bytes], job: Job) -> None:
        self._lines, self._arrays, self._table, self._job = lines, arrays, table, job
        self._made: dict[tuple[type, int], Any] = {}

    def unpack(self, kind: Any, data: Any) -> Any:
        if kind is float:
            return float(data if data in _NOT_FINITE else _of(data, float, int))
        if kind in (int, bool):
            require(abs(_of(data, kind)) < 2**63, "a number is too large")
            return data
        if kind is str:
            return _of(data, str).encode(errors="replace").decode()  # JSON can hold half a letter
        if kind is np.ndarray:
            return self._array(**data)
        if is_dataclass(kind) and isinstance(data, dict):  # in place, as an upgrade or an earlier version writes one
            return self._built(kind, data)
        if is_dataclass(kind):
            return self._shared(kind, _of(data, int))
        origin, inner = get_origin(kind), get_args(kind)
        if origin in (UnionType, Union):
            return None if data is None and NoneType in inner else self.unpack(self._which(inner, data), data)
        if origin is Literal:
            return inner[inner.index(data)]
        if origin is tuple:
            kinds = inner[:1] * len(_of(data, list)) if inner[-1] is ... else inner
            return tuple(self.unpack(*pair) for pair in zip(kinds, _of(data, list), strict=True))
        assert origin in (Mapping, dict), f"a project cannot hold {kind}"
        return {key: self.unpack(inner[1], item) for key, item in _of(data, dict).items()}

    def _which(self, kinds: Sequence[Any], data: Any) -> Any:
        """Of the kinds that a field may hold, the one that its record names."""
        first, *others = (kind for kind in kinds if kind is not NoneType)
        name = _of(json.loads(self._lines[_of(data, int)]), dict)["record"] if others else None
        return next((kind for kind in others if _record_name(kind) == name), first)

    def _shared(self, kind: Any, number: int) -> Any:
        if (kind, number) not in self._made:
            self._job.check()
            made = Table.from_bytes(self._table(number)) if kind is Table else self._record(kind, number)
            check(made)
            self._made[kind, number] = made
        return self._made[kind, number]

    def _record(self, kind: Any, number: int) -> Any:
        require(0 <= number < len(self._lines), "a record is missing")
        data = _of(json.loads(self._lines[number]), dict)
        require(
            data.pop("record") in (_record_name(kind), _FORMER_NAMES.get(kind, "")), "a record is of the wrong kind"
        )
        if kind in _OWN_JSON:
            return kind.from_json(data)
        return self._built(kind, data)

    def _built(self, kind: Any, data: dict[str, Any]) -> Any:
        if issubclass(kind, Declared):
            return kind.from_values(data)
        return kind(**{name: self.unpack(_hints(kind)[name], item) for name, item in from_stored(kind, data).items()})

    def _array(self, type: str, shape: list[int], start: int) -> np.ndarray:
        require(type in _ARRAY_TYPES and all(_of(length, int) >= 0 for length in shape), "an array is not valid")
        count = math.prod(shape)
        require(0 <= _of(start, int) <= len(self._arrays) - count * np.dtype(type).itemsize, "an array is cut short")
        require(start % 8 == 0, "an array is out of place")
        return np.frombuffer(self._arrays, type, count, start).reshape(shape)  # read-only, so it is safe to share


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, localns={"Run": Run, "Sources": Sources, "SavedExperiment": SavedExperiment})


def _record_name(kind: type) -> str:
    return _OWN_NAMES.get(kind) or STORED[kind].record


def _of(data: Any, *kinds: type) -> Any:
    if type(data) not in kinds:
        raise TypeError(f"{type(data).__name__} is not {kinds[0].__name__}")
    return data
