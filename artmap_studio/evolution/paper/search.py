"""Genetic ARTMAP as published in "Efficient Evolution of ART Neural Networks" (Kaylani et al., 2008)."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.scoring import tally
from artmap_studio.art.tiles import padded
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.paper.initialisation import first_population, largest_size
from artmap_studio.evolution.paper.population import Population, breed, confidence_factors, fitness
from artmap_studio.evolution.records import Candidate, Generation, Outcome, Problem
from artmap_studio.evolution.settings import Settings
from artmap_studio.evolution.stopwatch import Stopwatch
from artmap_studio.evolution.validation import Sample, Validation


class PaperEvolution:
    def __init__(self, problem: Problem, settings: Settings, family: str, workers: WorkerPool) -> None:
        self._problem, self._settings, self._family, self._workers = problem, settings, family, workers
        self._limit = largest_size(problem, settings, family)
        self._reason = ""
        self._size_max = 0
        self._finalists: list[tuple[Network, int]] = []  # each with its generation

    def generations(self) -> Iterator[Generation]:
        settings, watch = self._settings, Stopwatch()
        seeds = np.random.SeedSequence(settings.seed).spawn(settings.population + 1)
        rng = np.random.default_rng(seeds.pop())
        population = first_population(self._problem, settings, self._family, seeds, self._workers)
        watch.charge("training")
        validation = self._validation = Validation(self._problem, settings, rng)
        self._labels = padded(validation.y, -1)
        sample, known = validation.draw(None), np.zeros((0, 2), np.int32)
        unscored, record, stale = population, np.inf, 0
        elites: list[Network] = []
        for number in range(1, settings.generations + 1):
            wins = np.concatenate([known, self._wins(unscored, sample)])
            watch.charge("validation")
            errors, sizes = self._errors(population, wins, sample), population.sizes
            self._size_max = self._size_max or int(sizes[errors.argmin()])
            fitnesses = self._fitness(errors, sizes)
            ranked = fitnesses.argsort(kind="stable")
            # An elite stays the same object, so a history of generations holds each network once.
            leaders = [elites[i] if i < len(elites) else population.network(i) for i in ranked[: settings.elites or 1]]
            best, error = float(fitnesses[ranked[0]]), float(errors[ranked[0]])

            stale += 1
            if best < record - settings.tolerance:
                record, stale, record_holder = best, 0, (leaders[0], number)
            self._finalists = [*((network, number) for network in leaders), record_holder]
            self._leader = Candidate(leaders[0], 1 - error), number
            if stale >= settings.patience:
                self._reason = f"No improvement for {settings.patience} generations."
            elif number == settings.generations:
                self._reason = f"Reached the limit of {settings.generations} generations."
            progress = (
                1.0 if self._reason else max(number / settings.generations, number / (number + settings.patience))
            )
            yield Generation(
                number, self._family, self._leader[0], best, fmean(fitnesses.tolist()),
                population.pool.size / len(sizes), sample.rows, watch.seconds(), progress,
            )  # fmt: skip
            if self._reason:
                return

            watch, chosen, elites = Stopwatch(), ranked[: settings.elites], leaders[: settings.elites]
            confidence = confidence_factors(population, wins, self._problem.classes, settings.accuracy_weight)
            previous, sample = sample, validation.draw(error, sample.rows)
            reused = chosen if sample is previous else chosen[:0]  # on a fresh sample, elites are scored again
            known = np.concatenate([wins[:0], *(wins[population.categories(member)] for member in reused)])
            population = breed(
                population, fitnesses, confidence, chosen, self._problem.classes, self._limit, settings, rng
            )
            unscored = population.after(len(reused))
            watch.charge("algorithm")

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """A lucky sample must not crown the winner, so the finalists are scored on every validation row."""
        if hurry:
            return Outcome.of(*self._leader, self._reason)
        finalists = dict(self._finalists)
        accuracies = np.array([self._validation.accuracy(network, workers) for network in finalists])
        winner = self._fitness(1 - accuracies, np.array([network.size for network in finalists])).argmin()
        network = list(finalists)[winner]
        outcome = Outcome.of(Candidate(network, float(accuracies[winner])), finalists[network], self._reason)
        return replace(outcome, size_max=self._size_max)

    def _wins(self, population: Population, sample: Sample) -> np.ndarray:
        pool, tiles = population.pool, self._validation.tiles
        return tally(pool, population.starts, tiles, self._labels, sample.tiles, sample.rows, self._workers)

    def _errors(self, population: Population, wins: np.ndarray, sample: Sample) -> np.ndarray:
        hits, starts = wins[:, 1], population.starts[:-1]
        if not self._settings.balances:
            return 1 - np.add.reduceat(hits, starts) / sample.rows
        y = self._labels[sample.tiles].ravel()[: sample.rows].astype(np.intp)
        rows = np.bincount(y, minlength=self._problem.classes)
        return 1 - np.add.reduceat(hits / np.maximum(rows, 1)[population.pool.labels], starts) / (rows > 0).sum()

    def _fitness(self, errors: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return fitness(errors, sizes, self._problem.classes, self._size_max, self._settings.size_weight)
