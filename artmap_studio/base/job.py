"""The link between a long task and whoever waits for it."""

from collections.abc import Callable

from artmap_studio.base.pacing import give_way


class Cancelled(BaseException):
    """Unwinds a cancelled task. Like KeyboardInterrupt it is no error, so `except Exception` lets it pass."""


class Job:
    """Carries progress out of a task and a cancel flag into it. Any thread may cancel."""

    def __init__(self, on_progress: Callable[[str, float | None], None] | None = None) -> None:
        self._on_progress = on_progress
        self.flag = bytearray(1)  # a buffer, so that compiled loops can watch it too

    @property
    def cancelled(self) -> bool:
        return bool(self.flag[0])

    def cancel(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled
        give_way()

    def quiet(self) -> "Job":
        """For a part of this job whose progress is no news. Cancelling either cancels both."""
        job = Job()
        job.flag = self.flag
        return job

    def report(self, doing: str, fraction: float | None = None) -> None:
        """Say what is being done and how far along it is, if known. Raises Cancelled like `check`."""
        self.check()
        if self._on_progress:
            self._on_progress(doing, fraction)
