"""Calling a library that may crash on a damaged file, or hold up every thread, in a process of its own."""

import multiprocessing
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job

Result = TypeVar("Result")


def isolated(job: Job, function: Callable[..., Result], *arguments: Any) -> Result:
    """What the function returns or raises, or ChildProcessError if the process dies. A cancel ends it at once."""
    from joblib.externals.loky.backend import get_context

    # Unlike spawn, loky does not run the user's script again; but only spawn knows how to start a bundle.
    context = multiprocessing.get_context("spawn") if getattr(sys, "frozen", False) else get_context("loky")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(sender, function, arguments), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            while not receiver.poll(0.05):
                job.check()
            result, error = receiver.recv()
        except (EOFError, OSError):
            raise ChildProcessError("The process ended without an answer.") from None
        finally:
            process.terminate()
            process.join()
    if error:
        raise error
    return result


def _serve(sender: Connection, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    try:
        sender.send((function(*arguments), None))
    except KeyboardInterrupt:  # the caller has it too
        pass
    except Exception as error:
        if not isinstance(error, UserError):
            error.add_note(traceback.format_exc())
        sender.send((None, error))
