"""Settings declared once, as dataclass fields. Forms, flags, validation and the docs' tables read the declarations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from artmap_studio.base.errors import UserError


@dataclass(frozen=True)
class Setting:
    """One declaration. A default of None means "automatic" or "no limit", as the help says."""

    name: str
    kind: type  # bool, int, float or str
    default: Any
    label: str  # plain words for a form
    help: str  # for tooltips, --help and the docs; this is where a paper's term goes
    low: float | None = None
    high: float | None = None
    choices: Mapping[str, str] | None = None  # value -> label
    advanced: bool = False
    only: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # it matters only when these others are so

    @property
    def flag(self) -> str:
        """The command-line flag. A switch that is on by default is turned off by `--no-...`."""
        return ("--no-" if self.default is True else "--") + self.name.replace("_", "-")

    def applies(self, settings: object) -> bool:
        return all(getattr(settings, name) in values for name, values in self.only.items())

    def checked(self, value: Any) -> Any:
        """The value as a plain Python one, or a UserError that says what is allowed."""
        if value is None and self.default is None:
            return None
        if self.kind is bool:
            allowed, valid = "true or false", value in (True, False)
        elif self.choices:
            allowed, valid = "one of " + ", ".join(self.choices), isinstance(value, str) and value in self.choices
        elif self.kind is str:
            allowed, valid = "text", isinstance(value, str)
        else:
            assert self.low is not None and self.high is not None, f"{self.name} needs a range"
            allowed = f"a {'whole ' if self.kind is int else ''}number from {self.low:,} to {self.high:,}"
            is_number = isinstance(value, Integral if self.kind is int else Real) and not isinstance(value, bool)
            valid = is_number and self.low <= value <= self.high
        if not valid:
            raise UserError(f"{self.label} ({self.flag}) must be {allowed}, not {value!r}.")
        return self.kind(value)


def setting(default: Any, label: str, help: str, *, kind: type | None = None, **details: Any) -> Any:
    """Declare a field of a `Declared` dataclass. `details` are Setting's; a default of None needs a `kind`."""
    declaration = {"kind": kind or type(default), "default": default, "label": label, "help": help, **details}
    return field(default=default, metadata={"setting": declaration})


@dataclass(frozen=True)
class Declared:
    """Base of frozen dataclasses whose fields are all made by `setting`. An instance is always valid."""

    def __post_init__(self) -> None:
        for declared in self.declarations():
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    @classmethod
    def declarations(cls) -> tuple[Setting, ...]:
        return tuple(Setting(name=item.name, **item.metadata["setting"]) for item in fields(cls))

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Take the declared names out of parsed flags or saved data; the rest keep their defaults."""
        return cls(**{item.name: values[item.name] for item in fields(cls) if item.name in values})

    def as_flags(self) -> list[str]:
        """The command-line words that give these settings."""
        words = []
        for declared in self.declarations():
            value = getattr(self, declared.name)
            if value != declared.default and declared.applies(self):
                words += [declared.flag] if declared.kind is bool else [declared.flag, str(value)]
        return words
