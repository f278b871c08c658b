"""Saying which rows a figure comes from. Nothing heavy is imported."""

from dataclasses import replace

from artmap_studio.base.errors import UserError
from artmap_studio.data.words import counted
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cross_validation import CrossValidation
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores

PART_TITLES = {"train": "training", "validation": "validation", "test": "test"}
USUAL_FOLDS, MOST_FOLDS = 5, 100
_FEW_UNITS, _FEW_OF_A_CLASS = 100, 30
_FITTED = {"training": ("train",), "training and validation": ("train", "validation")}


def fitted_parts(classifier: Classifier) -> tuple[str, ...]:
    """The parts of a Dataset that it learned from."""
    return _FITTED.get(classifier.provenance.fitted_on, tuple(PART_TITLES))


def judged_part(run: Run) -> str:
    return "test" if run.test else "validation"


def judged_scores(run: Run) -> Scores:
    return run.test or run.validation


def judged_rows(run: Run, used: int | None = None) -> str:
    """Such as "177 test rows", or "a sample of 5,000 of the 200,000 test rows" if only some were `used`."""
    scores = judged_scores(run)
    words = counted(scores.rows, f"{judged_part(run)} row")
    if used is not None and used < scores.rows - scores.unknown:
        words = f"a sample of {used:,} of the {words}"
    return words + (
        ", before the network learned from them" if judged_part(run) in fitted_parts(run.classifier) else ""
    )


def model_noun(classifier: Classifier) -> str:
    return "checklist" if classifier.checklist else "vote" if len(classifier.networks) > 1 else "network"


def few_test_rows(run: Run) -> bool:
    """Whether its test figures would mostly show the luck of the split, as there are few units or few of a class."""
    if run.test is None or (run.test.units or run.test.rows) < _FEW_UNITS:
        return True
    rows = run.test.confusion.sum(axis=1)
    return bool(rows.min() < _FEW_OF_A_CLASS and rows.min() < rows.mean() / 2)


def check_fold_count(count: int) -> None:
    if not 2 <= count <= MOST_FOLDS:
        raise UserError(f"Folds (--folds) must be a whole number from 2 to {MOST_FOLDS}, not {count}.")


def obstacle_to_folds(run: Run) -> str:
    """Why folds could not repeat this run, if they could not."""
    if run.stopped:
        return "This run was stopped early, which folds cannot repeat. Let a run finish, and cross-validate that."
    if run.edited:
        return "This checklist was changed by hand, which folds cannot repeat."
    return ""


def repeated_settings(run: Run) -> Settings:
    """For its folds. The rule that "auto" came to holds in all, as a mixture of two rules would describe neither."""
    settings = run.settings
    return replace(settings, decide=run.classifier.decision.rule) if settings.aim == "auto" else settings


def leading_folds(run: Run) -> CrossValidation | None:
    """The cross-validation, if its figures are the ones to give first. A test file is the sterner test, and leads."""
    found = run.cross_validation
    leads = found and not found.separate_test and found.classes == run.classifier.classes and few_test_rows(run)
    return found if leads else None


def leading_scores(run: Run) -> Scores:
    return found.scores if (found := leading_folds(run)) else judged_scores(run)


def leading_rows(run: Run) -> str:
    """Such as "178 rows in 5 folds" or "2,000 test rows"."""
    found = leading_folds(run)
    return f"{counted(found.scores.rows, 'row')} in {len(found.folds)} folds" if found else judged_rows(run)
