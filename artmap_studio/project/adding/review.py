"""What adding a file's rows would do, and how the current model does on them. Nothing is changed here."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.arrangement import arrange
from artmap_studio.data.dataset import Sources, labelled_rows
from artmap_studio.data.limits import check_shape
from artmap_studio.data.notices import reading_notices
from artmap_studio.data.schema.classes import relabelled
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.table import Table
from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.predictions import predict_table
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores
from artmap_studio.project.adding.appending import aligned, appended, only, repeated, row_keys
from artmap_studio.project.adding.shift import Shift, find_shifts
from artmap_studio.project.records import Project, SavedRun

_RARE_COPIES = 0.02  # where a table has fewer repeated rows than this share, a repeat is no coincidence
_NEARLY_ALL = 0.95


@dataclass(frozen=True, eq=False)
class Basis:
    """What the rows are added to, and how to train again afterwards."""

    sources: Sources
    plan: Plan
    settings: Settings
    judged: SavedRun | None  # the run whose classifier is tried on them


@dataclass(frozen=True, eq=False)
class Addition:
    """To take the rows in, train on `sources` with the plan and settings of the basis."""

    sources: Sources
    rows: int  # that are added
    repeats: int  # rows of the file that the project has already
    keeps_repeats: bool
    scores: Scores | None  # of the judged run, on the rows that are new to it
    shifts: list[Shift]
    notes: list[str]


def basis_of(project: Project) -> Basis:
    """The open data with its column choices, and the run on show with its settings, if that run is about them."""
    sources, plan = project.sources, project.plan
    if not (sources and plan):
        raise UserError("This project has no data to add rows to.")
    saved = None if project.current is None else project.runs[project.current]
    if saved and _same_question(saved.run.plan, plan) and saved.sources.table.names == sources.table.names:
        return Basis(sources, plan, saved.run.settings, saved)
    return Basis(sources, plan, project.settings, None)


def _same_question(one: Plan, other: Plan) -> bool:
    return (one.target, one.renamed) == (other.target, other.renamed)


def review_rows(basis: Basis, new: Table, keep_repeats: bool | None = None, job: Job | None = None) -> Addition:
    """Match `new` to the main table by column name. Raises UserError if it lacks a column that is used, or labels.

    Repeated rows are left out unless they can be coincidences, or unless `keep_repeats` says otherwise.
    """
    job, sources, table, run = job or Job(), basis.sources, basis.sources.table, basis.judged and basis.judged.run
    job.report("Matching the columns")
    known = run if run and run.plan == basis.plan else arrange(sources, basis.plan, basis.settings.seed, job)
    schema = known.schema
    used = {known.split.time_column, *(name for name in table.names if schema.role(name) != "ignored")}
    used.update(run.classifier.encoder.columns if run else ())
    new.require([name for name in table.names if name in used], "that the project uses")
    found = dict(zip(table.names, new.find_all(table.names), strict=True))
    fitted = aligned(table, new, schema, job)

    shared = [name for name, column in found.items() if column is not None]
    repeats, coincidental = _repeats(sources, fitted, shared, schema, job)
    keeps = coincidental if keep_repeats is None else keep_repeats
    added = fitted if keeps or not repeats.any() else only(fitted, np.flatnonzero(~repeats))
    if not added.row_count:
        raise UserError(f"The project has every row of {new.name} already.")

    def named(rows: Table) -> Table:
        return relabelled(rows, schema.target, sources.renaming(basis.plan))

    if not len(labelled := labelled_rows(named(added), schema.target)):
        raise UserError(f"No new row of {new.name} has a label in {quoted(schema.target)}. To label rows, use Predict.")
    check_shape("The table with these rows", table.row_count + added.row_count, len(table.names))

    earlier, usable = named(table), named(only(added, labelled))
    shifts = find_shifts(only(earlier, labelled_rows(earlier, schema.target)), usable, schema, job)
    notes = _on_labels(earlier, usable, schema)
    if unlabelled := added.row_count - usable.row_count:
        notes.append(f"Not learned from, for want of a label or of whole cells: {counted(unlabelled, 'row')}.")
    if extra := [quoted(column.name) for column in new.columns if column not in found.values()]:
        notes.append(f"Left out, as the project has no such column: {listed(extra)}.")
    notes += [notice.text for notice in reading_notices(new)]
    unseen = labelled_rows(named(fitted), schema.target)  # rows that the model has learned from would flatter it
    unseen = unseen if coincidental else unseen[~repeats[unseen]]
    scores = _scores(run, only(fitted, unseen), schema, job) if run and len(unseen) else None
    whole = replace(sources, table=appended(table, added))
    return Addition(whole, added.row_count, int(repeats.sum()), keeps, scores, shifts, notes)


def _repeats(sources: Sources, new: Table, names: list[str], schema: Schema, job: Job) -> tuple[np.ndarray, bool]:
    """The rows that the project has, and whether they may be other cases that merely have the same cells.

    They are not if its own rows seldom repeat, if the file was read before, or if it has nearly all of the old rows, as
    an export of everything so far does. Rows of a separate test file count too, as they must not be learned from.
    """
    names = [name for name in names if all(table.find(name) is not None for table in sources.tables)]
    others = [aligned(sources.table, table, schema, job) for table in sources.tables[1:]]
    *known, keys = row_keys([sources.table, *others, new], names, schema, job)
    repeats, own = repeated(np.concatenate(known), keys), known[0]
    read_before = any(each in table.fingerprints for each in new.fingerprints[1:] for table in sources.tables)
    often = len(np.unique(own)) < (1 - _RARE_COPIES) * len(own)
    return repeats, bool(often and not read_before and repeated(keys, own).mean() < _NEARLY_ALL)


def _on_labels(table: Table, new: Table, schema: Schema) -> list[str]:
    notes, known = [], set(table.column(schema.target).labels.values)
    if classes := [quoted(label) for label in new.column(schema.target).labels.values if label not in known]:
        notes.append(f"New in {quoted(schema.target)}, and so always missed by the current model: {listed(classes)}.")
    if schema.group:
        known, labels = set(table.column(schema.group).labels.values) - {""}, new.column(schema.group).labels
        if rows := int(labels.counts[[value in known for value in labels.values]].sum()):
            notes.append(
                f"{counted(rows, 'new row')} {'has' if rows == 1 else 'have'} a {quoted(schema.group)} that the "
                "project has already. A model tends to do better on those than on strangers."
            )
    return notes


def _scores(run: Run, new: Table, schema: Schema, job: Job) -> Scores:
    made = predict_table(run.classifier.standalone(), new, job)
    assert made.scores and made.actual is not None  # every row has a label
    if not schema.group:
        return made.scores
    known, units = made.actual >= 0, new.column(schema.group).labels.codes
    units = np.concatenate([units[known], units[~known]])
    return Scores.of(made.actual[known], made.predicted[known], made.probabilities[known], made.scores.unknown, units)
