"""An estimator's parameters, made from the declared settings, and the way back."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import Parameter, Signature, cleandoc
from numbers import Integral
from typing import Any, TypeVar

from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Setting
from artmap_studio.data.options import SplitSettings
from artmap_studio.evolution.settings import METHODS, Settings, column_list

Kind = TypeVar("Kind", bound=type)

# scikit-learn's names for these, and the further values that its users expect them to take.
_RENAMED = {"seed": "random_state", "threads": "n_jobs", "validation_share": "validation_fraction"}
_ALSO = {
    "seed": " A RandomState, or None for numpy's global one, draws a seed at each fit.",
    "threads": " -1 is all of them too, and -2 is all but one.",
    "validation_share": " There is no test share.",
    "rising": " It can also be a list of names.",
    "falling": " It can also be a list of names.",
}
_CODES = Setting(
    "missing_codes", str, "auto", "Missing-value codes",
    'The numbers that mean "no value" in every column, as in "-99, 9999", or "" for none. "auto" finds customary ones '
    "that lie far beyond a column's other numbers, and warns of them.",
)  # fmt: skip


def with_parameters(methods: tuple[str, ...], **defaults: Any) -> Callable[[Kind], Kind]:
    """Give a class an `__init__`, and its documentation, for the settings that matter to these methods."""
    declared: dict[str, Setting] = {}
    share = next(item for item in SplitSettings.declarations() if item.name == "validation_share")
    for item in (*Settings.declarations(), share, _CODES):
        if set(methods) & set(item.only.get("method", methods)):
            choices = {method: METHODS[method] for method in methods} if item.name == "method" else item.choices
            default = defaults.get(item.name, item.default)
            declared[_RENAMED.get(item.name, item.name)] = replace(item, choices=choices, default=default)
    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=item.default) for name, item in declared.items()]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def decorate(kind: Any) -> Any:
        def __init__(self: object, **given: Any) -> None:
            signature.bind(self, **given)  # refuses an unknown name
            for name, item in declared.items():
                setattr(self, name, given.get(name, item.default))

        kind.__init__, kind._declared = __init__, declared
        kind.__init__.__signature__ = signature
        listing = "\n".join(_documented(name, item) for name, item in declared.items())
        kind.__doc__ = f"{cleandoc(kind.__doc__ or '')}\n\nParameters\n----------\n{listing}"
        return kind

    return decorate


def settings_of(estimator: object, declared: Mapping[str, Setting]) -> tuple[Settings, SplitSettings]:
    values = {item.name: getattr(estimator, name) for name, item in declared.items()}
    values["threads"] = threads_for(values["threads"])
    for name in ("rising", "falling"):
        if isinstance(values.get(name), list | tuple):
            values[name] = column_list(list(map(str, values[name])))
    if not isinstance(values["seed"], Integral):
        values["seed"] = check_random_state(values["seed"]).randint(2**31 - 1)
    elif 2**31 <= int(values["seed"]) < 2**32:  # numpy's seeds have one bit more
        values["seed"] -= 2**31
    for name, item in declared.items():
        try:
            item.checked(values[item.name])
        except UserError as error:
            raise UserError(str(error).replace(f"{item.label} ({item.flag})", name)) from None
    settings = Settings.from_values(values)
    if settings.aim == "auto":  # the most probable class, however rare another is
        settings = replace(settings, decide=settings.usual_aim)
    return settings, SplitSettings.from_values(values | {"split": "stratified", "test_share": 0.0})


def threads_for(n_jobs: Any) -> Any:
    return effective_n_jobs(n_jobs) if isinstance(n_jobs, Integral) and int(n_jobs) < 0 else n_jobs


def _documented(name: str, item: Setting) -> str:
    kind = "{" + ", ".join(map(repr, item.choices)) + "}" if item.choices else item.kind.__name__
    text = textwrap.fill(item.help + _ALSO.get(item.name, ""), 88, initial_indent="    ", subsequent_indent="    ")
    return f"{name} : {kind}, default={item.default!r}\n{text}\n"
