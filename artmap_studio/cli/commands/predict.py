"""`artmap predict`: apply a model file to a table."""

import argparse
import json
from pathlib import Path

from artmap_studio.base.files import check_output
from artmap_studio.cli.console import Progress, ctrl_c_cancels, say
from artmap_studio.cli.flags import add_settings
from artmap_studio.cli.summary import aligned
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.words import class_name, counted, listed, quoted
from artmap_studio.evolution.settings import Settings

SUMMARY = "Apply a model to a table, and save its rows with their predicted classes."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap predict MODEL.json DATA --output OUT.csv [options]"
    add = parser.add_argument
    add("model", metavar="MODEL.json", type=Path, help="A model file from artmap train or from the window.")
    add("data", metavar="DATA", type=Path, help="A table with the model's columns, in any order.")
    add("--output", metavar="OUT.csv", type=Path, required=True, help="Where to save, as .csv, .tsv or .xlsx.")
    add("--threads", metavar="N", type=int, help="How many cores to use; all of them by default.")
    add("--json", action="store_true", help="Print the summary as one JSON object.")
    add("--quiet", action="store_true", help="Show no progress bar and no notes.")
    add_settings(parser, ReadOptions, "reading")


def run(arguments: argparse.Namespace) -> None:
    from artmap_studio.cli.scores import by_class, describe_scores
    from artmap_studio.data.reading import read_table
    from artmap_studio.data.writing import check_format, formulas_among
    from artmap_studio.model.modelfile import read_model
    from artmap_studio.model.predictions import predict_table

    options, threads = ReadOptions.from_values(vars(arguments)), Settings(threads=arguments.threads).threads
    classifier = read_model(arguments.model)
    check_output(arguments.output, [arguments.model, arguments.data], classifier.provenance.fingerprints)
    check_format(arguments.output)
    with Progress(not arguments.quiet) as progress, ctrl_c_cancels(progress.job):
        table = read_table(arguments.data, options, progress.job, expected=classifier.encoder.columns, every_row=True)
        result = predict_table(classifier, table, progress.job, threads, reasons=True)
        result.save(arguments.output, progress.job)
    notes, scores = result.remarks(), result.scores
    if arguments.output.suffix.lower() != ".xlsx" and (risky := formulas_among(classifier.classes)):
        labels = listed(list(map(quoted, risky)))
        notes.append(
            f"Labels are written as they are, and a spreadsheet would run {labels}. To open it, save as .xlsx."
        )
    for note in () if arguments.quiet else notes:
        say(f"Note: {note}")
    counts = {label: int((result.predicted == place).sum()) for place, label in enumerate(classifier.classes)}
    if arguments.json:
        summary = {"rows": table.row_count, "predicted": counts, "unlike_training": int(result.unusual.sum())}
        summary["no_answer"] = int(result.referred.sum())
        scored = {"scored": scores.rows if scores else 0, "accuracy": scores and scores.accuracy}
        print(json.dumps(summary | scored | {"notes": notes}))
        return
    tally = [
        f"{count:,} with {class_name(classifier.target, label)}"
        for label, count in sorted(counts.items(), key=lambda item: -item[1])
        if count
    ]
    lines = [("Predicted", f"{counted(sum(counts.values()), 'row')}: {listed(tally, 8)}")]
    lines += [("No answer", counted(referred, "row"))] if (referred := int(result.referred.sum())) else []
    lines += [("Accuracy", describe_scores(scores))] if scores else []
    print(aligned([*lines, ("Saved", str(arguments.output))]))
    if scores:
        print("\n" + by_class(scores, classifier.target, classifier.classes, "Each class"))
