"""Where runs are made: on this computer's cores, or on a Dask cluster. Either is a standard Executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.words import quoted
from artmap_studio.experiments.settings import ExperimentSettings

CONNECT_SECONDS = 5.0


@dataclass(frozen=True)
class Pool:
    executor: Executor
    capacity: int  # runs handed over at a time; each holds its rows in memory
    job: Job | None  # stops the runs, if they are in this process
    overlaps: bool = True  # whether the next rows may be prepared while runs go on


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
    try:
        from distributed import Client
    except ImportError:
        raise UserError("A cluster needs the package distributed. Install ARTMAP Studio with its dask extra.") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # a lost cluster gets our message, not its trace
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            f"No Dask scheduler answers at {quoted(address)}. It should look like tcp://HOST:8786."
        ) from error
    with client:  # closing it withdraws the runs that are left
        # A cluster that grows on demand has no worker until it is given work.
        yield Pool(client.get_executor(pure=False), max(2 * sum(client.nthreads().values()), 8), None)
