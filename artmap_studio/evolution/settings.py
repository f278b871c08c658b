"""Every setting of a training run. This module imports nothing heavy, so forms and `--help` appear at once."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.families.contract import ArtParameters, LearningRules
from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import setting
from artmap_studio.data.words import name_key
from artmap_studio.evolution.goal import Goal

SHAPES = {**FAMILY_TITLES, "checklist": "Checklist"}
METHODS = {
    "refined": "Refined evolution",
    "paper": "The paper's evolution",
    "complete": "Train to completion",
    "one-epoch": "Train for one epoch",
    "validated": "Train with validation checks",
}
EFFORTS = {"quick": "Quick", "standard": "Standard", "thorough": "Thorough"}
RULE_SETTINGS = {  # the field of LearningRules that each sets
    "vigilance": "vigilance",
    "learning_rate": "rate",
    "match_tracking_epsilon": "epsilon",
    "error_tolerance": "error_tolerance",
    "max_categories": "max_categories",
}

_ONE_EPOCH = {"method": "one-epoch"}
_REFINED = {"method": ("refined",)}
_NETWORKS = {"family": ("auto", *FAMILY_TITLES)}
_CHECKLIST = {**_REFINED, "family": ("checklist",)}
_PAPER = {"method": ("paper",)}
_EVOLVED = {"method": ("refined", "paper")}
_SAMPLED = {**_EVOLVED, "sampling": (True,)}
_MODES = {"method": ("complete", "one-epoch", "validated")}
_VALIDATED = {"method": ("validated",)}
_ART = {"method": ("paper", *_MODES["method"])}
_NOT_GAM = {"family": ("auto", "fam", "eam")}


@dataclass(frozen=True)
class Settings(Goal):
    # fmt: off
    family: str = setting(
        "auto", "Shape", "The ARTMAP family, which sets the shape of a category. auto tries boxes, ellipsoids and "
        "Gaussians, and keeps the best. A checklist is a card of points that can be added up by hand.",
        choices={"auto": "Try all", **SHAPES})
    method: str = setting(
        "refined", "Method", "How the network is found. refined adds gradient steps to the evolution; paper is "
        "Genetic ARTMAP as published; the other three train one network (Modes 1, 2 and 3).", choices=METHODS)
    effort: str = setting(
        "standard", "Effort", "How long to search.", choices=EFFORTS, only=_REFINED)
    balanced: bool = setting(
        False, "Treat all classes as equally important", "Search for balanced accuracy, the mean of each class's "
        "sensitivity, and decide for it.",
        only=_EVOLVED)
    voters: int = setting(
        1, "Voters", "Networks that vote. Several, found on different folds and of different families, are more "
        "accurate than one, but are larger and harder to read. 9 is a good number.", low=1, high=99, advanced=True,
        only=_REFINED | _NETWORKS)
    max_categories: int | None = setting(
        None, "Largest size", "The most categories that a network may have. By default the method decides.",
        kind=int, low=2, high=1_000_000, only=_NETWORKS)
    max_conditions: int | None = setting(
        None, "Most conditions", "The most conditions that a checklist may have. By default it is 40, or more for "
        "many classes, and fewer are used where they are enough.", kind=int, low=1, high=60, only=_CHECKLIST)
    rising: str | None = setting(
        None, "Risk only rises with", "Columns of numbers, with commas between them. A higher value in one never "
        "lowers the checklist's risk of the class to find.", kind=str, only=_CHECKLIST)
    falling: str | None = setting(
        None, "Risk only falls with", "Columns of numbers, with commas between them. A higher value in one never "
        "raises the checklist's risk of the class to find.", kind=str, only=_CHECKLIST)
    sampling: bool = setting(
        True, "Sample the validation rows", "Score each generation on a fresh sample of the validation rows (the "
        "paper's \"New\", eq. 8) rather than on all of them (\"Old\").", only=_EVOLVED)
    half_width: float = setting(
        0.01, "Half-width", "How far a sampled error rate may be from the true one.", low=0.001, high=0.25,
        only=_SAMPLED)
    confidence: float = setting(
        0.99, "Confidence", "How sure it is that a sampled error rate is within the half-width.", low=0.5, high=0.9999,
        only=_SAMPLED)
    seed: int = setting(
        0, "Seed", "Fixes the split and every random choice. The same seed gives the same network.",
        low=0, high=2**31 - 1, advanced=True)
    threads: int | None = setting(
        None, "Threads", "How many cores to use; all of them by default. It never changes the result.",
        kind=int, low=1, high=256, advanced=True)
    last_fit: bool = setting(
        True, "Finish on training and validation rows", "Once the size is chosen, refine the network on training and "
        "validation rows together. The validation accuracy shown is the one from before.", advanced=True, only=_REFINED)

    population: int = setting(
        20, "Population", "Networks in each generation (Pop_size).", low=2, high=1000, advanced=True, only=_PAPER)
    elites: int = setting(
        3, "Elites", "The fittest networks, which pass on unchanged (NC_best).", low=0, high=999, advanced=True,
        only=_PAPER)
    tournament: int = setting(
        2, "Tournament size", "Networks that compete to be a parent.", low=1, high=1000, advanced=True, only=_PAPER)
    generations: int = setting(
        500, "Most generations", "The evolution ends here at the latest (Gen_max).", low=1, high=100_000, advanced=True,
        only=_EVOLVED)
    patience: int = setting(
        50, "Patience", "The evolution ends after this many generations without improvement.", low=1, high=100_000,
        advanced=True, only=_PAPER)
    tolerance: float = setting(
        0.0001, "Least improvement", "A smaller fall in fitness does not count as improvement.", low=0.0, high=1.0,
        advanced=True, only=_PAPER)
    size_weight: float = setting(
        0.01, "Price of size", "The most accuracy that is given up for a smaller network (alpha, eq. 3).",
        low=0.0, high=1.0, advanced=True, only=_PAPER)
    accuracy_weight: float = setting(
        0.5, "Weight of accuracy", "The share of a category's confidence factor that comes from its accuracy; the rest "
        "comes from how often it is selected (eq. 4).", low=0.0, high=1.0, advanced=True, only=_PAPER)
    mutation: float = setting(
        0.05, "Mutation", "The standard deviation of mutation for a category with no confidence.", low=0.0, high=1.0,
        advanced=True, only=_PAPER)
    lowest_vigilance: float | None = setting(
        None, "Lowest vigilance", "The first generation's vigilances are spread evenly from here. By default it is "
        "0.", kind=float, low=0.0, high=1.0, advanced=True, only=_PAPER)
    highest_vigilance: float | None = setting(
        None, "Highest vigilance", "The first generation's vigilances are spread evenly up to here. By default it "
        "suits the family.", kind=float, low=0.0, high=1.0, advanced=True, only=_PAPER)

    vigilance: float = setting(
        0.0, "Vigilance", "How closely a row must match a category to join it (baseline rho). Higher values make more, "
        "smaller categories.", low=0.0, high=1.0, only=_MODES)
    check_interval: int = setting(
        100, "Check every", "Rows learned between two checks of the validation set.", low=1, high=10_000_000,
        only=_VALIDATED)
    epochs: int | None = setting(
        None, "Epochs", "Passes over the training rows. By default it is 1, and in the paper's method it suits the "
        "family.", kind=int, low=1, high=1000, advanced=True, only={"method": ("paper", "validated")})
    presentation_order: str = setting(
        "random", "Presentation order", "The order in which the training rows are learned: shuffled by the seed, or as "
        "they stand in the file.", choices={"random": "Random", "file": "File order"}, advanced=True, only=_MODES)
    error_tolerance: float = setting(
        0.0, "Error tolerance", "A category may learn a row of another class while such rows stay within this share "
        "of its rows. Above 0 the network is ssFAM, ssEAM or ssGAM.", low=0.0, high=1.0, advanced=True, only=_MODES)
    learning_rate: float = setting(
        1.0, "Learning rate", "How much of the way to a new row a box or an ellipsoid grows. 1 is fast learning.",
        low=0.001, high=1.0, advanced=True, only=_ART | _NOT_GAM)
    match_tracking_epsilon: float = setting(
        0.000001, "Match-tracking epsilon", "How far past a wrong category's match the vigilance is raised. Below 0 "
        "(MT-), the search may go on to a category that matches a little worse.", low=-0.5, high=0.5, advanced=True,
        only=_ART)
    choice_parameter: float | None = setting(
        None, "Choice parameter", "Beta in FAM's and EAM's choice value. By default it is 0.01, and 0.001 for "
        "ellipsoids in the paper's method.", kind=float, low=0.000001, high=100.0, advanced=True, only=_ART | _NOT_GAM)
    axis_ratio: float | None = setting(
        None, "Axis ratio", "The ratio of a new ellipsoid's short axes to its long one (mu, EAM). By default it is "
        "0.8, and in the paper's method the first networks differ in it.", kind=float, low=0.05, high=1.0,
        advanced=True, only=_ART | {"family": ("auto", "eam")})
    initial_spread: float | None = setting(
        None, "Initial spread", "The standard deviation of a new Gaussian (gamma, GAM). By default it is 0.11, and in "
        "the paper's method the first networks differ in it.", kind=float, low=0.001, high=10.0, advanced=True,
        only=_ART | {"family": ("auto", "gam")})
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.family == "checklist" and self.method != "refined":
            raise UserError(
                f"Only the refined method can make a checklist, and the method (--method) is {self.method}."
            )
        if self.method == "paper" and self.elites >= self.population:
            raise UserError(f"The population ({self.population}) must be larger than its elites ({self.elites}).")
        low, high = self.lowest_vigilance, self.highest_vigilance
        if self.method == "paper" and low is not None and high is not None and low > high:
            raise UserError(f"The lowest vigilance ({low:g}) must not be above the highest ({high:g}).")

    def directed(self, column: str, direction: int) -> Self:
        """With this column free (0), or one with which a checklist's risk only rises (1) or only falls (-1)."""
        rising, falling = (
            [name for name in column_names(names) if name_key(name) != name_key(column)] + [column] * (direction == own)
            for names, own in ((self.rising, 1), (self.falling, -1))
        )
        return replace(self, rising=column_list(rising), falling=column_list(falling))

    @property
    def families(self) -> tuple[str, ...]:
        return tuple(FAMILY_TITLES) if self.family == "auto" else (self.family,)

    @property
    def evolves(self) -> bool:
        """Whether there is a population, rather than one network in training."""
        return self.method in _EVOLVED["method"]

    @property
    def balances(self) -> bool:
        """Whether accuracy means balanced accuracy."""
        return self.balanced and self.method in _EVOLVED["method"]

    @property
    def votes(self) -> int:
        """How many networks the classifier has."""
        return self.voters if self.method == "refined" and self.family in ("auto", *FAMILY_TITLES) else 1

    @property
    def usual_aim(self) -> str:
        """What `decide` starts from while it is automatic."""
        return "winner" if self.method != "refined" else "balanced" if self.balanced else "accuracy"

    @property
    def art(self) -> ArtParameters:
        """The parameters of a training mode's network."""
        return ArtParameters(self.choice_parameter or 0.01, self.axis_ratio or 0.8, self.initial_spread or 0.11)

    @property
    def rules(self) -> LearningRules:
        """How the network learns rows. The paper's method has no one vigilance, and leaves it at 0."""
        rules = LearningRules(**{field: getattr(self, name) for name, field in RULE_SETTINGS.items()})
        return replace(rules, vigilance=0.0, error_tolerance=0.0) if self.evolves else rules

    @classmethod
    def for_rules(cls, rules: LearningRules | None, changes: Mapping[str, Any]) -> Self:
        """Settings for one epoch under these rules, but for those of them that `changes` has by a setting's name."""
        values = {name: getattr(rules or LearningRules(), field) for name, field in RULE_SETTINGS.items()}
        return cls.from_values({name: changes.get(name, value) for name, value in values.items()} | _ONE_EPOCH)


def column_names(text: str | None) -> list[str]:
    """The names in a setting that lists columns. As in a CSV file, one with a comma stands in double quotes."""
    lines = csv.reader((text or "").splitlines(), skipinitialspace=True)
    return [name.strip() for line in lines for name in line if name.strip()]


def column_list(names: list[str]) -> str | None:
    """The inverse of `column_names`."""
    return ",".join('"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name for name in names) or None
