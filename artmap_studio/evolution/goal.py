"""What the answers are for. These settings change no network, so a finished run can take others at once."""

import re
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Declared, setting

AIMS = {
    "auto": "Automatic",
    "accuracy": "The most rows right",
    "balanced": "All classes equal",
    "winner": "The winning category's class",
}
_TARGETS = ("sensitivity", "precision", "miss_cost", "costs", "cutoff")


@dataclass(frozen=True)
class Goal(Declared):
    # fmt: off
    decide: str = setting(
        "auto", "Aim for", "accuracy answers the most probable class, balanced treats all classes as equal, and winner "
        "follows the winning category, as the papers do. auto is accuracy (winner for the papers' methods), unless "
        "that would find under half of the rarer of two classes: then it is balanced.", choices=AIMS)
    positive: str | None = setting(
        None, "Class to find", "The class that a sensitivity, precision, miss cost or cut-off is for. By default, the "
        "rarest.", kind=str)
    sensitivity: float | None = setting(
        None, "Sensitivity", "Find this share of the positive class, with as few false alarms as possible.",
        kind=float, low=0.01, high=1.0)
    precision: float | None = setting(
        None, "Precision", "Find as much of the positive class as possible, while this share of the alarms is right.",
        kind=float, low=0.01, high=1.0)
    miss_cost: float | None = setting(
        None, "Cost of a miss", "How many false alarms are as bad as missing one row of the positive class.",
        kind=float, low=0.001, high=100_000)
    costs: str | None = setting(
        None, "Costs", "The cost of each answer, with a row for each true class, both in the classes' order. For "
        "example, 0,1,1;5,0,1;20,5,0.", kind=str)
    cutoff: float | None = setting(
        None, "Cut-off", "Answer the positive class when its probability is above this. Among several classes, that "
        "is its probability against the likeliest other.", kind=float, low=0.0, high=1.0)
    certainty: float | None = setting(
        None, "Least certainty", "Give no answer where the predicted class is less probable than this, so that a "
        "person can decide.", kind=float, low=0.0, high=1.0)
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        given = ["decide"] * (self.decide != "auto") + [name for name in _TARGETS if getattr(self, name) is not None]
        if len(given) > 1:
            first, second = (name.replace("_", "-") for name in given[:2])
            raise UserError(f"Give --{first} or --{second}, not both: each sets the cut-off.")
        self.cost_rows()

    @property
    def aim(self) -> str:
        """The name of the setting that has a target, or else the value of `decide`."""
        return next((name for name in _TARGETS if getattr(self, name) is not None), self.decide)

    @property
    def goal(self) -> "Goal":
        """These settings alone, where they are part of a run's."""
        return Goal(**{item.name: getattr(self, item.name) for item in fields(Goal)})

    def with_goal(self, goal: "Goal") -> Self:
        return replace(self, **asdict(goal.goal))

    def cost_rows(self) -> tuple[tuple[float, ...], ...]:
        if self.costs is None:
            return ()
        try:
            rows = tuple(
                tuple(map(float, re.split(r"[,\s]+", row.strip()))) for row in self.costs.strip("; ").split(";")
            )
        except ValueError:
            rows = ()
        if len(rows) < 2 or not all(len(row) == len(rows) and all(0 <= cost < 1e15 for cost in row) for row in rows):
            raise UserError("Costs (--costs) must be a square table of numbers from 0 up, such as 0,1;10,0.")
        if any(row[place] > min(row) or row[place] == max(row) for place, row in enumerate(rows)):
            raise UserError(
                "In each row of the costs (--costs), the right answer must cost least, and some other more."
            )
        return rows


GOAL_NAMES = tuple(item.name for item in fields(Goal))
