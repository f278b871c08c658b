"""Loading the heavy libraries and compiling the kernels, in the background, once the window shows."""

import gc
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from time import thread_time

from artmap_studio.base.job import Job
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.pages import PAGES

_FIRST = ("numpy", "artmap_studio.data.reading", "artmap_studio.data.dataset", "polars")


def preload(settings: Settings, job: Job) -> None:
    """In the order that a user needs them."""
    job.report("Getting ready")
    for module in (*_FIRST, *(page.module for page in PAGES), "artmap_studio.model.training"):
        job.check()
        if module not in sys.modules:
            import_module(module)
            gc.freeze()  # modules live for ever, and walking them would stall the window at every full collection
    job.report("Preparing the engine for this computer", 0)
    for done in compiling(settings, job):
        job.report("Preparing the engine for this computer", done / len(settings.families))


def compiling(settings: Settings, job: Job) -> Iterator[int]:
    """Make the kernels ready one family at a time, and count the families that are done."""
    from artmap_studio.model.warmup import warm_up

    quiet = Job()
    quiet.flag = job.flag
    for done, family in enumerate(settings.families, 1):
        start = thread_time()
        warm_up(replace(settings, family=family), quiet)
        if thread_time() > start + 0.1:
            gc.freeze()  # what the compiler made lives for ever too
        yield done
