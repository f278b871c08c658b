"""The names that a record has in files. They are declared, so that renaming a class or a field loses no stored data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type)
Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass(frozen=True)
class Stored:
    record: str
    keys: Mapping[str, str]  # by field
    upgrade: Upgrade  # from what any earlier release stored to what is stored now


STORED: dict[type, Stored] = {}


def stored(record: str, keys: str, *, upgrade: Upgrade = dict, **renamed: str) -> Callable[[Kind], Kind]:
    """Declare a dataclass's names: `keys` are stored as they are called, and `field="key"` is one that is not."""

    def declare(kind: Any) -> Any:
        declared = {key: key for key in keys.split()} | renamed
        if differing := {item.name for item in fields(kind) if item.init} ^ declared.keys():
            raise TypeError(f"{kind.__name__} and its stored names differ in {sorted(differing)}")
        STORED[kind] = Stored(record, declared, upgrade)
        return kind

    return declare


def to_stored(record: Any) -> dict[str, Any]:
    """A record's values by their stored names."""
    return {key: getattr(record, name) for name, key in STORED[type(record)].keys.items()}


def from_stored(kind: type, data: dict[str, Any]) -> dict[str, Any]:
    """Stored values by their fields' names. Unknown keys are ignored, and missing ones left to their defaults."""
    data = STORED[kind].upgrade(data)
    return {name: data[key] for name, key in STORED[kind].keys.items() if key in data}
