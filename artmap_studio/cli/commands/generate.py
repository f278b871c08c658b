"""`artmap generate`: a made-up data set, saved as a table."""

import argparse
from pathlib import Path

from artmap_studio.base.files import check_output
from artmap_studio.cli.console import Progress, ctrl_c_cancels, say
from artmap_studio.cli.flags import add_settings, without_effect
from artmap_studio.data.generators.catalogue import DESCRIPTIONS, TARGET, GeneratorSettings, generate
from artmap_studio.data.words import listed, quoted

SUMMARY = "Generate a data set whose best possible accuracy is known."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap generate KIND --output FILE [options]"
    kinds = " ".join(f"{name}: {text}" for name, text in DESCRIPTIONS.items())
    parser.add_argument("generator", metavar="KIND", help=kinds.replace("%", "%%"), choices=DESCRIPTIONS)
    parser.add_argument("--output", metavar="FILE", type=Path, required=True, help="A .csv, .tsv or .xlsx file.")
    add_settings(parser, GeneratorSettings, "settings", without=["generator"])


def run(arguments: argparse.Namespace) -> None:
    from artmap_studio.data.writing import check_format, write_table

    settings = GeneratorSettings.from_values(vars(arguments))
    check_format(arguments.output)
    check_output(arguments.output)
    if idle := without_effect(settings, arguments):
        say(f"Note: In {settings.title}, nothing is changed by {listed(idle)}.")
    with Progress() as progress, ctrl_c_cancels(progress.job):
        write_table(generate(settings, progress.job), arguments.output, progress.job)
    say(f"Saved {settings.rows:,} rows to {arguments.output}, with the label in the column {quoted(TARGET)}.")
