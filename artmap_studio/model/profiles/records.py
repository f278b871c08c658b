"""Profiles as they are stored."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored, to_stored
from artmap_studio.data.words import is_text

OCTILES = 8


@stored("Trait", "column phrase share elsewhere")
@dataclass(frozen=True)
class Trait:
    """Something that holds for most of a category's rows, and for fewer of the others."""

    column: str
    phrase: str  # "at least 18 and under 35", "male" or "missing"
    share: float  # of the category's rows
    elsewhere: float  # of all other rows

    def __str__(self) -> str:
        return f"{self.column} is {self.phrase}"


@stored("Profile", "rows right covered traits")
@dataclass(frozen=True)
class Profile:
    rows: int  # that the category wins
    right: int  # of those, the rows of its class
    covered: int  # and the rows that have all the traits
    traits: tuple[Trait, ...] = ()  # the most telling first


@stored("Profiles", "rows categories octiles")
@dataclass(frozen=True, eq=False)
class Profiles:
    rows: int  # the training rows that were looked at
    categories: tuple[Profile, ...]  # of every voter in turn
    octiles: np.ndarray  # (OCTILES, features): the middle of each eighth of a feature's values; reasons start from them

    def check(self, categories: int, features: int) -> None:
        """For profiles from a file: raise ValueError unless they fit a classifier of this size."""
        valid = type(self.rows) is int and len(self.categories) == categories
        valid = valid and self.octiles.shape == (OCTILES, features) and bool((abs(self.octiles - 0.5) <= 0.5).all())
        for profile in self.categories:
            counts = (profile.rows, profile.right, profile.covered)
            valid = valid and all(type(count) is int and 0 <= count <= profile.rows <= self.rows for count in counts)
            for trait in profile.traits:
                valid = valid and is_text(trait.column) and is_text(trait.phrase)
                valid = valid and 0 <= trait.share <= 1 and 0 <= trait.elsewhere <= 1
        require(valid, "its profiles are not valid")

    def to_json(self) -> dict[str, Any]:
        categories = [to_stored(each) | {"traits": list(map(to_stored, each.traits))} for each in self.categories]
        return {"rows": self.rows, "categories": categories, "octiles": self.octiles.T.astype(float).round(3).tolist()}

    @classmethod
    def from_json(cls, data: Any) -> Self:
        def trait(each: Any) -> Trait:
            return Trait(each["column"], each["phrase"], each["share"], each["elsewhere"])

        categories = tuple(
            Profile(each["rows"], each["right"], each["covered"], tuple(map(trait, each["traits"])))
            for each in data["categories"]
        )
        return cls(data["rows"], categories, np.array(data["octiles"], np.float32).T)
