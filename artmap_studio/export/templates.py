"""The texts of exported files are Jinja templates, in resources/export."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import jinja2

from artmap_studio.base.folders import shipped
from artmap_studio.base.version import VERSION
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.export.provenance import printable

_WIDTH = 116


def render(template: str, **values: Any) -> str:
    """In HTML and SVG templates, every value is escaped."""
    return _environment().get_template(template + ".jinja").render(version=VERSION, **values)


def flowed(items: Iterable[str], indent: int, first: int = 0) -> str:
    """Items between commas, on as many lines as they need. The first line starts at column `first`."""
    lines, room = [""], _WIDTH - (first or indent)
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > room:
            lines[-1], room = lines[-1].rstrip(), _WIDTH - indent
            lines.append("")
        lines[-1] += item + ", "
    return ("\n" + " " * indent).join(lines).removesuffix(", ")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("resources") / "export"),
        autoescape=jinja2.select_autoescape(["html.jinja", "svg.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"flowed": flowed, "repr": repr, "printable": printable}
    environment.tests["numeric"] = lambda item: isinstance(item, NumberEncoding)
    return environment
