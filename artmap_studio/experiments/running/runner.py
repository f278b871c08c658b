"""Making an experiment's runs, and keeping each one as soon as it is finished."""

import logging
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import groupby
from pathlib import Path
from queue import Empty, SimpleQueue

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.experiments.design import Experiment, Figures, Result, Trial
from artmap_studio.experiments.running.journal import Journal
from artmap_studio.experiments.running.measuring import Rows, measure, run_key
from artmap_studio.experiments.running.pools import Pool, open_pool
from artmap_studio.experiments.settings import ExperimentSettings

_log = logging.getLogger(__name__)
_LOST = "The cluster stopped answering. The finished runs are kept; start again to make the rest."


def run_experiment(
    experiment: Experiment,
    how: ExperimentSettings | None = None,
    job: Job | None = None,
    *,
    journal: Path | None = None,
    fresh: bool = False,
) -> Generator[Result, None, None]:
    """A result for every trial, as each ends. Runs that the journal has are not made again, unless `fresh`.

    To stop, cancel the job, which raises Cancelled here, or close the iterator. To resume, call this again.
    """
    book, job = Journal(journal, fresh=fresh), job or Job()
    with open_pool(how or ExperimentSettings(), experiment.timed) as pool:
        yield from _Runner(experiment, book, pool, job).results()


class _Runner:
    def __init__(self, experiment: Experiment, journal: Journal, pool: Pool, job: Job) -> None:
        self._experiment, self._journal, self._pool, self._job = experiment, journal, pool, job
        self._ended: SimpleQueue[Result | BaseException] = SimpleQueue()
        self._running, self._hold_up = 0, ""

    def results(self) -> Iterator[Result]:
        pool = self._pool
        for data, trials in groupby(self._experiment.trials, lambda trial: trial.data):
            rows, problem = None, ""
            for trial in trials:
                yield from self._collect(pool.capacity - (not pool.overlaps))
                try:
                    if problem:
                        raise UserError(problem)
                    rows = rows or Rows(data, self._job.quiet())
                    (dataset, digest), rest = rows.of(trial), rows.rest(trial)
                except Exception as error:
                    message = _explained(error)
                    problem = "" if rows else message  # a file that cannot be read is not tried for every run
                    yield Result(trial, None, message)
                    continue
                key = run_key(digest + "+" * bool(rest), trial.settings, self._experiment.timed)
                if figures := self._journal.find(key):
                    yield Result(trial, figures, recalled=True)
                    continue
                yield from self._collect(pool.capacity - 1)
                try:
                    future = pool.executor.submit(
                        measure, dataset, rest, trial.settings, rows.overlaps(trial), pool.job
                    )
                except Exception as error:
                    raise UserError(_LOST) from error
                self._running += 1
                future.add_done_callback(partial(self._file, trial, key))
        yield from self._collect(0)

    def _collect(self, most_running: int) -> Iterator[Result]:
        """The results that are in, waiting for more while too many runs are going."""
        while self._running > most_running or not self._ended.empty():
            try:
                ended = self._ended.get(timeout=0.03)
            except Empty:
                self._watch()
                continue
            if isinstance(ended, BaseException):
                raise ended
            self._running -= 1
            yield ended
        self._job.check()

    def _watch(self) -> None:
        """The job is told when something starts to hold the runs up, and given "" when that ends."""
        self._job.check()
        try:
            hold_up = self._pool.watch()
        except UserError:
            raise
        except Exception as error:
            raise UserError(_LOST) from error
        if hold_up != self._hold_up:
            self._job.report(hold_up)
        self._hold_up = hold_up

    def _file(self, trial: Trial, key: str, future: Future[Figures]) -> None:
        """On the executor's thread, so that a finished run is safe even while the next data set is being read."""
        try:
            if future.cancelled():
                raise UserError(_LOST)
            if (error := future.exception()) is None:
                self._journal.add(key, future.result())
                self._ended.put(Result(trial, future.result()))
            elif isinstance(error, ImportError):  # no run can be made there
                raise UserError(str(error))
            elif not isinstance(error, Cancelled):
                self._ended.put(Result(trial, None, _explained(error)))
        except Exception as fatal:
            self._ended.put(fatal)


def _explained(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory."
    _log.error("A run of an experiment failed", exc_info=error)
    return f"{type(error).__name__}: {error}"
