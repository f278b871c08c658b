"""Whole runs, from a table to a classifier."""

from dataclasses import replace

import numpy as np
import pytest

from artmap_studio.art.scoring import predict
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.model.modelfile import classifier_to_json
from artmap_studio.model.training.finishing import choose_from_front, learn_from_all_rows
from artmap_studio.model.training.trainer import Training, dataset_for, train


def table_of(x, y):
    return table_from_columns("rows", {**{f"x{k}": column for k, column in enumerate(x.T)}, "class": y.astype(str)})


def blobs(rows, seed=0, shares=(0.5, 0.5), gap=2.0, noise=0):
    """Unit Gaussians in a row. Two equal ones 2 apart have a Bayes accuracy of 84.1%."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), rows, p=shares)
    x = rng.standard_normal((rows, 2 + noise))
    x[:, :2] += y[:, None] * gap / np.sqrt(2)
    return x, y


def circle(rows, seed=0, noise=0):
    x = np.random.default_rng(seed).random((rows, 2 + noise))
    return x, (np.hypot(x[:, 0] - 0.5, x[:, 1] - 0.5) < 0.4).astype(int)


def setup(learn, test=None, **settings):
    sources = Sources(table_of(*learn), None, test and table_of(*test))
    return sources, suggest_plan(sources.table, "class"), Settings(**settings)


def model_of(run):
    return classifier_to_json(run.classifier) | {"provenance": None}


@pytest.mark.parametrize("method", METHODS)
def test_neither_threads_nor_test_rows_change_the_model(method):
    learn, (x, y) = circle(1500), circle(300, seed=1)
    common = {"method": method, "effort": "quick", "generations": 15, "half_width": 0.05}
    first = train(*setup(learn, (x, y), threads=1, **common))
    second = train(*setup(learn, (1000 * x[:50], np.where(np.arange(50) < 49, 5, y[:50])), threads=3, **common))
    assert model_of(first) == model_of(second)
    assert first.test.accuracy > 0.85
    assert second.test.accuracy <= 1 / 50
    assert model_of(train(*setup(learn, (x, y), seed=1, **common))) != model_of(first)


@pytest.mark.parametrize("family", ["fam", "eam", "gam"])
def test_refined_comes_near_bayes_with_a_tiny_calibrated_network(family):
    x, y = blobs(20_000, seed=1)
    sources, plan, settings = setup(blobs(3000), (x, y), family=family)
    run = train(sources, plan, settings)
    assert run.test.accuracy > 0.83
    assert run.classifier.network.size <= 5
    assert run.test.calibration_error < 0.035
    answers = run.classifier.answer(dataset_for(sources, plan, settings).test.x)
    assert (answers.probabilities.argmax(axis=1) == answers.predicted).all()
    assert answers.far.mean() < 0.002


def test_auto_finds_nested_shapes_among_noise_columns():
    run = train(*setup(circle(2500, noise=4), circle(4000, seed=1, noise=4)))
    assert run.test.accuracy > 0.985
    assert run.classifier.network.size <= 8
    assert [choice.network.family_name for choice in run.outcome.by_family] == ["fam", "eam", "gam"]


def test_features_that_matter_only_together_are_kept():
    def parity(seed):
        x = np.random.default_rng(seed).random((2500, 6))
        return x, (x[:, 0] > 0.5) ^ (x[:, 1] > 0.5)

    assert train(*setup(parity(0), parity(1))).test.accuracy > 0.97


def test_skew_and_outliers_do_not_sink_the_result():
    def skewed(seed):
        x, y = blobs(3000, seed)
        x = np.exp(3 * x)
        x[::300] *= 1e6
        return x, y

    assert train(*setup(skewed(0), skewed(1), family="eam")).test.accuracy > 0.82


def test_a_rare_class_that_can_be_learned_is_learned():
    shares = (0.6, 0.398, 0.002)
    run = train(*setup(blobs(10_000, 0, shares, gap=7), blobs(20_000, 1, shares, gap=7), family="fam"))
    assert run.test.recall.min() > 0.9


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_balanced_raises_balanced_accuracy(method):
    data = blobs(3000, 0, (0.92, 0.08)), blobs(10_000, 1, (0.92, 0.08))
    plain, even = (
        train(*setup(*data, method=method, family="gam", **aim)) for aim in ({"decide": "accuracy"}, {"balanced": True})
    )
    assert even.test.balanced_accuracy > max(plain.test.balanced_accuracy + 0.05, 0.81)
    assert even.outcome.best.accuracy == pytest.approx(even.validation.balanced_accuracy, abs=0.02)


def test_small_data_does_not_overfit_its_validation_rows():
    test = blobs(5000, seed=99, noise=4)
    runs = [train(*setup(blobs(200, seed, noise=4), test, family="gam", seed=seed)) for seed in range(12)]
    tested = np.mean([run.test.accuracy for run in runs])
    assert tested > 0.815
    assert np.mean([run.validation.accuracy for run in runs]) < tested + 0.04


def test_validation_figures_come_from_before_the_last_fit_for_any_network_of_the_front():
    sources, plan, settings = setup(circle(2000), circle(500, seed=1), family="fam", max_categories=12, decide="winner")
    run, dataset = train(sources, plan, settings), dataset_for(sources, plan, settings)
    assert len(run.outcome.front) > 1
    for place, candidate in enumerate(run.outcome.front):
        picked = choose_from_front(run, place, dataset)
        held_out = (predict(candidate.network, dataset.validation.x) == dataset.validation.y).mean()
        assert picked.validation.accuracy == pytest.approx(held_out) == candidate.accuracy
        assert picked.classifier.network.size == candidate.network.size <= 12
        assert picked.classifier.provenance.fitted_on == "training and validation"
    assert model_of(choose_from_front(run, run.chosen, dataset)) == model_of(run)
    with pytest.raises(UserError, match="need a category each"):
        train(*setup(blobs(300, shares=(0.3, 0.3, 0.4)), max_categories=2))


@pytest.mark.parametrize("method", ["refined", "paper", "one-epoch"])
@pytest.mark.parametrize("family", ["fam", "eam", "gam"])
def test_learning_from_all_rows_keeps_the_earlier_estimate(method, family):
    sources, plan, settings = setup(circle(600), method=method, family=family, effort="quick", generations=20)
    run = train(sources, plan, settings)
    final = learn_from_all_rows(run, dataset_for(sources, plan, settings))
    assert final.provenance == replace(run.classifier.provenance, fitted_on="all")
    final.network.check()
    x, y = circle(3000, seed=1)
    fresh = final.encoder.encode(table_of(x, y))
    assert (final.predict(fresh) == y).mean() > (run.classifier.predict(fresh) == y).mean() - 0.02


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_stop_keeps_the_best_so_far(method):
    job = Job()
    training = Training(*setup(blobs(6000), method=method, half_width=0.05), job)
    for record in training.generations():
        if record.number == 2:
            job.cancel()
    run = training.finish()
    assert run.stopped
    assert len(run.history) == 2
    assert run.outcome.best.accuracy == pytest.approx(run.validation.accuracy, abs=0.01)
    assert run.test.accuracy > 0.75

    job = Job()
    training = Training(*setup(blobs(600), method=method), job)
    job.cancel()
    assert list(training.generations()) == []
    with pytest.raises(Cancelled):
        training.finish()


@pytest.mark.parametrize("method", METHODS)
def test_stop_on_many_rows_scores_a_sample_and_says_so(method, monkeypatch):
    monkeypatch.setattr(
        "artmap_studio.model.training.early_stop._MOMENT", 30_000
    )  # as if the rows were a thousand times as many
    job = Job()
    training = Training(*setup(blobs(20_000), method=method, family="gam", half_width=0.05), job)
    for record in training.generations():
        if record.number == 2:
            job.cancel()
    run, dataset = training.finish(), training.dataset
    assert run.stopped and "sample" in run.reason
    assert 100 <= run.test.rows < 500 and 100 <= run.validation.rows < 500
    assert run.classifier.provenance.rows["test"] == dataset.test.total == 4000
    assert run.test.accuracy == pytest.approx(run.classifier.score(dataset.test).accuracy, abs=0.1)


def test_stop_on_few_rows_scores_them_all():
    job = Job()
    training = Training(*setup(blobs(2000), method="one-epoch", family="fam"), job)
    next(training.generations())
    job.cancel()
    run = training.finish()
    assert (run.test.rows, run.validation.rows) == (400, 400) and "sample" not in run.reason


def test_a_signal_spread_thinly_over_many_columns_is_learned():
    def wide(rows, seed):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=rows)
        return rng.standard_normal((rows, 400)) + 0.2 * y[:, None], y  # the Bayes accuracy is 97.7%

    assert train(*setup(wide(500, 0), wide(1000, 1), family="gam")).test.accuracy > 0.92


def test_a_column_with_a_hundred_values_is_learned_whole():
    codes = np.random.default_rng(0).integers(100, size=3000)
    table = table_from_columns("rows", {"town": [f"t{code}" for code in codes], "class": (codes % 3 == 0).astype(str)})
    assert (
        train(Sources(table), suggest_plan(table, "class"), Settings(family="fam", method="one-epoch")).test.accuracy
        == 1
    )
