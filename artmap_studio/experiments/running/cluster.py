"""Making runs on a Dask cluster, whose machines are asked for their version before they are trusted with any."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.version import VERSION
from artmap_studio.data.words import listed, quoted

CONNECT_SECONDS = 5.0
_WATCH_SECONDS = 1.0
WAITING = "Waiting for a worker to join the cluster"


class Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._version, self._call = _portable()
        self._checked: set[str] = set()
        self._watched, self.threads = -_WATCH_SECONDS, 0

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        """As bytes, since Dask shuts down a worker that cannot unpickle its task, and hands the task to the next."""
        return self._executor.submit(self._call, VERSION, pickle.dumps((work, arguments, named)))

    def check_workers(self) -> None:
        """Raises UserError for one that has another version, or none. Call it often: workers can join at any time."""
        if monotonic() < self._watched + _WATCH_SECONDS:
            return
        threads, versions = self._client.nthreads(), {}
        if new := sorted(threads.keys() - self._checked):
            with suppress(OSError):  # it left meanwhile; the others are asked next time
                versions = self._client.run(self._version, workers=new)
        if wrong := [
            f"{address} has {version or 'none'}" for address, version in versions.items() if version != VERSION
        ]:
            raise UserError(f"Every Dask worker needs ARTMAP Studio {VERSION}, but {listed(wrong, 3)}.")
        self._checked.update(versions)
        self._watched, self.threads = monotonic(), sum(threads.values())


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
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
        cluster = Cluster(client)
        cluster.check_workers()
        yield cluster


def _portable() -> tuple[Callable[[], str], Callable[[str, bytes], Any]]:
    """Nested functions travel as code, so these run on a machine without this package. They use none of its names."""

    def version() -> str:
        from importlib import import_module

        try:
            return str(import_module("artmap_studio").__version__)
        except ImportError:
            return ""

    def call(needed: str, task: bytes) -> Any:
        import pickle

        if (found := version()) != needed:
            raise ImportError(f"Every Dask worker needs ARTMAP Studio {needed}, but one has {found or 'none'}.")
        work, arguments, named = pickle.loads(task)
        return work(*arguments, **named)

    return version, call
