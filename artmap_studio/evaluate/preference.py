"""Whether to prefer a checklist to a network. Only rows that neither learned from decide, and never the test rows."""

from dataclasses import replace

import numpy as np

from artmap_studio.checklist.lists import length_text
from artmap_studio.evaluate.judged import Judged, lead
from artmap_studio.model.run import Run

_CLEAR_LOSS = 0.03  # of AUC
_MANY_CLASSES, _MANY_COLUMNS = 5, 50


def recommendation(network_run: Run, checklist_run: Run) -> tuple[bool, str]:
    """Whether the checklist is recommended, and a sentence that says what it costs. The runs share their split."""
    if not (network_run.cutoff_rows and checklist_run.cutoff_rows):
        return False, ""
    network, checklist = _held_out(network_run), _held_out(checklist_run)
    rows = min(len(network.y), len(checklist.y))  # only one of them may have had further folds
    network, checklist = _first(network, rows), _first(checklist, rows)
    if not np.array_equal(network.y, checklist.y):
        return False, ""
    theirs, own = network.scores().auc, checklist.scores().auc
    figures = f"AUC {own:.3f} against {theirs:.3f} on {rows:,} held-out rows"
    name, ahead = f"The checklist of {length_text(checklist_run.classifier.network)}", lead(checklist, network, "auc")
    if ahead > 0:
        return True, f"{name} is recommended: it does better than the network ({figures})."
    if ahead == 0 and theirs - own >= _CLEAR_LOSS:
        return False, f"{name} seems to do worse than the network, though rows are few ({figures})."
    if ahead == 0:
        return True, f"{name} is recommended: it is not measurably worse ({figures})."
    if theirs - own < _CLEAR_LOSS:
        return False, f"{name} is easier to read than the network, but a little worse ({figures})."
    return False, f"{name} does clearly worse than the network ({figures}).{_cause(checklist_run)}"


def _held_out(run: Run) -> Judged:
    assert run.cutoff_rows and run.forerunner
    predicted, probabilities = run.cutoff_rows.answers(run.forerunner.calibration, run.forerunner.decision)
    y, units = run.cutoff_rows.y, run.split.units[1]
    # The validation rows come first, unless they were sampled. Rows of further folds count one by one.
    own = np.arange(len(y), dtype=np.int32) + (units.max(initial=0) + 1)
    if len(units) == run.validation.rows - run.validation.unknown <= len(y):
        own[: len(units)] = units
    return Judged(run.classifier.classes, y, predicted, probabilities, own, own[:0])


def _first(judged: Judged, rows: int) -> Judged:
    return replace(
        judged, **{name: getattr(judged, name)[:rows] for name in ("y", "predicted", "probabilities", "units")}
    )


def _cause(run: Run) -> str:
    if len(run.classifier.classes) >= _MANY_CLASSES:
        return f" A short card has too few conditions for {len(run.classifier.classes):,} classes."
    if len(run.classifier.encoder.inputs) >= _MANY_COLUMNS:
        return " The answer is spread over more columns than a short card can hold."
    return " Its steps cannot follow this data's borders as closely."
