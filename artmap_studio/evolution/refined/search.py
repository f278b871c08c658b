"""The refined method: gradient steps place the categories, and evolution decides how many there are and where.

Each family has its own population, which keeps the fittest network of each size. A child is a change of structure to
one of the best, refined by gradient steps on training rows and scored on validation rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.folds import Fold, folds_of, needs_folds
from artmap_studio.evolution.records import NO_ROWS, Candidate, Generation, Outcome, Problem, Seconds
from artmap_studio.evolution.refined import linear
from artmap_studio.evolution.refined.batches import class_importance, make_batches
from artmap_studio.evolution.refined.effort import FEW_ROWS_TO_VOTE, Effort, effort_of
from artmap_studio.evolution.refined.initialisation import ClassSample
from artmap_studio.evolution.refined.offspring import Child, FoldRows, children_of, first_generation
from artmap_studio.evolution.refined.refinement import refine, steps_for, work_of
from artmap_studio.evolution.refined.selection import (
    Member,
    Scorer,
    by_merit,
    front_among,
    or_smaller,
    price_among,
    recommend,
    shown_front,
)
from artmap_studio.evolution.settings import Settings
from artmap_studio.evolution.stopwatch import Stopwatch
from artmap_studio.evolution.validation import Sample, Validation, class_weights

LARGEST = 1000  # categories, unless the settings say otherwise
_LARGEST_VOTER = 230  # categories
_CLEAR_LEAD = 1.5  # standard errors
_RARE = 1 / 3  # of the rows, for one of two classes
_RUNG = 1.2  # sizes within this ratio compete for one place in a population


@dataclass(eq=False)
class _Population:
    family: str
    rng: np.random.Generator
    members: list[Member] = field(default_factory=list)  # the best first
    work: float = 0.0
    generations: int = 0
    stale: int = 0
    behind: bool = False  # another family leads

    def admit(self, children: list[Member], classes: int, effort: Effort) -> None:
        price = price_among(self.members + children, effort)
        before = min((member.merit(price) for member in self.members), default=math.inf)
        rungs: dict[int, Member] = {}
        for member in sorted(self.members + children, key=lambda member: member.fitness):
            rungs.setdefault(math.ceil(math.log(member.size / classes, _RUNG)), member)
        self.members = by_merit(list(rungs.values()), effort)
        now = self.members[0].merit(price)
        self.stale = 0 if now < before - min(0.0003, 0.01 * now) else self.stale + 1
        self.generations += 1

    def give_up_if_behind(self, leader: Member, classes: int, effort: Effort) -> None:
        """A family that has stalled behind another gets less patience. With many classes, a change touches few."""
        best = self.members[0]
        self.behind = best is not leader
        if self.behind and self.stale > classes // 3 + (leader.lead_over(best) < 0.5):
            self.stale = max(self.stale, effort.patience)

    def spent(self, effort: Effort, generations: int) -> float:
        """The share of its effort that is used up."""
        return (
            1.0
            if self.stale >= effort.patience
            else min(max(self.generations / generations, self.work / effort.work), 1)
        )


def votes_across_folds(problem: Problem, settings: Settings) -> bool:
    """On few rows, a voter that is chosen on one fold is mostly the luckiest there, which makes the vote too sure.

    A few voters would all be found on one fold, and then it takes more rows to set their cut-off by.
    Wide tables are left out, as their voters are mostly the linear network, which is not chosen among many.
    """
    rows = len(problem.train_y) + len(problem.validation_y)
    few = rows < FEW_ROWS_TO_VOTE or (settings.voters <= len(settings.families) and needs_folds(problem))
    return few and problem.train_x.shape[1] < rows


class RefinedEvolution:
    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        workers: WorkerPool,
        voting: tuple[int, tuple[str, ...]] | None = None,
    ) -> None:
        """`voting` makes it one of the searches for voters: its turn among them, and the families to give."""
        turn, families = voting or (0, settings.families)
        self._settings, self._workers, self._classes = settings, workers, problem.classes
        self._seed = [settings.seed, turn] if turn else [settings.seed]
        folded = votes_across_folds(problem, settings) if voting else needs_folds(problem)
        self._splits = folds_of(problem, settings.seed) if folded else [Fold(problem, NO_ROWS)]
        self._effort = effort_of(settings, len(self._splits) > 1, problem)
        self._class_rows = np.bincount(problem.train_y)
        largest = settings.max_categories or (max(_LARGEST_VOTER, 3 * problem.classes) if voting else LARGEST)
        self._limit = max(min(largest, len(problem.train_y) // 3), problem.classes)
        self._populations = [
            _Population(family, np.random.default_rng([*self._seed, *family.encode()])) for family in families
        ]
        self._races = not voting and settings.effort != "thorough"
        self._wide = problem.train_x.shape[1] >= linear.WIDE * len(problem.train_y)
        self._tries_linear = linear.FAMILY in families and linear.suits(*problem.train_x.shape)
        self._linear: Member | None = None  # it is no parent: gradient steps would undo it
        self._samples: list[Sample] = []
        self._reason = ""
        # Families join a generation apart, and a vote needs a network of each.
        self._last = settings.generations and max(settings.generations, len(families) if voting else 1)

    def generations(self) -> Iterator[Generation]:
        effort, watch = self._effort, Stopwatch()
        self._set_up()
        watch.charge("training")
        # Little data holds little structure to find, and a long search would only find the validation rows' quirks.
        longest = effort.generations if len(self._splits) == 1 else math.ceil(effort.generations / 3)
        error, number = None, 0
        while not self._reason:
            number += 1
            seen = self._samples[0].rows if self._samples else 0
            self._score_on([rows.draw(error, seen) for rows in self._validations], self._workers)
            watch.charge("validation")
            # Families join a generation apart, so the first networks appear before the last family is compiled.
            active = [each for each in self._populations[:number] if each.spent(effort, longest) < 1]
            self._advance(active, number, watch)
            if self._tries_linear and number == 1:
                self._linear = self._linear_member(number)
                watch.charge("training")
            if self._races:
                leader = by_merit([each.members[0] for each in self._populations[:number]], effort)[0]
                for each in active:
                    each.give_up_if_behind(leader, self._classes, effort)

            everyone, spent = self._everyone(), fmean(each.spent(effort, longest) for each in self._populations)
            best = self._or_linear(recommend(everyone, effort))
            error, best = 1 - best.candidate.accuracy, or_smaller(best, everyone)
            if spent == 1 or number == self._last:
                self._reason = self._why_it_ended(number)
            fitnesses = [member.fitness for member in everyone]
            yield Generation(
                number, "", best.shown, min(fitnesses), fmean(fitnesses), fmean(each.size for each in everyone),
                self._samples[0].rows, watch.seconds(), spent, shown_front(everyone, best),
            )  # fmt: skip
            watch = Stopwatch()

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """A lucky sample must not crown the winner, so the finalists are scored on every validation row."""
        effort, started = self._effort, [each for each in self._populations if each.members]
        whole = [rows.whole for rows in self._validations]
        if self._samples != whole and not hurry:
            front = front_among(self._everyone())
            for each in started:
                finalists = [*front, each.members[0], recommend(each.members, effort)]
                each.members = [member for member in each.members if member in finalists]
            self._score_on(whole, workers)
        best = or_smaller(self._or_linear(recommend(self._everyone(), effort)), self._everyone())
        choices = tuple(
            (best if best.candidate.network.family_name == each.family else recommend(each.members, effort)).shown
            for each in started
        )
        return Outcome(best.shown, shown_front(self._everyone(), best), choices, best.born, self._reason)

    def voters(self) -> list[Candidate]:
        """Each family's fittest network. The linear one may stand in for a Gaussian one, and on wide data for any."""
        fittest = [recommend(each.members, self._effort) for each in self._populations]
        replaceable = [self._wide or each.family == linear.FAMILY for each in self._populations]
        return [(self._or_linear(best) if can else best).shown for best, can in zip(fittest, replaceable, strict=True)]

    def _or_linear(self, best: Member) -> Member:
        needed = _CLEAR_LEAD if self._wide else 0.0
        return self._linear if self._linear and best.lead_over(self._linear) <= needed else best

    def _linear_member(self, number: int) -> Member:
        problems = (split.problem() for split in self._splits)
        fits = [
            linear.linear_network([(each.train_x, each.train_y)], self._classes, self._settings.balanced)
            for each in problems
        ]
        return Member.scored(tuple(fits), 0.0, number, self._scorers, self._folds[0].workers, linear=True)

    def _set_up(self) -> None:
        rng, alone = np.random.default_rng(self._seed), WorkerPool(1, self._workers.job)
        self._folds, self._validations = [], []
        for index, split in enumerate(self._splits):
            problem = split.problem()
            batches = make_batches(
                [(problem.train_x, problem.train_y)], self._classes, self._settings.balanced, rng, alone.job
            )
            self._folds.append(FoldRows(index, batches, ClassSample.of(batches), alone))
            self._validations.append(Validation(problem, self._settings, rng))

    def _everyone(self) -> list[Member]:
        return [member for each in self._populations for member in each.members] + (
            [self._linear] if self._linear else []
        )

    def _score_on(self, samples: list[Sample], workers: WorkerPool) -> None:
        """From now on, score on these samples. Members are compared only on the same rows, so they are scored anew."""
        if samples == self._samples:
            return
        balanced, parts = self._settings.balanced, [v.rows(s) for v, s in zip(self._validations, samples, strict=True)]
        every_y = np.concatenate([y for _, y in parts])
        if balanced:
            importance = class_weights(every_y, self._classes, balanced)
        else:
            importance = class_importance(self._class_rows, balanced)
        importance = (importance / importance[every_y].sum()).astype(np.float32)
        rare = self._classes == 2 and not balanced and self._class_rows.min() < _RARE * self._class_rows.sum()
        ranks = bool(rare and np.ptp(parts[0][1]))
        scorers = [
            Scorer(tiles, y, class_weights(y, self._classes, balanced)[y], importance[y], split.rows, ranks)
            for (tiles, y), split in zip(parts, self._splits, strict=True)
        ]
        alone, before = WorkerPool(1, workers.job), self._everyone()
        after = workers.map(
            lambda old: Member.scored(old.descents, old.candidate.blur, old.born, scorers, alone, old.candidate.linear),
            before,
        )
        renewed = dict(zip(before, after, strict=True))  # only now, so that Stop never finds some scored and some not
        for each in self._populations:
            each.members = each.members and by_merit([renewed[old] for old in each.members], self._effort)
        self._linear = self._linear and renewed[self._linear]
        self._samples, self._scorers = samples, scorers

    def _advance(self, populations: list[_Population], number: int, watch: Stopwatch) -> None:
        effort, plans = self._effort, []
        for each in populations:
            if each.members:
                count = effort.children if len(self._splits) == 1 else effort.children // 2
                if each.behind:  # it keeps a child for each class at least
                    count = min(count, max(count // 2, self._classes))
                plans += children_of(each.members, count, self._limit, each.rng, self._settings.votes > 1)
            else:
                affordable = int(effort.work / 300_000 / len(self._folds[0].batches.sd))
                limit = max(min(self._limit, affordable), self._classes)
                sample = self._folds[0].class_sample
                first = first_generation(each.family, self._class_rows, sample, effort.first_size, limit, each.rng)
                plans += first[: effort.first_networks]
        plans.sort(key=lambda child: -child.size)
        watch.charge("algorithm")
        bred = self._workers.map(partial(self._breed, number), plans)
        watch.share_out(sum((seconds for _, _, seconds in bred), Seconds()))
        for each in populations:
            own = [(child, work) for child, work, _ in bred if child.candidate.network.family_name == each.family]
            each.admit([child for child, _ in own], self._classes, effort)
            each.work += sum(work for _, work in own)

    def _breed(self, number: int, child: Child) -> tuple[Member, float, Seconds]:
        """Make, refine and score a child, on one thread. Also gives the work and the time that it took."""
        watch, descents, work = Stopwatch(), [], 0.0
        for fold in self._folds:
            network, sharpness = child.make(fold, child.rng)
            watch.charge("training" if sharpness is None else "algorithm")
            steps = steps_for(network, fold.batches, self._effort)
            descents.append(refine(network, sharpness, child.blur, fold.batches, steps, child.rng, fold.workers))
            work += work_of(network, steps)
            watch.charge("refinement")
        member = Member.scored(tuple(descents), child.blur, number, self._scorers, self._folds[0].workers)
        watch.charge("validation")
        return member, work, watch.seconds()

    def _why_it_ended(self, number: int) -> str:
        if number == self._settings.generations:
            reason = f"Reached the limit of {number} generations."
        elif all(each.stale >= self._effort.patience for each in self._populations):
            reason = f"No improvement for {self._effort.patience} generations."
        else:
            reason = f"Searched for as long as {self._settings.effort.capitalize()} effort allows."
        few = " Validation rows are few, so the network was chosen by cross-validation."
        return reason + few * (len(self._splits) > 1)
