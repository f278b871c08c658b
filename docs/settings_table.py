"""Rewrite the table at the end of methods.md from the settings' declarations: `python docs/settings_table.py`."""

from pathlib import Path

from artmap_studio.base.settings import Setting
from artmap_studio.evolution.goal import GOAL_NAMES
from artmap_studio.evolution.settings import Settings

PAGE = Path(__file__).with_name("methods.md")
MARK = "<!-- settings: written by docs/settings_table.py -->\n"


def flag(setting: Setting) -> str:
    """With the values that it takes."""
    ends = (f"{end:,f}".rstrip("0").rstrip(".") for end in (setting.low or 0, setting.high or 0))
    values = ", ".join(setting.choices or ()) or (" to ".join(ends) if setting.kind in (int, float) else "")
    return f"`{setting.flag}` {values}".strip()


def default(setting: Setting) -> str:
    if setting.kind is bool:
        return "on" if setting.default else "off"
    if setting.default is None:
        return "none" if setting.kind is str else "automatic"
    return str(setting.default)


def row(setting: Setting) -> str:
    methods = ", ".join(setting.only.get("method", ["all"])).replace("complete, one-epoch, validated", "modes")
    return f"| {setting.label} | {flag(setting)} | {default(setting)} | {methods} |\n"


def rewritten() -> str:
    head = "\n| In the window | Flag | Default | Methods |\n|---|---|---|---|\n"
    rows = (row(setting) for setting in Settings.declarations() if setting.name not in GOAL_NAMES)
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + head + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(rewritten(), "utf-8", newline="\n")
