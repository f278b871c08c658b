"""Cross-validating a run. Each fold repeats all of it, from the columns' types to the cut-off, by the run's units."""

from collections.abc import Iterator
from dataclasses import replace

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import length
from artmap_studio.data.arrangement import Folds
from artmap_studio.data.dataset import Dataset, Sources, encode_with
from artmap_studio.data.words import natural_order
from artmap_studio.evaluate.judged import Judged
from artmap_studio.evaluate.parts import USUAL_FOLDS, check_fold_count, obstacle_to_folds, repeated_settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cross_validation import CrossValidation, Fold
from artmap_studio.model.run import Run
from artmap_studio.model.training.finishing import choose_from_front
from artmap_studio.model.training.trainer import Training


def cross_validated(run: Run, sources: Sources, count: int = USUAL_FOLDS, job: Job | None = None) -> Run:
    """The same run with its `cross_validation`. Its classifier does not change."""
    check_fold_count(count)
    if obstacle := obstacle_to_folds(run):
        raise UserError(obstacle)
    job, dealt = job or Job(), Folds(run.arrangement(sources), count, run.settings.seed)
    folds, answers = [], []
    for place in range(count):
        try:
            classifier, dataset = _repeated(run, dealt, place, job)
        except UserError as error:
            raise UserError(f"Fold {place + 1} of {count} could not be trained. {error}") from error
        with WorkerPool(run.settings.threads, job) as workers:
            answers.append(judged := Judged.of(classifier, dataset.test, workers))
        right = int((judged.y == judged.predicted).sum())
        folds.append(Fold(classifier, dataset.test.total, right / dataset.test.total))
    classes = tuple(sorted({name for each in answers for name in each.classes}, key=natural_order))
    scores = Judged.pooled(answers, classes).scores()
    found = CrossValidation(classes, scores, tuple(folds), sources.test is not None)
    return replace(run, cross_validation=found)


def fold_datasets(run: Run, sources: Sources, job: Job) -> Iterator[tuple[Classifier, Dataset]]:
    """Each fold's classifier of a cross-validated run, with its rows."""
    assert run.cross_validation
    folds = run.cross_validation.folds
    dealt = Folds(run.arrangement(sources), len(folds), run.settings.seed)
    for place, fold in enumerate(folds):
        classifier = fold.classifier
        dataset = encode_with(
            dealt.arrangement(place, job.quiet()), classifier.classes, classifier.encoder, job.quiet()
        )
        right = int((classifier.predict(dataset.test.x) == dataset.test.y).sum())
        if dataset.test.total != fold.rows or abs(right / fold.rows - fold.accuracy) > 0.002:
            raise UserError("These folds were dealt by another version of ARTMAP Studio. Cross-validate the run again.")
        yield classifier, dataset


def _repeated(run: Run, dealt: Folds, place: int, job: Job) -> tuple[Classifier, Dataset]:
    doing, quiet = f"Cross-validating: fold {place + 1} of {dealt.count}", job.quiet()
    job.report(doing, place / dealt.count)
    training = Training(replace(dealt.arrangement(place, quiet), caveats=()), run.plan, repeated_settings(run), quiet)
    for record in training.generations():
        job.report(doing, (place + record.progress) / dealt.count)
    job.check()
    again = training.finish()
    job.check()
    if (picked := run.outcome.front[run.chosen]) is not run.outcome.best:
        gaps = [abs(length(each.network) - length(picked.network)) for each in again.outcome.front]
        again = choose_from_front(again, gaps.index(min(gaps)), training.dataset, quiet)
    return again.classifier, training.dataset
