"""What the Evolve page says. Every accuracy names the rows that it came from."""

import numpy as np

from artmap_studio.checklist.lists import AnyNetwork, Checklist, length_text
from artmap_studio.data.words import counted
from artmap_studio.evaluate.measure import measure_of
from artmap_studio.evaluate.parts import leading_rows, leading_scores
from artmap_studio.evaluate.statements import figure_text, quality_text
from artmap_studio.evaluate.verdict import size_text, verdict
from artmap_studio.evolution.records import Generation
from artmap_studio.evolution.sampling import bounded_error, sample_size
from artmap_studio.evolution.settings import SHAPES, Settings
from artmap_studio.gui.text import categories, percent
from artmap_studio.model.run import Run


def size(network: AnyNetwork) -> str:
    if isinstance(network, Checklist):
        return f"a checklist of {length_text(network)}"
    return f"{categories(network.size)} ({network.family_name.upper()})"


def standing(record: Generation, settings: Settings, validation_rows: int) -> str:
    """The best network of a generation."""
    rows = f"{record.sample_size:,} {'sampled ' if record.sample_size < validation_rows else ''}validation rows"
    if record.check is None:
        balanced = _balanced(settings) if record.best.auc is None else ""
        voter = "a voter of " if settings.votes > 1 else ""
        return f"{quality_text(record.best)}{balanced} on {rows}, {voter}{size(record.best.network)}"
    now = f"{categories(record.check.size)} ({record.track.upper()})"
    return f"{percent(record.check.accuracy)} on {rows}, {now}"


def moment(record: Generation) -> str:
    if record.check is None:
        return f"Generation {record.number:,}"
    return f"After {counted(record.check.patterns_seen, 'row')}"


def result(run: Run) -> str:
    """By the measure and the rows that Results leads with."""
    measure, classifier = measure_of(run), run.classifier
    figure = figure_text(leading_scores(run).estimate(measure).value, measure)
    figure = {"auc": f"AUC {figure}", "balanced_accuracy": f"{figure} balanced"}.get(measure, figure)
    rows = leading_rows(run).partition(", before")[0]
    return f"{figure} on {rows}, {size_text(classifier) if len(classifier.networks) > 1 else size(classifier.network)}"


def ending(name: str, run: Run) -> str:
    """What the model finds, and how it came about."""
    how = run.reason
    if run.edited:
        how = "You have changed this checklist by hand."
    elif run.outcome.front[run.chosen] is not run.outcome.best:
        how = f"This is your pick from the front. The run recommended {size(run.outcome.best.network)}."
    elif len(run.outcome.by_family) > 1 and not run.stopped:
        how = f"{SHAPES[run.outcome.best.network.family_name]} won."
    return f"{verdict(run).answer} {name} took {duration(run.seconds.total)}. {how}"


def search(run: Run) -> str:
    """Why it ended, and how each family did."""
    if len(tried := run.outcome.by_family) < 2:
        return run.reason
    scores = "; ".join(
        f"{each.network.family_name.upper()} {quality_text(each)} with {length_text(each.network)}" for each in tried
    )
    return f"{run.reason} On validation rows{_balanced(run.settings, ', balanced')}: {scores}."


def guessing(record: Generation, settings: Settings, validation_y: np.ndarray) -> str:
    """What a plain accuracy must be read against, if one class has most of the rows."""
    share = np.bincount(validation_y).max() / len(validation_y)
    plain = record.best.auc is None and not settings.balances
    return f" Always giving the commonest class would score {percent(share)}." if plain and share > 2 / 3 else ""


def duration(seconds: float) -> str:
    return f"{max(seconds, 0.1):.1f}\N{NO-BREAK SPACE}s" if seconds < 100 else f"{seconds / 60:.0f} minutes"


def sampling(settings: Settings, rows: int | None) -> str:
    """The rows that eq. 8 asks for, and what that saves on a validation set of this size."""
    if not settings.sampling:
        return "Every generation is scored on all the validation rows."

    def needed(error: float) -> int:
        return sample_size(error, settings.half_width, settings.confidence)

    text = f"That asks for {needed(0.1):,} rows at 10% error, and {needed(0.5):,} at the most."
    if rows is None:
        return text
    if needed(0.5) < rows:
        return f"{text} You have {rows:,}, so it skips at least {(rows - needed(0.5)) * 100 // rows}% of them."
    if needed(bounded_error(0, rows, settings.confidence)) >= rows:
        return f"{text} You have {rows:,}, so sampling saves nothing."
    even = (1 - (1 - rows / needed(0.5)) ** 0.5) / 2  # the error rate that asks for all the rows
    return f"{text} You have {rows:,}, so sampling saves nothing until the error is under {even:.1%}."


def _balanced(settings: Settings, word: str = " balanced") -> str:
    return word if settings.balances else ""
