"""What the Evolve page says. Every accuracy names the rows that it came from."""

from artmap_studio.checklist.lists import AnyNetwork, Checklist, length_text
from artmap_studio.data.words import counted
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
        return f"{percent(record.best.accuracy)}{_balanced(settings)} on {rows}, {size(record.best.network)}"
    now = f"{categories(record.check.size)} ({record.track.upper()})"
    return f"{percent(record.check.accuracy)} on {rows}, {now}"


def moment(record: Generation) -> str:
    if record.check is None:
        return f"Generation {record.number:,}"
    return f"After {counted(record.check.patterns_seen, 'row')}"


def result(run: Run) -> str:
    scores, part = (run.test, "test") if run.test else (run.validation, "validation")
    accuracy = scores.balanced_accuracy if run.settings.balances else scores.accuracy
    rows = counted(scores.rows, f"{part} row")
    return f"{percent(accuracy)}{_balanced(run.settings)} on {rows}, {size(run.classifier.network)}"


def ending(run: Run) -> str:
    """Why it ended, and which family won."""
    text, tried = f"{run.reason} It took {duration(run.seconds.total)}.", run.outcome.by_family
    if run.edited:
        return f"You have changed this checklist by hand. {text}"
    if run.outcome.front[run.chosen] is not run.outcome.best:
        return f"This is your pick from the front. The run recommended {size(run.outcome.best.network)}. {text}"
    if len(tried) > 1:
        scores = "; ".join(
            f"{each.network.family_name.upper()} {percent(each.accuracy)} with {each.network.size:,}" for each in tried
        )
        winner = SHAPES[run.outcome.best.network.family_name]
        text = f"{winner} won. On validation rows{_balanced(run.settings, ', balanced')}: {scores}. {text}"
    return text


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
