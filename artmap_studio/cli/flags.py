"""Flags made from declared settings. Read them back with `SomeSettings.from_values(vars(arguments))`."""

import argparse
from collections.abc import Collection
from typing import Any

from artmap_studio.base.settings import Declared


def add_settings(
    parser: argparse.ArgumentParser,
    declared: type[Declared],
    title: str,
    *,
    without: Collection[str] = (),
    several: Collection[str] = (),
) -> None:
    """A flag for each setting, under `title` in the help. One that is not given is absent from the arguments.

    The settings in `several` can be given a list of values, so they are left as text.
    """
    usual, advanced = parser.add_argument_group(title), parser.add_argument_group(f"{title}, advanced")
    for item in declared.declarations():
        if item.name in without:
            continue
        group, text = advanced if item.advanced else usual, item.help
        if item.kind is bool:
            text = f"Turn this off: {text}" if item.default else text
            details: dict[str, Any] = {"action": "store_const", "const": not item.default}
        else:
            text += "" if item.default is None else f" Default: {item.default}."
            metavar = "|".join(item.choices) if item.choices else {int: "N", float: "X", str: "NAME"}[item.kind]
            details = {"type": str if item.name in several else item.kind, "metavar": metavar}
        group.add_argument(
            item.flag, dest=item.name, default=argparse.SUPPRESS, help=text.replace("%", "%%"), **details
        )


def without_effect(settings: Declared, arguments: argparse.Namespace) -> list[str]:
    """The flags that were given but do not apply beside the others."""
    return [item.flag for item in settings.declarations() if item.name in arguments and not item.applies(settings)]
