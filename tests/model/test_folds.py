import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.cli.main import main
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.writing import write_table
from artmap_studio.evaluate.baselines.comparison import compare_in_folds, compare_on_test_rows
from artmap_studio.evaluate.baselines.contest import unless_cancelled
from artmap_studio.evaluate.baselines.wording import conclusion
from artmap_studio.evaluate.comparing import times_tested
from artmap_studio.evaluate.folds import cross_validated, fold_datasets
from artmap_studio.evaluate.judged import Judged, lead
from artmap_studio.evaluate.parts import leading_scores
from artmap_studio.evaluate.statements import methods_text
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.finishing import redecided
from artmap_studio.model.training.trainer import dataset_of, train
from artmap_studio.project import Project, SavedRun, read_project, save_project

QUICK = Settings(family="gam", effort="quick", generations=3, threads=1)


def clinic(rows=400, rare=0.15):
    rng = np.random.default_rng(0)
    ill = rng.random(rows) < rare
    columns = {"marker": rng.normal(size=rows) + 1.8 * ill, "age": rng.normal(50, 9, rows)}
    columns |= {"ward": rng.choice(list("abc"), rows).tolist(), "ill": np.where(ill, "yes", "no").tolist()}
    return Sources(table_from_columns("clinic", columns))


def finished(sources, plan=None, **changes):
    run = train(sources, plan or Plan("ill"), replace(QUICK, **changes))
    return run, dataset_of(run, sources)


def compared(run, dataset):
    *_, comparison = compare_on_test_rows(run, dataset)
    return comparison


@pytest.fixture(scope="module")
def validated():
    sources = clinic()
    return cross_validated(finished(sources, sensitivity=0.9)[0], sources, 3), sources


def test_every_row_is_tested_once_by_a_model_with_the_runs_goal(validated):
    run, sources = validated
    folds = list(fold_datasets(run, sources, Job()))
    assert sorted(np.concatenate([dataset.test.rows for _, dataset in folds])) == list(range(400))
    assert all(classifier.decision.rule == "sensitivity" for classifier, _ in folds)
    assert len({classifier.encoder for classifier, _ in folds}) == 3
    y = np.concatenate([dataset.test.y for _, dataset in folds])
    answers = [classifier.answer(dataset.test.x) for classifier, dataset in folds]
    scores = run.cross_validation.scores
    assert (scores.confusion == metrics.confusion_matrix(y, np.concatenate([a.predicted for a in answers]))).all()
    assert scores.auc == pytest.approx(
        metrics.roc_auc_score(y, np.concatenate([a.probabilities[:, 1] for a in answers]))
    )
    assert scores.recall[1] > 0.8 and leading_scores(run) is scores


def test_folds_are_kept_in_the_project_and_go_when_the_answers_change(validated, tmp_path):
    run, sources = validated
    save_project(Project(sources, run.plan, run.settings, (SavedRun("Run", run, sources),), 0), tmp_path / "a.artmap")
    assert methods_text(read_project(tmp_path / "a.artmap").runs[0].run) == methods_text(run)
    assert redecided(run, Goal(decide="accuracy"), dataset_of(run, sources)).cross_validation is None


def test_folds_keep_subjects_apart_and_count_them():
    rng, person = np.random.default_rng(0), np.arange(30).repeat(12)
    columns = {f"x{place}": rng.normal(size=30)[person] + rng.normal(0, 0.05, 360) for place in range(4)}
    columns |= {"person": [f"p{each}" for each in person], "ill": [("no", "yes")[each % 2] for each in person]}
    sources = Sources(table_from_columns("visits", columns))
    run = cross_validated(finished(sources, Plan("ill").with_split(split="group", group="person"))[0], sources, 3)
    low, high = run.cross_validation.scores.interval
    assert low < 0.5 < high and high - low > 0.3
    assert 'counts 30 values of "person"' in methods_text(run)
    with pytest.raises(UserError, match="too few"):
        cross_validated(run, sources, 31)


def test_a_class_that_a_fold_lacks_keeps_its_place():
    def judged(classes, y):
        y = np.array(y)
        return Judged(classes, y, y, np.eye(len(classes))[y], y, y[:0])

    pooled = Judged.pooled([judged(("a", "c"), [1, 1, 0]), judged(("a", "b", "c"), [1, 2])], ("a", "b", "c"))
    assert pooled.scores().confusion.tolist() == np.diag([1, 1, 3]).tolist()
    assert pooled.probabilities.argmax(axis=1).tolist() == [2, 2, 0, 1, 2]


