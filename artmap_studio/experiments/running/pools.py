"""Where runs are made: on this computer's cores, or on a Dask cluster. Either is a standard Executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.experiments.running.cluster import WAITING, connected
from artmap_studio.experiments.settings import ExperimentSettings


@dataclass(frozen=True)
class Pool:
    executor: Executor
    capacity: int  # runs handed over at a time; each holds its rows in memory
    job: Job | None  # stops the runs, if they are in this process
    overlaps: bool = True  # whether the next rows may be prepared while runs go on
    watch: Callable[[], str] = str  # called while runs are awaited; says what holds them up, if anything does


def open_pool(how: ExperimentSettings, timed: bool) -> AbstractContextManager[Pool]:
    return _cluster(how.dask) if how.dask else _local(how.workers or (1 if timed else WorkerPool().threads), timed)


@contextmanager
def _local(workers: int, timed: bool) -> Iterator[Pool]:
    """Threads, not processes: kernels release the GIL, and threads share the rows, the compiled code and Stop."""
    job, executor = Job(), ThreadPoolExecutor(workers, "artmap-run")
    try:
        yield Pool(executor, workers if timed else 2 * workers, job, not timed)
    finally:
        job.cancel()
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    with connected(address) as cluster:

        def watch() -> str:
            cluster.check_workers()
            return "" if cluster.threads else WAITING

        # A cluster that grows on demand has no worker until it is given work.
        yield Pool(cluster, max(2 * cluster.threads, 8), None, watch=watch)
