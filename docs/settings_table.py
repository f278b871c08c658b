"""Rewrite the table at the end of methods.md from the settings' declarations: `python docs/settings_table.py`."""

from pathlib import Path

from artmap_studio.base.settings import Setting
from artmap_studio.evolution.settings import Settings

PAGE = Path(__file__).with_name("methods.md")
MARK = "<!-- settings: written by docs/settings_table.py -->\n"


def row(setting: Setting) -> str:
    if setting.kind is bool:
        default, allowed = "on" if setting.default else "off", "turns it " + ("off" if setting.default else "on")
    else:
        default = "" if setting.default is None else setting.default
        ends = (f"{end:,f}".rstrip("0").rstrip(".") for end in (setting.low or 0, setting.high or 0))
        allowed = ", ".join(setting.choices or ()) or ("" if setting.kind is str else " to ".join(ends))
    methods = ", ".join(setting.only.get("method", ["all"]))
    return f"| {setting.label} | `{setting.flag}` {allowed} | {default} | {methods} | {setting.help} |\n"


def rewritten() -> str:
    head = "\n| Setting | Flag | Default | Methods | Meaning |\n|---|---|---|---|---|\n"
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + head + "".join(map(row, Settings.declarations()))


if __name__ == "__main__":
    PAGE.write_text(rewritten(), "utf-8", newline="\n")
