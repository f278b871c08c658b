"""`artmap train --folds` and `--compare`, and the scores that the command prints."""

from collections.abc import Iterator
from typing import Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.cli.console import INTERRUPTED, printable, say
from artmap_studio.cli.scores import by_class, describe_scores, overall_json, scores_json
from artmap_studio.data.arrangement import Arrangement, Folds
from artmap_studio.data.dataset import Dataset, Sources
from artmap_studio.evaluate.baselines.comparison import Comparison, compare_in_folds, compare_on_test_rows
from artmap_studio.evaluate.baselines.wording import LEADS, conclusion, conditions
from artmap_studio.evaluate.folds import cross_validated
from artmap_studio.evaluate.parts import check_fold_count, few_test_rows
from artmap_studio.evaluate.statements import (
    capitalised,
    estimate_text,
    methods_text,
)
from artmap_studio.experiments.report import Report, Words
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import MEASURES


class Evaluation:
    """What `--folds` and `--compare` ask for. Whatever becomes of them, the model that was trained is still saved."""

    def __init__(self, folds: int | None, compare: bool, sources: Sources, dataset: Dataset, job: Job) -> None:
        """Raises UserError, before any training, for folds that cannot be dealt."""
        self._folds, self._compare, self._sources, self._dataset, self._job = folds, compare, sources, dataset, job
        self._comparison: Comparison | None = None
        self.status = 0
        if folds is not None:
            check_fold_count(folds)
            Folds(Arrangement(sources, dataset.plan, dataset.schema.columns, dataset.schema, dataset.split), folds, 0)

    def complete(self, run: Run) -> Run:
        try:
            if self._folds and not run.stopped:
                run = cross_validated(run, self._sources, self._folds, self._job)
            if self._compare and run.cross_validation:
                self._comparison = compare_in_folds(run, self._sources, self._job)
            elif self._compare:
                *_, self._comparison = compare_on_test_rows(run, self._dataset, self._job)
        except Cancelled:
            self.status = INTERRUPTED
        except UserError as error:
            say(f"artmap: {error}")
            self.status = 1
        return run

    def lines(self, run: Run) -> list[tuple[str, str]]:
        lines = [("Test", describe_scores(run.test, run.split) if run.test else "no test rows")]
        if found := run.cross_validation:
            lines.append((f"{len(found.folds)} folds", describe_scores(found.scores, run.split)))
        elif few_test_rows(run) and not (self._folds or self._sources.test or run.stopped):
            lines.append(("", "These are few to go by. Add --folds 5 for steadier figures."))
        return lines

    def paragraphs(self, run: Run) -> Iterator[str]:
        if found := run.cross_validation:
            yield by_class(found.scores, run.classifier.target, found.classes, "Each class in the folds")
            yield printable(f"For a methods section: {methods_text(run)}")
        elif run.test:
            yield by_class(run.test, run.classifier.target, run.classifier.classes, "Each class on the test rows")
        if self._comparison:
            yield printable(_compared(self._comparison))

    def as_json(self, run: Run) -> dict[str, Any]:
        test = run.test
        data: dict[str, Any] = {"interval": test and test.interval}
        data["test"] = test and scores_json(test, run.classifier.classes)
        if found := run.cross_validation:
            data["cross_validation"] = scores_json(found.scores, found.classes) | {
                "folds": len(found.folds),
                "fold_accuracies": [fold.accuracy for fold in found.folds],
                "methods": methods_text(run),
            }
        if comparison := self._comparison:
            data["comparison"] = {
                "measure": comparison.measure,
                "rows": comparison.rows,
                "conclusion": conclusion(comparison),
                "classifiers": [
                    {"name": each.name, "lead": each.lead, "numbers": each.numbers, **overall_json(each.scores)}
                    for each in comparison.entrants
                ],
                "left_out": dict(comparison.left_out),
            }
        return data


def _compared(comparison: Comparison) -> str:
    entrants, measure = comparison.entrants, comparison.measure
    columns = [
        Words("Classifier", [each.name for each in entrants]),
        Words(capitalised(MEASURES[measure]), [estimate_text(e.scores.estimate(measure), measure) for e in entrants]),
        Words(f"Against the {comparison.noun}", ["", *(LEADS[each.lead] for each in entrants[1:])]),
        Words("Size", [each.size for each in entrants]),
    ]
    return Report(conclusion(comparison), columns, notes=[conditions(comparison)]).text()
