import inspect
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from artmap_studio import ARTMAP, GeneticARTMAP, load_model
from artmap_studio.data.writing import write_table
from artmap_studio.estimators.parameters import declared_for, settings_of
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.modelfile import save_model
from artmap_studio.model.predictions import predict_table
from tests.export.samples import columns, trained

QUICK = GeneticARTMAP(family="fam", effort="quick", generations=2)


@pytest.fixture
def iris():
    return load_iris(return_X_y=True)


@pytest.fixture
def people():
    frame = pd.DataFrame(columns()).astype({"age": float, "income": float, "dose": float, "size": "category"})
    return frame.assign(smoker=frame["smoker"] == "yes").drop(columns="class"), frame["class"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [QUICK, ARTMAP(), ARTMAP(method="validated", family="gam")], ids=repr)
def test_scikit_learns_checks(estimator):
    # These want the very model that repeated and shuffled rows give, which no search that deals rows at random can.
    random = {f"check_sample_weight_equivalence_on_{kind}_data": "random" for kind in ("dense", "sparse")}
    results = check_estimator(estimator, on_fail=None, expected_failed_checks=random)
    assert len(results) > 40
    assert {item["check_name"]: item["exception"] for item in results if item["status"] == "failed"} == {}


def test_parameters_are_the_declared_settings():
    genetic, plain = GeneticARTMAP().get_params(), ARTMAP().get_params()
    for item in Settings.declarations():
        name = {"seed": "random_state", "threads": "n_jobs"}.get(item.name, item.name)
        assert (plain | genetic)[name] == item.default
    assert genetic.keys() == {*declared_for(("refined", "paper")), "class_weight"}
    assert plain.keys() == {*declared_for(("complete", "one-epoch", "validated")), "class_weight", "feature_range"}
    same = settings_of(ARTMAP(), ARTMAP._declared)[0]
    assert replace(same, epochs=None, choice_parameter=None, axis_ratio=None, initial_spread=None) == Settings(
        method="complete", family="fam"
    )
    assert (same.art, same.epochs) == (Settings().art, 1)
    assert "vigilance" not in genetic and "effort" not in plain
    assert "vigilance" in inspect.signature(ARTMAP).parameters and "vigilance : float" in ARTMAP.__doc__
    with pytest.raises(TypeError, match="vigilence"):
        ARTMAP(vigilence=0.5)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [(ARTMAP(method="paper"), "method must be one of complete"), (ARTMAP(n_jobs=0), "n_jobs must be")],
)
def test_bad_parameters_are_named(estimator, message, iris):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*iris)


def test_pipelines_cross_validation_and_grid_search(iris):
    assert cross_val_score(make_pipeline(StandardScaler(), QUICK), *iris, cv=3).mean() > 0.85
    search = GridSearchCV(ARTMAP(n_jobs=-1), {"vigilance": np.array([0, 0.9])}, cv=3, scoring="neg_log_loss").fit(*iris)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert ARTMAP(vigilance=0.9).fit(*iris).n_categories_ > ARTMAP().fit(*iris).n_categories_


def test_data_frames_are_matched_by_name(people):
    frame, y = people
    model = clone(QUICK).fit(frame, y)
    assert model.score(frame, y) > 0.75
    assert model.classifier_.encoder.columns == tuple(frame) == tuple(model.feature_names_in_)
    expected = model.predict_proba(frame)
    shuffled = frame.iloc[:, ::-1].rename(columns=str.upper).assign(extra=pd.Timestamp(0))
    as_polars = pl.DataFrame({name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame})
    for same in (shuffled, frame.to_numpy(), frame.to_numpy().tolist(), frame.convert_dtypes(), as_polars):
        np.testing.assert_array_equal(model.predict_proba(same), expected)
    with pytest.raises(ValueError, match='lacks 1 column that the model needs: "dose"'):
        model.predict(frame.drop(columns="dose"))


@pytest.mark.parametrize(
    "labels", [[10, -1, 2], [1.0, 2.0, 3.0], [True, False, True], ["", " a", "a"], ["NA", "01", "1"]], ids=str
)
def test_labels_come_back_as_they_were_given(labels, iris):
    y = np.array(labels)[iris[1]]
    predicted = ARTMAP().fit(iris[0], y).predict(iris[0])
    np.testing.assert_array_equal(predicted, y, strict=True)  # training to completion gets every row right


def test_a_missing_label_is_refused_rather_than_dropped(iris):
    with pytest.raises(ValueError, match="missing label"):
        ARTMAP().fit(iris[0], ["a", "b", None] * 50)