def test_folds_whose_cutoffs_disagree_widen_the_sensitivity():
    def sensitivity(*found):
        y, folds = np.arange(100) // 50, []
        for place, count in enumerate(found):
            said = (np.arange(100) >= 100 - count).astype(int)
            folds.append(Judged(("a", "b"), y, said, np.eye(2)[said], 100 * place + np.arange(100), y[:0]))
        return Judged.pooled(folds, ("a", "b")).scores().by_class("sensitivity")[1]

    steady, unsteady = sensitivity(29, 30, 31), sensitivity(15, 30, 45)
    assert steady.value == unsteady.value == 0.6 and steady.low > 0.45 and unsteady.low < 0.35


@pytest.mark.parametrize("measure", ["accuracy", "balanced_accuracy", "auc"])
def test_a_gap_on_one_subject_is_no_lead(measure):
    y = np.arange(200) % 2
    worse = np.where(np.arange(200) < 20, 1 - y, y)
    for units, expected in ((np.arange(200), 1), (np.arange(200) // 20, 0)):
        one, other = (Judged(("a", "b"), y, said, np.eye(2)[said], units, y[:0]) for said in (y, worse))
        assert (lead(one, other, measure), lead(other, one, measure)) == (expected, -expected)


def test_baselines_meet_the_same_goal_in_the_same_folds(validated):
    run, sources = validated
    comparison = compare_in_folds(run, sources)
    ours, guess, *others = comparison.entrants
    assert (ours.scores.confusion == run.cross_validation.scores.confusion).all() and len(others) == 5
    assert (comparison.measure, guess.scores.auc, guess.lead) == ("auc", 0.5, -1)
    assert all(each.scores.recall[1] > 0.7 for each in others)
    assert conclusion(comparison).startswith("By AUC, this network is")


def test_balanced_baselines_find_the_rare_class_and_never_see_test_labels():
    run, dataset = finished(clinic(900, 0.08), decide="balanced")
    comparison = compared(run, dataset)
    ours, guess, *others = comparison.entrants
    assert (ours.scores.confusion == run.test.confusion).all()
    assert (comparison.measure, guess.scores.balanced_accuracy, guess.lead) == ("balanced_accuracy", 0.5, -1)
    assert all(each.scores.recall[1] >= 0.5 and each.learned == 1 for each in others)
    wrong = replace(dataset, test=replace(dataset.test, y=np.roll(dataset.test.y, 1)))
    for again, before in zip(compared(run, wrong).entrants, comparison.entrants, strict=True):
        assert (again.settings, again.numbers) == (before.settings, before.numbers)


def test_a_vote_without_test_rows_is_judged_as_it_was_before_the_last_fit():
    run, dataset = finished(clinic(200, 0.5), Plan("ill").with_split(test_share=0), voters=2)
    comparison = compared(run, dataset)
    assert (comparison.entrants[0].scores.confusion == run.validation.confusion).all()
    assert comparison.noun == "vote" and "validation rows, before" in comparison.rows


def test_runs_on_the_same_test_rows_are_counted(validated):
    sources = validated[1]
    runs = [validated, (finished(sources, family="fam")[0], sources), (finished(sources, seed=1)[0], sources)]
    assert [times_tested(each, runs) for each in runs] == [2, 2, 1]


def test_cancelling_does_not_wait_for_scikit_learn():
    job, release = Job(), threading.Event()
    with pytest.raises(Cancelled):
        unless_cancelled(lambda: (job.cancel(), release.wait(10)), job)
    (fitting,) = [thread for thread in threading.enumerate() if thread.name == "artmap-baseline"]
    release.set()
    fitting.join()


def test_the_command_gives_the_same_figures(validated, tmp_path, capsys):
    run, sources = validated
    write_table(sources.table, tmp_path / "clinic.csv")
    words = ["train", str(tmp_path / "clinic.csv"), "--target", "ill", *run.settings.as_flags(), "--folds"]
    assert main([*words, "3", "--json"]) == 0
    said, scores = json.loads(capsys.readouterr().out), run.cross_validation.scores
    assert said["interval"] == pytest.approx(run.test.interval)
    found = said["cross_validation"]
    assert [found["accuracy"], *found["interval"], found["auc"]] == pytest.approx(
        [*scores.estimate("accuracy"), scores.auc]
    )
    assert main([*words, "1", "--output", str(tmp_path / "model.json")]) == 1
    assert "--folds" in capsys.readouterr().err and not (tmp_path / "model.json").exists()


def test_a_fold_whose_training_rows_have_one_class_is_refused():
    sources = Sources(table_from_columns("few", {"x": np.arange(30.0) % 7, "ill": ["yes"] + ["no"] * 29}))
    with pytest.raises(UserError, match="only one class"):
        cross_validated(finished(sources)[0], sources, 3)
