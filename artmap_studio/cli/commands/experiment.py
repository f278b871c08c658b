"""`artmap experiment`: many runs, summed up in a table."""

from __future__ import annotations

import argparse
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.cli.choices import Choices, add_choices
from artmap_studio.cli.console import INTERRUPTED, Progress, ctrl_c_cancels, printable, save_each, saving, say
from artmap_studio.cli.flags import add_settings
from artmap_studio.data.generators.catalogue import GENERATORS
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.words import listed, quoted
from artmap_studio.evolution.settings import METHODS, SHAPES, Settings
from artmap_studio.experiments.recipes import RECIPES
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.experiments.sweeps import SWEEPABLE, method_for, read_values

if TYPE_CHECKING:
    from artmap_studio.experiments.design import Experiment

SUMMARY = "Compare methods and settings over many runs, or reproduce a table of the papers."

_LISTS = [name for name, setting in SWEEPABLE.items() if setting.kind is not bool]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap experiment (DATA [DATA ...] | --recipe NAME [--folder FOLDER]) [options]"
    parser.epilog = "Each finished run is kept in the journal. After a stop or a crash, give the same command again."
    add = parser.add_argument
    # fmt: off
    add("data", metavar="DATA", nargs="*", help="A file; a folder with train.csv, validation.csv and test.csv; a "
        f"folder of either; or a generator ({', '.join(GENERATORS)}), with any settings as in "
        "gaussian:classes=3,overlap=0.2.")
    add("--recipe", metavar="NAME", choices=RECIPES,
        help=" ".join(f"{name} ({recipe.title})." for name, recipe in RECIPES.items()))
    add("--folder", type=Path, help="For a recipe: the folder that holds the UCI sets page, pendigits, sat and seg.")
    add("--target", metavar="COLUMN", help="The column to predict in every file. Guessed by default.")
    add("--family", dest="families", metavar="A,B", type=_names, action="extend", default=[],
        help=f"Any of {', '.join(SHAPES)} and auto. Default: fam, eam and gam, or the recipe's.")
    add("--method", dest="methods", metavar="A,B", type=_names, action="extend", default=[],
        help=f"Any of {', '.join(METHODS)}. Default: {Settings().method}.")
    add("--vary", metavar="SETTING=A,B", action="append", default=[],
        help="Try each of these values, as in balanced=no,yes. A flag that takes a value takes a list as well, as in "
        "--vigilance 0,0.5,0.9.")
    add("--plot", metavar="FILE.html", type=Path, help="Save accuracy and size against the first setting that varies.")
    add("--output", metavar="FILE", type=Path, help="Save the table as .csv, .tsv or .xlsx.")
    add("--runs", metavar="FILE", type=Path, help="Save a table with a row for every run.")
    add("--markdown", action="store_true", help="Print the table as Markdown.")
    add("--journal", metavar="FILE", type=Path, help="Where finished runs are kept. By default, in the user's folder.")
    add("--fresh", action="store_true", help="Make every run again, even those that the journal has.")
    add("--quiet", action="store_true", help="Show no progress bar and no notes.")
    # fmt: on
    add_settings(parser, ExperimentSettings, "experiment")
    add_choices(parser, _LISTS)
    add_settings(parser, ReadOptions, "reading")
    add_settings(parser, Settings, "training", without=["family", "method"], several=_LISTS)


