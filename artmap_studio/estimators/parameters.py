"""An estimator's parameters beside the declared settings: their documentation, and the way to a run's settings."""

import textwrap
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import cleandoc, signature
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Setting
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.words import listed
from artmap_studio.evolution.settings import METHODS, Settings, column_list

Kind = TypeVar("Kind", bound=type)

# scikit-learn's names for these, and the further values that its users expect them to take.
_RENAMED = {"seed": "random_state", "threads": "n_jobs", "validation_share": "validation_fraction"}
_ALSO = {
    "seed": " A RandomState, or None for numpy's global one, draws a seed at each fit.",
    "threads": " -1 is all of them too, and -2 is all but one.",
    "validation_share": " There is no test share.",
    "decide": " Here auto is always the most probable class.",
    "positive": " Give it as it stands in y.",
    "costs": " A square array will do too.",
    "rising": " A list of names will do too.",
    "falling": " A list of names will do too.",
    "certainty": " It holds for the saved model; predict always gives a class.",
}
_CODES = Setting(
    "missing_codes", str, "auto", "Missing-value codes",
    'The numbers that mean "no value" in every column, as in "-99, 9999", or "" for none. "auto" finds customary ones '
    "that lie far beyond a column's other numbers, and warns of them.",
)  # fmt: skip


def declared_for(methods: tuple[str, ...]) -> dict[str, Setting]:
    """The settings that matter to these methods, by their parameters' names."""
    share = next(item for item in SplitSettings.declarations() if item.name == "validation_share")
    declared = {}
    for item in (*Settings.declarations(), share, _CODES):
        families = item.only.get("family", ("auto",))
        if set(methods) & set(item.only.get("method", methods)) and ("refined" in methods or "auto" in families):
            choices = {method: METHODS[method] for method in methods} if item.name == "method" else item.choices
            declared[_RENAMED.get(item.name, item.name)] = replace(item, choices=choices)
    return declared


def with_settings(methods: tuple[str, ...]) -> Callable[[Kind], Kind]:
    """Tie a class's parameters to these methods' settings, whose help joins the parameters in its docstring."""

    def decorate(kind: Any) -> Any:
        defaults = signature(kind.__init__).parameters
        kind._declared = {
            name: replace(item, default=defaults[name].default)
            for name, item in declared_for(methods).items()
            if name in defaults
        }
        listing = "".join(_documented(name, item) for name, item in kind._declared.items())
        kind.__doc__ = cleandoc(kind.__doc__ or "").replace("----------\n", f"----------\n{listing}", 1)
        return kind

    return decorate


def settings_of(estimator: object, declared: Mapping[str, Setting]) -> tuple[Settings, SplitSettings]:
    """Warns of the parameters that were set but change nothing."""
    values = {item.name: getattr(estimator, name) for name, item in declared.items()}
    values["threads"] = threads_for(values["threads"])
    if not isinstance(values["seed"], Integral):
        values["seed"] = check_random_state(values["seed"]).randint(2**31 - 1)
    elif 2**31 <= int(values["seed"]) < 2**32:  # numpy's seeds have one bit more
        values["seed"] -= 2**31
    for name in ("rising", "falling"):
        if isinstance(values.get(name), list | tuple):
            values[name] = column_list(list(map(str, values[name])))
    if np.ndim(values["costs"]) == 2:
        values["costs"] = ";".join(",".join(map(str, row)) for row in np.asarray(values["costs"]).tolist())
    values["positive"] = None  # the engine knows a class by its number, which only `fit` can tell
    for name, item in declared.items():
        try:
            item.checked(values[item.name])
        except UserError as error:
            raise UserError(str(error).replace(f"{item.label} ({item.flag})", name)) from None
    settings = Settings.from_values(values)
    known = {item.name for item in Settings.declarations()}
    idle = [
        name
        for name, item in declared.items()
        if item.name in known and values[item.name] != item.default and not item.applies(settings)
    ]
    if values["validation_share"] != declared["validation_fraction"].default and learns_every_row(settings):
        idle.append("validation_fraction")
    if idle:
        warnings.warn(f"With these settings, nothing is changed by {listed(idle, 20)}.", stacklevel=3)
    return settings, SplitSettings.from_values(values | {"split": "stratified", "test_share": 0.0})


def learns_every_row(settings: Settings) -> bool:
    """Rows are held out only where something is chosen by them."""
    return settings.method in ("complete", "one-epoch") and len(settings.families) == 1


def threads_for(n_jobs: Any) -> Any:
    return effective_n_jobs(n_jobs) if isinstance(n_jobs, Integral) and int(n_jobs) < 0 else n_jobs


def _documented(name: str, item: Setting) -> str:
    kind = "{" + ", ".join(map(repr, item.choices)) + "}" if item.choices else item.kind.__name__
    text = textwrap.fill(item.help + _ALSO.get(item.name, ""), 88, initial_indent="    ", subsequent_indent="    ")
    return f"{name} : {kind}, default={item.default!r}\n{text}\n\n"
