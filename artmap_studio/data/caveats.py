"""What a reader of a run's scores must be told. Nothing heavy is imported."""

from dataclasses import dataclass

from artmap_studio.base.stored import stored
from artmap_studio.data.words import quoted


@stored("Caveat", "kind text column accuracy_without")
@dataclass(frozen=True)
class Caveat:
    kind: str  # "giveaway"; "shared", of a test file that overlaps the training data; or "series"
    text: str  # whole sentences, in plain text
    column: str | None = None
    accuracy_without: float | None = None  # of the same run without that column, on the same rows


def giveaway(column: str) -> Caveat:
    """As it stands before any run has measured the accuracy without that column."""
    text = (
        f"{quoted(column)} gives the answer away: it alone tells the class of nearly every row. The score holds only "
        "if it is known beforehand."
    )
    return Caveat("giveaway", text, column)
