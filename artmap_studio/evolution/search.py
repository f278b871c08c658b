"""The engine's front door: the search that the settings ask for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.evolution.checklist.search import ChecklistEvolution
from artmap_studio.evolution.modes.search import Complete, OneEpoch, Validated
from artmap_studio.evolution.paper.search import PaperEvolution
from artmap_studio.evolution.records import Generation, Outcome, Problem, front_of
from artmap_studio.evolution.refined.search import RefinedEvolution
from artmap_studio.evolution.refined.voters import Voting
from artmap_studio.evolution.settings import Settings


class Search(Protocol):
    def generations(self) -> Iterator[Generation]:
        """Does the work as it is asked for each record. Raises Cancelled inside a step once the workers' job is."""

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """The best so far, at any time after the first record. In a `hurry` it scores no more rows to decide."""


FamilySearch = Callable[[Problem, Settings, str, WorkerPool], Search]


class EachFamily:
    """One family's search after another's. The most accurate result wins, and the smallest among equals."""

    def __init__(self, search: FamilySearch, problem: Problem, settings: Settings, workers: WorkerPool) -> None:
        self._searches = [search(problem, settings, family, workers) for family in settings.families]
        self._started: dict[int, int] = {}  # for each search that gave a record, how many records came before it

    def generations(self) -> Iterator[Generation]:
        number = 0
        for index, search in enumerate(self._searches):
            for record in search.generations():
                self._started.setdefault(index, number)
                number += 1
                yield replace(record, number=number, progress=(index + record.progress) / len(self._searches))

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        outcomes = {before: self._searches[index].conclude(workers, hurry) for index, before in self._started.items()}
        choices = tuple(outcome.best for outcome in outcomes.values())
        front = front_of(choices)
        before, winner = next(item for item in outcomes.items() if item[1].best is front[-1])
        return replace(winner, front=front, by_family=choices, kept=before + winner.kept)


_BY_FAMILY: dict[str, FamilySearch] = {
    "paper": PaperEvolution,
    "complete": Complete,
    "one-epoch": OneEpoch,
    "validated": Validated,
}


def start_search(problem: Problem, settings: Settings, workers: WorkerPool) -> Search:
    if settings.family == "checklist":
        return ChecklistEvolution(problem, settings, workers)
    if settings.max_categories and settings.max_categories < problem.classes:
        raise UserError(
            f"The largest size is {settings.max_categories}, but the {problem.classes} classes need a category each."
        )
    if settings.method == "refined":
        return (Voting if settings.votes > 1 else RefinedEvolution)(problem, settings, workers)
    return EachFamily(_BY_FAMILY[settings.method], problem, settings, workers)
