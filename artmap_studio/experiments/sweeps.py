"""Several values for a setting, and the variants that they make. Nothing heavy is imported."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Setting
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.words import listed, quoted
from artmap_studio.evolution.settings import METHODS, Settings

Sweeps = Mapping[str, Sequence[Any]]  # by the setting's name
SHARES = ("validation_share", "test_share")
SWEEPABLE = {
    item.name: item
    for item in (*Settings.declarations(), *SplitSettings.declarations())
    if item.name not in ("family", "method", "split", "group")
}
_MOST_VARIANTS = 500
_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


@dataclass(frozen=True)
class Variant:
    """One row of a comparison, on each of its data sets."""

    settings: Settings
    values: tuple[tuple[str, Any], ...] = ()  # of those swept settings that matter to it

    @property
    def shares(self) -> tuple[tuple[str, Any], ...]:
        return tuple(pair for pair in self.values if pair[0] in SHARES)

    def text(self, name: str) -> str:
        values = dict(self.values)
        return value_text(values[name]) if name in values else "–"


def read_values(name: str, text: str) -> tuple[Any, ...]:
    """Such as "0, 0.5, 0.9". Semicolons part numbers that have decimal commas, and bars part free text."""
    if (setting := SWEEPABLE.get(name.strip().replace("-", "_"))) is None:
        raise UserError(f"There is no setting {quoted(name)} to vary. See artmap experiment --help.")
    mark = "|" if setting.kind is str and not setting.choices else ";" if ";" in text else ","
    if not (words := [word for each in text.split(mark) if (word := each.strip())]):
        raise UserError(f"{setting.label} ({setting.flag}) needs one or more values.")
    return tuple(dict.fromkeys(setting.checked(_value(setting, word)) for word in words))


def value_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "auto", True: "yes", False: "no"}[value]
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def variants(settings: Settings, families: Sequence[str], methods: Sequence[str], sweeps: Sweeps) -> list[Variant]:
    """Every combination. Where a swept setting does not matter, there is one variant for all its values."""
    if (count := len(families) * len(methods) * prod(map(len, sweeps.values()))) > _MOST_VARIANTS:
        raise UserError(f"These choices make {count:,} variants; the limit is {_MOST_VARIANTS}. Give fewer values.")
    found: dict[object, Variant] = {}
    for method, family, *chosen in product(methods, families, *sweeps.values()):
        values: dict[str, Any] = dict(zip(sweeps, chosen, strict=True))
        own = replace(settings, method=method, family=family, **{k: v for k, v in values.items() if k not in SHARES})
        variant = Variant(own, tuple(pair for pair in values.items() if SWEEPABLE[pair[0]].applies(own)))
        found.setdefault((method, family, variant.values), variant)
    for name in sweeps:
        if not any(name in dict(variant.values) for variant in found.values()):
            raise UserError(_idle(SWEEPABLE[name], methods))
    return list(found.values())


def method_for(names: Sequence[str], usual: str) -> str:
    """The usual method if it has all of these settings, and otherwise the first that does."""

    def has_all(method: str) -> bool:
        return all(method in SWEEPABLE[name].only.get("method", (method,)) for name in names)

    return next(filter(has_all, (usual, *METHODS)), usual)


def _idle(setting: Setting, methods: Sequence[str]) -> str:
    text = f"{setting.label} ({setting.flag}) changes nothing with the other choices."
    needed = setting.only.get("method", ())
    if needed and not set(needed) & set(methods):
        text += f" It belongs to {listed([f'{quoted(METHODS[each])} ({each})' for each in needed])}."
    return text


def _value(setting: Setting, word: str) -> Any:
    """What was typed, or else the word itself, for the setting's own check to refuse."""
    if setting.default is None and word.lower() == "auto":
        return None
    if setting.kind is bool:
        return _WORDS.get(word.lower(), word)
    if setting.kind is not str:
        with suppress(ValueError):
            if setting.kind is int:
                return int(word)
            return float(word.removesuffix("%").replace(",", ".")) / (100 if word.endswith("%") else 1)
    return word