def test_no_row_and_no_column_of_numbers_is_lost():
    frame = pd.DataFrame({"id": np.arange(100), "class": np.arange(100) % 7, "who": [f"p{n}" for n in range(100)]})
    with pytest.warns(UserWarning, match='not used: "who" looks like an ID'):
        model = clone(QUICK).fit(frame, np.arange(100) >= 50)
    assert model.classifier_.encoder.columns == ("id", "class")
    assert model.classifier_.provenance.rows == {"read": 100, "train": 80, "validation": 20, "test": 0}
    assert model.classifier_.provenance.fitted_on == "training and validation"


def test_too_few_rows_to_split_are_all_learned():
    model = clone(QUICK).fit([[0], [1], [9], [10]], list("aabb"))
    assert (model.predict([[2], [8]]).tolist(), model.validation_score_) == (["a", "b"], None)


def test_a_network_that_learns_every_row_is_not_too_sure():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=3000)
    x = rng.normal(0.6 * y[:, None], size=(3000, 4))
    model = ARTMAP().fit(x[:1000], y[:1000])
    assert model.score(x[:1000], y[:1000]) == 1
    assert model.predict_proba(x[1000:]).max(axis=1).mean() == pytest.approx(model.score(x[1000:], y[1000:]), abs=0.08)


def test_the_seed_decides_and_the_threads_do_not(iris):
    def weights(**parameters):
        return clone(QUICK).set_params(**parameters).fit(*iris).classifier_.network.weights.tobytes()

    assert weights(n_jobs=1) == weights(n_jobs=2) != weights(random_state=np.random.RandomState(1))


def test_load_model_agrees_with_the_app(tmp_path):
    sources, run = trained("eam", "paper")
    save_model(run.classifier, tmp_path / "model.json")
    write_table(sources.table, tmp_path / "rows.csv")
    model, frame = load_model(str(tmp_path / "model.json")), pd.read_csv(tmp_path / "rows.csv")
    expected = predict_table(run.classifier, sources.table)
    assert model.predict(frame).tolist() == list(map(expected.label, range(len(frame))))
    assert model.apply(frame[model.feature_names_in_].to_numpy()).tolist() == expected.winners.tolist()
    assert model.score(frame, frame["class"]) == expected.scores.accuracy
    assert (model.family, model.method, len(model.rules())) == ("eam", "paper", model.n_categories_)


def test_a_model_from_an_array_is_saved_and_loaded(tmp_path, iris):
    x, y = np.insert(iris[0], [1, 4], 7, axis=1), iris[1]  # with two columns that never vary
    model = ARTMAP().fit(x, y)
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert type(loaded) is ARTMAP
    assert loaded.predict(x).tolist() == y.tolist() and loaded.score(x, y) == 1
    np.testing.assert_array_equal(loaded.predict_proba(x), model.predict_proba(x))


def test_importing_is_light_and_never_loads_qt():
    script = """
import sys, artmap_studio, artmap_studio.project, artmap_studio.export.formats
assert not {"numpy", "sklearn"} & set(sys.modules)
from artmap_studio import ARTMAP
assert not {"PySide6", "onnx"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_true_is_one_however_it_is_given():
    flags = pd.DataFrame(np.random.default_rng(0).random((40, 2)) < 0.5, columns=["a", "b"])
    forms = [flags, flags.astype(int), flags.astype("boolean"), flags.to_numpy(), flags.to_numpy(float)]
    forms += [flags.to_numpy(object), pl.from_dict(flags.to_dict("list"))]
    for fitted_on in forms[:3]:
        model = ARTMAP().fit(fitted_on, flags["a"])
        assert [model.score(form, flags["a"]) for form in forms] == [1.0] * len(forms)


def test_words_where_numbers_were_are_refused(people):
    with pytest.raises(ValueError, match=r'"age" of X should hold numbers.*"old"'):
        ARTMAP().fit(*people).predict(people[0].assign(age="old"))


@pytest.mark.parametrize("names", [None, ["x1", "x2", "x3", "x4"], ["x3", "x2", "x1", "x0"]])
def test_a_loaded_model_takes_arrays_laid_out_as_in_training(iris, tmp_path, names):
    x, y = iris
    x = x if names else np.column_stack([np.ones(len(x)), x])  # a column that the model leaves out
    fitted = ARTMAP().fit(pd.DataFrame(x, columns=names), y)
    fitted.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.predict(x).astype(int).tolist() == fitted.predict(x).tolist()
    with pytest.raises(ValueError, match=f"expecting {x.shape[1]} features"):
        loaded.predict(np.column_stack([x, y]))
