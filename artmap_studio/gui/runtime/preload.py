"""Loading the heavy libraries and compiling the kernels, in the background, once the window shows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module

from artmap_studio.base.job import Job
from artmap_studio.evolution.settings import Settings

_FIRST = ("numpy", "artmap_studio.data.reading", "artmap_studio.data.dataset", "polars")


def preload(pages: Iterable[str], settings: Settings, job: Job) -> None:
    """In the order that a user needs them."""
    job.report("Getting ready")
    for module in (*_FIRST, *pages, "artmap_studio.model.training.trainer"):
        job.check()
        import_module(module)
    job.report("Preparing the engine for this computer", 0)
    for done in compiling(settings, job):
        job.report("Preparing the engine for this computer", done / len(settings.families))


def compiling(settings: Settings, job: Job) -> Iterator[int]:
    """Make the kernels ready one family at a time, and count the families that are done."""
    from artmap_studio.model.training.warmup import warm_up

    for done, family in enumerate(settings.families, 1):
        warm_up(replace(settings, family=family), job.quiet())
        yield done
