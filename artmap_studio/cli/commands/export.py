"""`artmap export`: a model, or one of a project's runs, in another format."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.cli.console import Progress, ctrl_c_cancels
from artmap_studio.data.words import listed, quoted
from artmap_studio.export.formats import FORMATS, export_model, export_run, format_for

if TYPE_CHECKING:
    from artmap_studio.project import Project, SavedRun

SUMMARY = "Save a model as an Excel workbook, Python, C, ONNX or a table of rules."

_REPORT = "report"  # it needs a run and its data, which a model file does not have


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap export MODEL.json --format FORMAT --output FILE [options]"
    add = parser.add_argument
    formats = " ".join(f"{item.name} ({', '.join(item.suffixes)}): {item.help}" for item in FORMATS.values())
    formats += f" {_REPORT} (.html): A project's run as one web page. By default, what the name of FILE suggests."
    add("model", metavar="MODEL.json", type=Path, help="A model file, or a project (.artmap).")
    add("--format", metavar="FORMAT", choices=[*FORMATS, _REPORT], help=formats)
    add("--output", metavar="FILE", type=Path, required=True, help="Where to save. An earlier file is replaced.")
    add = parser.add_argument_group("for a project").add_argument
    add("--run", metavar="NAME", help="The run, by name or by number from 1. By default, the one that was on show.")
    add("--all-rows", action="store_true", help="Learn from all rows first. The test accuracy is then an estimate.")


def run(arguments: argparse.Namespace) -> None:
    from zipfile import is_zipfile

    from artmap_studio.model.modelfile import read_model
    from artmap_studio.project import SUFFIX, read_project

    source, output = arguments.model, arguments.output
    is_project = source.suffix.lower() == SUFFIX or is_zipfile(source)
    name = arguments.format or _suggested(output, is_project)
    if not is_project and (name == _REPORT or arguments.run or arguments.all_rows):
        raise UserError(
            f"A report, --run and --all-rows need a project ({SUFFIX}), as a model file holds no rows. Save one in the "
            "window or with artmap train --project."
        )
    if name == _REPORT and arguments.all_rows:
        raise UserError("A report scores the run on rows that it did not learn from, so it cannot take --all-rows.")
    check_output(output, [source])
    if is_project:
        with Progress() as progress, ctrl_c_cancels(job := progress.job):
            project = read_project(source, job)
            check_output(output, trained_on=project.fingerprints(source))
            saved = _chosen(project, arguments.run, source)
            if name == _REPORT:
                from artmap_studio.export.report import save_report

                save_report(saved.run, saved.sources, output, saved.name, job)
            else:
                export_run(saved.run, saved.sources, name, output, arguments.all_rows, job)
    else:
        classifier = read_model(source)
        check_output(output, trained_on=classifier.provenance.fingerprints)
        export_model(classifier, name, output)
    print(f"Saved {output}")
    if not arguments.format and output.suffix.lower() in FORMATS["excel"].suffixes:
        print("It is a table of rules. For a workbook that calculates, add --format excel.")


def _suggested(output: Path, is_project: bool) -> str:
    if is_project and output.suffix.lower() == ".html":
        return _REPORT
    if (found := format_for(output)) is None:
        raise UserError(f"The name {output.name} suggests no format. Give --format: one of {', '.join(FORMATS)}.")
    return found.name


def _chosen(project: Project, name: str | None, path: Path) -> SavedRun:
    if not project.runs:
        raise UserError(f"{path.name} holds no run to export.")
    if name is None:
        return project.runs[-1 if project.current is None else project.current]
    known = {str(number): saved for number, saved in enumerate(project.runs, 1)} | {s.name: s for s in project.runs}
    if name not in known:
        names = listed([quoted(saved.name) for saved in project.runs], 20)
        raise UserError(f"{path.name} has no run {quoted(name)}. It has {names}.")
    return known[name]
