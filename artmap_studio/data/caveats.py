"""What a reader of a run's scores must be told. Nothing heavy is imported."""

from dataclasses import dataclass

from artmap_studio.base.stored import stored


@stored("Caveat", "kind text column accuracy_without")
@dataclass(frozen=True)
class Caveat:
    kind: str
    text: str  # whole sentences, in plain text
    column: str | None = None
    accuracy_without: float | None = None  # of the same run without that column, on the same rows
