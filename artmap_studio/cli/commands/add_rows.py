"""`artmap add-rows`: judge a project's model on new labelled rows, take them in, and train again."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmap_studio.base.errors import UserError
from artmap_studio.cli.console import INTERRUPTED, Progress, ctrl_c_cancels, printable, say
from artmap_studio.cli.flags import add_settings
from artmap_studio.cli.outputs import Outputs
from artmap_studio.cli.summary import aligned, describe_run
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.words import counted, quoted

if TYPE_CHECKING:
    from artmap_studio.model.scoring.scores import Scores
    from artmap_studio.project import SavedRun
    from artmap_studio.project.adding.review import Addition

SUMMARY = "Show how a project's model does on new labelled rows, then add them and train again."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap add-rows PROJECT.artmap DATA [--check] [options]"
    add = parser.add_argument
    add("project", metavar="PROJECT.artmap", type=Path, help="The project, which gains the rows and a run.")
    add("data", metavar="DATA", type=Path, help="A table with the project's columns and labels, in any order.")
    add("--check", action="store_true", help="Only show the scores and the shifted columns. Change nothing.")
    add("--repeats", choices=("keep", "drop"), help="What to do with rows that the project has already.")
    add("--output", metavar="MODEL.json", type=Path, help="Also save the new model.")
    add("--report", metavar="FILE.html", type=Path, help="Also save a report of the new run.")
    add("--json", action="store_true", help="Print the result as one JSON object.")
    add("--quiet", action="store_true", help="Show no progress bar and no notes.")
    add_settings(parser, ReadOptions, "reading")


def run(arguments: argparse.Namespace) -> int:
    from artmap_studio.cli.scores import describe_scores
    from artmap_studio.data.reading import read_table
    from artmap_studio.model.training.trainer import train
    from artmap_studio.project import read_project
    from artmap_studio.project.adding.review import basis_of, review_rows

    if arguments.check and (arguments.output or arguments.report):
        raise UserError("--check trains nothing, so there is nothing for --output or --report to save.")
    options, keep = ReadOptions.from_values(vars(arguments)), arguments.repeats and arguments.repeats == "keep"
    with Progress(not arguments.quiet) as progress, ctrl_c_cancels(job := progress.job):
        basis = basis_of(read_project(arguments.project, job))
        outputs = None if arguments.check else Outputs(arguments, [arguments.data])
        table = read_table(arguments.data, options, job, expected=basis.sources.table.names)
        addition = review_rows(basis, table, keep, job)
        progress.clear()
        for note in () if arguments.quiet else addition.notes:
            say(f"Note: {note}")
        if not arguments.json:
            print(printable(aligned(_described(addition, basis.judged))), flush=True)
        result = None
        if outputs:
            result = train(addition.sources, basis.plan, basis.settings, job)
            outputs.save(result, addition.sources)
    after = result.test if result else None
    if arguments.json:
        print(json.dumps(_as_json(addition) | {"test": _figures(after)}))
    elif outputs and result:
        test = describe_scores(after, result.split) if after else "no test rows"
        print("\n" + aligned([*describe_run(result), ("Test", test), ("Saved", ", ".join(map(str, outputs.paths)))]))
    return INTERRUPTED if result and result.stopped else 0


def _described(addition: Addition, judged: SavedRun | None) -> list[tuple[str, str]]:
    from artmap_studio.evaluate.statements import estimate_text
    from artmap_studio.project.adding.comparing import compared, conclusion

    total = addition.sources.table.row_count
    lines = [("Rows", f"{addition.rows:,} new, which makes {total:,}")]
    if addition.repeats:
        fate = "kept (--repeats drop leaves them out)" if addition.keeps_repeats else "left out (see --repeats)"
        lines.append(("Repeats", f"{counted(addition.repeats, 'row')} that the project has already, {fate}"))
    if judged and addition.scores:
        comparisons = compared(judged.run, addition.scores)
        lines.append(("Model", conclusion(judged.name, addition.scores, comparisons)))
        for each in comparisons:
            before, now = (estimate_text(estimate, each.measure) for estimate in (each.before, each.now))
            lines.append(("", f"{each.title}: {before} before, {now} now"))
    shifts = [
        f"{quoted(each.column)} is {each.what} in {each.now:.0%} of the new rows, and was in {each.before:.0%}"
        for each in addition.shifts
    ]
    return lines + [("" if place else "Shifted", text) for place, text in enumerate(shifts or ["no column, clearly"])]


def _as_json(addition: Addition) -> dict[str, Any]:
    return {
        "rows": {"added": addition.rows, "repeats": addition.repeats, "total": addition.sources.table.row_count},
        "on_new_rows": _figures(addition.scores),
        "shifts": [asdict(shift) for shift in addition.shifts],
        "notes": addition.notes,
    }


def _figures(scores: Scores | None) -> dict[str, Any] | None:
    from artmap_studio.cli.scores import overall_json

    return overall_json(scores) if scores else None
