"""`artmap learn`: teach a saved network more rows."""

from __future__ import annotations

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.cli.console import Progress, ctrl_c_cancels, say
from artmap_studio.cli.flags import add_settings
from artmap_studio.cli.summary import aligned
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.words import counted, listed, match_classes, natural_order, quoted
from artmap_studio.evolution.settings import RULE_SETTINGS, Settings

if TYPE_CHECKING:
    import numpy as np

    from artmap_studio.data.table import Table
    from artmap_studio.model.classifier import Classifier

SUMMARY = "Teach a network of the papers' methods more rows or new classes, without the old rows."

_ODD_CELLS = {
    "outside": "Numbers outside the model's range were learned as its nearer end",
    "unseen": "Text values that the model has never seen were learned as none of its values",
    "stray": "Cells that hold no number were learned as missing",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "artmap learn MODEL.json DATA --output NEW.json [options]"
    add = parser.add_argument
    add("model", metavar="MODEL.json", type=Path, help="A model from any --method but refined.")
    add("data", metavar="DATA", type=Path, help="A table with the model's columns and target. It is learned in order.")
    add("--output", metavar="NEW.json", type=Path, help="Where to save the new model. It cannot be MODEL.json.")
    add("--json", action="store_true", help="Print the result as one JSON object.")
    add("--quiet", action="store_true", help="Show no progress bar and no notes.")
    rules = parser.add_argument_group("learning", "By default, each is as the model was trained.")
    for item in Settings.declarations():
        if item.name in RULE_SETTINGS:
            metavar = "N" if item.kind is int else "X"
            rules.add_argument(item.flag, type=item.kind, metavar=metavar, default=argparse.SUPPRESS, help=item.help)
    add_settings(parser, ReadOptions, "reading")


def run(arguments: argparse.Namespace) -> None:
    from artmap_studio.data.dataset import Sources, class_indices
    from artmap_studio.data.reading import read_table
    from artmap_studio.model.modelfile import read_model, save_model
    from artmap_studio.model.training.online import learn_more, learning_network

    values, old = vars(arguments), read_model(arguments.model)
    learning_network(old)
    rules = Settings.for_rules(old.learning.rules if old.learning else None, values).rules
    if arguments.output:
        check_output(arguments.output, [arguments.model, arguments.data], old.provenance.fingerprints)
    with Progress(not arguments.quiet) as progress, ctrl_c_cancels(progress.job):
        needed = [old.target, *old.encoder.columns]
        read = read_table(arguments.data, ReadOptions.from_values(values), progress.job, expected=needed)
        table, rows, added = _labelled(read, old)
        classes = tuple(sorted([*old.classes, *added], key=natural_order)) if added else old.classes
        old.encoder.check_numbers(table)
        x, y = old.encoder.encode(table, rows, progress.job), class_indices(table, old.target, classes)[rows]
        before = float((old.predict(x) == class_indices(table, old.target, old.classes)[rows]).mean())
        progress.show("Learning", 0.0)
        new = learn_more(old, x, y, classes, rules, job=progress.job)[0]
        if arguments.output:
            fingerprints = old.provenance.fingerprints + new.trained_on(Sources(read)).provenance.fingerprints
            provenance = replace(new.provenance, fingerprints=tuple(dict.fromkeys(fingerprints)))
            save_model(replace(new, provenance=provenance), arguments.output)
    notes = _notes(old, new, table, len(rows))
    for note in () if arguments.quiet else notes:
        say(f"Note: {note}")
    if arguments.json:
        summary = {"rows": len(rows), "categories": new.size, "categories_before": old.size, "new_classes": added}
        print(json.dumps(summary | {"accuracy_before": before, "notes": notes}))
        return
    lines = [("Learned", f"{counted(len(rows), 'row')}, of which the model had {before:.1%} right beforehand")]
    lines += [("New classes", listed(list(map(quoted, added)), 12))] if added else []
    lines += [("Categories", f"{new.size:,}, from {old.size:,}")]
    print(aligned([*lines, ("Saved", str(arguments.output or "no; add --output NEW.json to keep the model"))]))


def _labelled(table: Table, classifier: Classifier) -> tuple[Table, np.ndarray, list[str]]:
    """The table with its labels named as in training, the rows that have one, and the labels that are new."""
    from artmap_studio.data.dataset import labelled_rows
    from artmap_studio.data.encoding.fitting import tally
    from artmap_studio.data.schema.classes import relabelled

    target, classes = classifier.target, classifier.classes
    if renamed := classifier.provenance.renamed:
        table = relabelled(table, target, {label: label for label in classes} | dict(renamed))
    rows = labelled_rows(table, target, classes)
    if not len(rows):
        raise UserError(f"No row of {table.name} has a label in {quoted(target)}, so there is nothing to learn.")
    labels = tally(table.column(target).labels, rows, merge_case=True)
    added = [label for label, place in zip(labels, match_classes(labels, classes), strict=True) if place < 0]
    return table, rows, sorted(added, key=natural_order)


def _notes(old: Classifier, new: Classifier, table: Table, learned: int) -> list[str]:
    from artmap_studio.evolution.modes.search import LARGEST

    notes, oddities = [], old.encoder.oddities(table)
    if learned < table.row_count:
        notes.append(f"Left out {counted(table.row_count - learned, 'row')} with no label or the wrong length.")
    for kind, text in _ODD_CELLS.items():
        if found := [f"{len(each.rows):,} in {quoted(each.column)}" for each in oddities if each.kind == kind]:
            notes.append(f"{text}: {listed(found)}.")
    if not old.learning:
        notes.append("The model does not record its vigilance, so that is 0 unless you give --vigilance.")
    if old.decision.rule != "winner":
        notes.append("The model's cut-off was chosen for its old scores. The new model follows its winning category.")
    if new.learning and new.size >= (new.learning.rules.max_categories or LARGEST):
        notes.append("The network is at its largest size (--max-categories), so it makes no more categories.")
    return notes
