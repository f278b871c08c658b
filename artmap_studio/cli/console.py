"""Messages, the progress bar and Ctrl-C. All of it goes to standard error, leaving standard output to results."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job

INTERRUPTED = 130


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def printable(text: str) -> str:
    """Without the control codes by which someone's cell could steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


class Progress:
    """One line that shows what `job` reports. It appears only on a terminal, and leaves nothing behind."""

    def __init__(self, shown: bool = True) -> None:
        self.job = Job(self.show)
        self._bar: Any = None
        self._shown = shown and sys.stderr.isatty()
        self._doing = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, doing: str, fraction: float | None = None, detail: str = "") -> None:
        if not self._shown:
            return
        if self._bar is None:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
            self._bar = tqdm(desc=doing, total=1.0, bar_format=layout, leave=False, miniters=0, dynamic_ncols=True)
        self._bar.set_description_str(doing, refresh=False)
        self._bar.set_postfix_str(detail, refresh=False)
        self._bar.n = min(fraction or 0.0, 1.0)
        if doing != self._doing:
            self._bar.refresh()
        self._bar.update(0)
        self._doing = doing

    def clear(self) -> None:
        """Take the line away, so that something can be printed. The next report brings it back."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@contextmanager
def ctrl_c_cancels(job: Job) -> Iterator[None]:
    """The first Ctrl-C cancels the job, so that its work so far can be kept. A second one interrupts as usual."""

    def stop() -> None:
        if job.cancelled:
            raise KeyboardInterrupt
        job.cancel()

    with _on_ctrl_c(stop):
        yield


@contextmanager
def saving() -> Iterator[Job]:
    """For saving what took long to make. The first Ctrl-C only asks for a second, which cancels the job."""
    job, asked = Job(), False

    def wait() -> None:
        nonlocal asked
        if asked:
            job.cancel()
        else:
            asked = True
            with suppress(OSError):  # not through sys.stderr, which the interrupted code may be writing to
                os.write(2, b"\nartmap: Saving the result first. Press Ctrl-C again to give it up.\n")

    with _on_ctrl_c(wait):
        yield job


def save_each(saves: Iterable[Callable[[], object]]) -> None:
    """One file that cannot be written must not cost the others."""
    faults = []
    for save in saves:
        try:
            save()
        except UserError as error:
            faults.append(str(error))
    if faults:
        raise UserError(" ".join(faults))


@contextmanager
def _on_ctrl_c(handle: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # As it loads, polars puts its own handler in front, which raises KeyboardInterrupt or aborts. So it goes first.
    import polars  # noqa: F401

    before = signal.signal(signal.SIGINT, lambda *_: handle())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before or signal.default_int_handler)