def run(arguments: argparse.Namespace) -> int:
    from artmap_studio.cli.sweep_page import save_sweep
    from artmap_studio.data.writing import check_format
    from artmap_studio.experiments.design import Result, failures
    from artmap_studio.experiments.running.journal import usual_journal
    from artmap_studio.experiments.summary import every_run

    how = ExperimentSettings.from_values(vars(arguments))
    experiment, results = _design(arguments, how), list[Result]()
    taken = [arguments.journal or usual_journal(), *{path for trial in experiment.trials for path in trial.data.files}]
    for path in filter(None, (arguments.output, arguments.runs, arguments.plot)):
        if path is not arguments.plot:
            check_format(path)
        elif path.suffix.lower() not in (".html", ".htm") or not experiment.report().sweep:
            raise UserError("--plot needs a name that ends in .html, and a setting with several values.")
        check_output(path, taken)
        if path.resolve() in {other.resolve() for other in taken}:
            raise UserError(f"{path} is named for two purposes. Choose another name for one.")
        taken.append(path)

    total = len(experiment.trials)
    with Progress(not arguments.quiet) as progress, ctrl_c_cancels(progress.job), suppress(Cancelled):
        progress.show("Running", 0.0)

        from artmap_studio.experiments.running.runner import run_experiment

        def held_up(why: str, _: float | None) -> None:
            if why:
                progress.clear()
                say(f"Note: {why}. Ctrl-C stops.")

        job = Job(held_up)
        job.flag = progress.job.flag
        with closing(run_experiment(experiment, how, job, journal=arguments.journal, fresh=arguments.fresh)) as running:
            for result in running:
                results.append(result)
                progress.show("Running", len(results) / total, f"{len(results):,} of {total:,} runs")

    failed = failures(results)
    if any(result.figures for result in results):
        report = experiment.report(results)
        print(printable(report.markdown() if arguments.markdown else report.text()), flush=True)
        saves = (
            (arguments.output, report.save),
            (arguments.runs, lambda path: every_run(experiment, results).save(path)),
            (arguments.plot, partial(save_sweep, report)),
        )
        with saving():
            save_each(partial(save, path) for path, save in saves if path)
    if (recalled := sum(result.recalled for result in results)) and not arguments.quiet:
        say(f"Note: {recalled:,} of {total:,} runs were taken from the journal. --fresh makes them again.")
    for failure in failed:
        say(f"artmap: {failure}")
    if len(results) < total:
        say(f"artmap: Stopped after {len(results):,} of {total:,} runs. The same command, without --fresh, carries on.")
        return INTERRUPTED
    return 1 if failed else 0


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _design(arguments: argparse.Namespace, how: ExperimentSettings) -> Experiment:
    from artmap_studio.experiments.comparison import comparison
    from artmap_studio.experiments.datasets import from_words

    sweeps = _sweeps(arguments)
    fixed = {name: each[0] for name, each in sweeps.items() if len(each) == 1}
    sweeps = {name: each for name, each in sweeps.items() if len(each) > 1}
    values = {name: value for name, value in vars(arguments).items() if name not in sweeps} | fixed
    families, methods = arguments.families, arguments.methods or [method_for(list(sweeps), Settings().method)]
    settings, options = Settings.from_values(values), ReadOptions.from_values(values)
    choices = Choices(argparse.Namespace(**values))
    if how.folds and how.replications:
        raise UserError("Give --replications or --folds, not both.")
    if arguments.recipe:
        recipe = RECIPES[arguments.recipe]
        given = {
            "DATA": arguments.data,
            "--method": arguments.methods,
            "--folds": how.folds,
            "--target": arguments.target,
            "--vary or a list of values": sweeps,
            "--no-sampling": not settings.sampling,
            "--folder": arguments.folder and not recipe.uses_folder,
        }
        if unwanted := [name for name, value in given.items() if value] + choices.given + options.as_flags()[::2]:
            raise UserError(f"The recipe {arguments.recipe} does not take {listed(unwanted)}.")
        return recipe.build(settings, families, how.replications, arguments.folder)
    if not arguments.data or arguments.folder:
        raise UserError("Give one or more data sets, or a --recipe and its --folder. See artmap experiment --help.")
    sets = [data for text in arguments.data for data in from_words(text, arguments.target, options)]
    if not arguments.methods and methods != [settings.method] and not arguments.quiet:
        say(f"Note: The method is {methods[0]}, as {settings.method} lacks that setting. See --method.")
    sets = [data.with_choices(choices.applied) for data in sets]
    return comparison(sets, families or list(FAMILY_TITLES), methods, settings, how, sweeps)


def _sweeps(arguments: argparse.Namespace) -> dict[str, tuple[Any, ...]]:
    """The values of each setting that was given any, in the order of the command."""
    texts = [(name, text) for name, text in vars(arguments).items() if name in _LISTS]
    for pair in arguments.vary:
        name, equals, text = pair.partition("=")
        if not equals:
            raise UserError(f"--vary takes a setting and its values, as in balanced=no,yes, not {quoted(pair)}.")
        texts.append((name.strip().replace("-", "_"), text))
    return {name: read_values(name, text) for name, text in texts}
