"""`artmap train`: from a table to a model file."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.cli.choices import Choices, add_choices, column_named
from artmap_studio.cli.console import INTERRUPTED, Progress, ctrl_c_cancels, say
from artmap_studio.cli.flags import add_settings, without_effect
from artmap_studio.cli.outputs import Outputs
from artmap_studio.cli.summary import aligned, describe_card, describe_data, describe_run
from artmap_studio.data.options import AmbiguousFile, ReadOptions
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evolution.goal import GOAL_NAMES, Goal
from artmap_studio.evolution.settings import Settings

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Dataset, Sources
    from artmap_studio.model.run import Run

SUMMARY = "Train a classifier on a table, and save it as a model file."

_PARTS = ("validation", "test")
_MOST_NOTICES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap train DATA [--target COLUMN] [--output MODEL.json] [options]"
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="A CSV, TSV, text, xlsx, xls, ods or ARFF file.")
    add("--target", metavar="COLUMN", help="The column to predict, by name or by number from 1. Guessed by default.")
    add("--validation", metavar="FILE", type=Path, help="Validation rows. All of DATA is then for training.")
    add("--test", metavar="FILE", type=Path, help="Test rows, instead of a share of DATA.")
    add("--output", metavar="MODEL.json", type=Path, help="Where to save the model. An earlier file is replaced.")
    add("--report", metavar="FILE.html", type=Path, help="Also save a report: data, settings, plots, scores and rules.")
    add("--history", metavar="FILE.csv", type=Path, help="Also save a table with a row for each generation.")
    add("--project", metavar="FILE.artmap", type=Path, help="Also add the run to this project, new or not.")
    add(
        "--pick",
        metavar="N",
        type=int,
        help="Take the network of N categories, or the checklist of N conditions, from the sizes that the run lists.",
    )
    add("--folds", metavar="K", type=int, help="Also cross-validate: repeat the whole run in K folds, such as 5.")
    add("--compare", action="store_true", help="Also try five familiar classifiers on the same rows, or in the folds.")
    add("--json", action="store_true", help="Print the result as one JSON object.")
    add("--quiet", action="store_true", help="Show no progress bar and no notes.")
    add_choices(parser)
    add_settings(parser, ReadOptions, "reading (for one separate file: --validation-sheet, --test-decimal and so on)")
    for part in _PARTS:
        for item in ReadOptions.declarations():
            add(f"--{part}{item.flag[1:]}", dest=f"{part}.{item.name}", type=item.kind, help=argparse.SUPPRESS)
    add_settings(parser, Goal, "decision")
    add_settings(parser, Settings, "training", without=GOAL_NAMES)


def run(arguments: argparse.Namespace) -> int:
    values = vars(arguments)
    settings = Settings.from_values(values)
    choices = Choices(arguments)
    outputs = Outputs(arguments, [arguments.data, arguments.validation, arguments.test])
    with Progress(not arguments.quiet) as progress, ctrl_c_cancels(progress.job):
        sources, plan = _load(arguments, choices, progress.job)

        from artmap_studio.checklist.lists import length
        from artmap_studio.cli.evaluation import Evaluation
        from artmap_studio.evaluate.statements import quality_text
        from artmap_studio.model.training.giveaways import with_accuracy_without
        from artmap_studio.model.training.trainer import Training
        from artmap_studio.model.training.warmup import warm_up

        training = Training(sources, plan, settings, progress.job)
        dataset = training.dataset
        evaluation = Evaluation(arguments.folds, arguments.compare, sources, dataset, progress.job)
        notes = _notes(arguments, sources, dataset, settings, progress.job)
        progress.clear()
        for note in () if arguments.quiet else notes:
            say(f"Note: {note}")
        if not arguments.json:
            print(aligned(describe_data(dataset)), flush=True)
        warm_up(settings, progress.job)  # compiling is no part of the run's time
        for record in training.generations():
            best = f"{quality_text(record.best)} on validation rows, size {length(record.best.network):,}"
            progress.show("Training", record.progress, best)
        progress.show("Finishing", 1.0)
        result = _picked(training.finish(), arguments.pick, dataset, progress.job)
        result = evaluation.complete(with_accuracy_without(result, sources, progress.job))
        outputs.save(result, sources)
    if arguments.json:
        print(json.dumps(_as_json(result, dataset, notes) | evaluation.as_json(result)))
    else:
        saved = ", ".join(map(str, outputs.paths)) or "no; add --output MODEL.json to keep the model"
        caveats = [("Caveat", caveat.text) for caveat in result.caveats]
        print(aligned([*describe_run(result), *evaluation.lines(result), *caveats, ("Saved", saved)]))
        for paragraph in [*evaluation.paragraphs(result), *describe_card(result)]:
            print(f"\n{paragraph}")
    return INTERRUPTED if result.stopped else evaluation.status


def _load(arguments: argparse.Namespace, choices: Choices, job: Job) -> tuple[Sources, Plan]:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.reading import read_table
    from artmap_studio.data.schema.suggestions import needed_columns, suggest_plan

    values = vars(arguments)
    options = ReadOptions.from_values(values)
    table = read_table(arguments.data, options, job)
    target = None if arguments.target is None else column_named(table, arguments.target)
    plan = choices.applied(table, suggest_plan(table, target, job))
    others = {}
    for part in filter(values.get, _PARTS):
        own = {name: value for name in asdict(options) if (value := values[f"{part}.{name}"]) is not None}
        needed = needed_columns(table, plan, job)
        try:
            others[part] = read_table(values[part], replace(options, **{"sheet": None} | own), job, expected=needed)
        except AmbiguousFile as error:
            raise AmbiguousFile(error.question, f"{part}_{error.option}", error.choices) from None
    return Sources(table, **others), plan


def _notes(
    arguments: argparse.Namespace, sources: Sources, dataset: Dataset, settings: Settings, job: Job
) -> list[str]:
    from artmap_studio.data.notices import caveat_notices, find_notices

    notices = [*caveat_notices(dataset.caveats), *find_notices(sources.with_classes(dataset.plan), dataset.schema, job)]
    notes = [
        notice.text + (f" ({notice.fix_label}: {notice.fix_flags})" if notice.fix else "")
        for notice in notices[:_MOST_NOTICES]
    ]
    if len(notices) > _MOST_NOTICES:
        notes.append(f"{counted(len(notices) - _MOST_NOTICES, 'lesser note')} not shown.")
    if arguments.target is None:
        notes.insert(0, f"The target was taken to be {quoted(dataset.target)}. Name another with --target.")
    if idle := without_effect(settings, arguments) + without_effect(dataset.plan.split, arguments):
        notes.append(f"With these settings, nothing is changed by {listed(idle)}.")
    return notes


def _picked(result: Run, size: int | None, dataset: Dataset, job: Job) -> Run:
    from artmap_studio.checklist.lists import length
    from artmap_studio.model.training.finishing import choose_from_front

    sizes = [length(candidate.network) for candidate in result.outcome.front]
    if size is None or result.stopped:
        return result
    if size not in sizes:
        raise UserError(
            f"This run has nothing of size {size:,} (--pick), only of size {listed(list(map(str, sizes)), 50)}."
        )
    return choose_from_front(result, sizes.index(size), dataset, job)


def _as_json(result: Run, dataset: Dataset, notes: list[str]) -> dict[str, Any]:
    from artmap_studio.checklist.lists import length
    from artmap_studio.evaluate.decision_words import describe_decision

    network, account, test = result.classifier.network, dataset.account, result.test
    rows = {"read": account.read, "train": account.train, "validation": account.validation, "test": account.test}
    return {
        "family": network.family_name,
        "method": result.settings.method,
        "categories": result.classifier.size,
        "voters": len(result.classifier.networks),
        "conditions": result.classifier.checklist and result.classifier.checklist.condition_count,
        "generations": len(result.history),
        "rows": rows,
        "left_out": dict(account.left_out),
        "split": result.split.method,
        "units": {"kind": result.split.unit, "column": result.split.column or result.split.time_column},
        "caveats": [asdict(caveat) for caveat in result.caveats],
        "decision": {"rule": result.classifier.decision.rule, "text": describe_decision(result)},
        "accuracy": {"validation": result.validation.accuracy, "test": test and test.accuracy},
        "balanced_accuracy": {
            "validation": result.validation.balanced_accuracy,
            "test": test and test.balanced_accuracy,
        },
        "seconds": {"total": result.seconds.total, **asdict(result.seconds)},
        "target": dataset.target,
        "classes": dataset.classes,
        "inputs": dataset.encoder.columns,
        "front": [
            {"categories": item.network.size, "accuracy": item.accuracy}
            | ({"conditions": length(item.network)} if result.classifier.checklist else {})
            | ({} if item.auc is None else {"auc": item.auc})
            for item in result.outcome.front
        ],
        "stopped": result.stopped,
        "notes": notes,
    }
