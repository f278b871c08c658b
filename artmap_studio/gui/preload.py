"""Loading the heavy libraries and compiling the kernels, in the background, once the window shows."""

import gc
import sys
from importlib import import_module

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
    from artmap_studio.model.warmup import warm_up

    warm_up(settings, job)
    gc.freeze()
