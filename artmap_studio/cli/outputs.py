"""The files that a command saves from a run: checked before the run, and none of them given up lightly after it."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.base.job import Job
from artmap_studio.cli.console import save_each, saving, say

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.model.run import Run


class Outputs:
    def __init__(self, arguments: argparse.Namespace, inputs: Sequence[Path | None]) -> None:
        """Raises UserError for a file that could not be saved, or must not be."""
        self._model, self._project, self._report = arguments.output, arguments.project, arguments.report
        self._history = vars(arguments).get("history")
        self.paths: list[Path] = [path for path in (self._model, self._project, self._report, self._history) if path]
        if len(set(map(os.path.realpath, self.paths))) < len(self.paths):
            raise UserError("--output, --project, --report and --history need different file names.")
        if self._history:
            from artmap_studio.data.writing import check_format

            check_format(self._history)
        trained_on: set[str] = set()
        if self._project:
            from artmap_studio.project import is_project, read_project
            from artmap_studio.project.sharing import Revision, replacing

            if is_project(self._project):  # the run will join its others, so it has to be readable
                trained_on = read_project(self._project).fingerprints(self._project)
                self._base = Revision(self._project)
            else:
                self._base = replacing(self._project)
        for path in self.paths:
            check_output(path, inputs, trained_on)

    def save(self, run: Run, sources: Sources) -> None:
        saves = (
            (self._model, self._save_model),
            (self._project, self._save_project),
            (self._report, self._save_report),
            (self._history, self._save_history),
        )
        with saving() as job:  # not the run's job: after Ctrl-C that is cancelled, and the best so far is to be kept
            save_each(partial(save, run, sources, job) for path, save in saves if path)

    def _save_model(self, run: Run, sources: Sources, job: Job) -> None:
        from artmap_studio.model.modelfile import save_model

        save_model(run.classifier.trained_on(sources), self._model)

    def _save_project(self, run: Run, sources: Sources, job: Job) -> None:
        from artmap_studio.project.sharing import add_run

        saved = add_run(run, sources, self._base, job)
        if saved.aside:
            say(f"Note: {self._project} could no longer be read. It is kept as it was, in {saved.aside}.")
        if saved.held:
            raise saved.held

    def _save_history(self, run: Run, sources: Sources, job: Job) -> None:
        from artmap_studio.export.history import save_history

        assert self._history
        save_history(run, self._history, job)

    def _save_report(self, run: Run, sources: Sources, job: Job) -> None:
        from artmap_studio.export.report import save_report

        save_report(run, sources, self._report, job=job)
