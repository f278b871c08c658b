"""Weights, groups, importance, sparse input and saving: what the rest of scikit-learn expects of a classifier."""

import doctest
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from artmap_studio import ARTMAP, GeneticARTMAP, load_model
from artmap_studio.estimators import artmap, genetic

KINDS = {
    "refined": lambda **more: GeneticARTMAP(family="fam", effort="quick", **more),
    "voters": lambda **more: GeneticARTMAP(family="fam", effort="quick", voters=3, **more),
    "checklist": lambda **more: GeneticARTMAP(family="checklist", effort="quick", **more),
    "paper": lambda **more: GeneticARTMAP(family="gam", method="paper", generations=20, **more),
    "complete": lambda **more: ARTMAP(**more),
    "validated": lambda **more: ARTMAP(method="validated", family="gam", **more),
}
each_kind = pytest.mark.parametrize("kind", KINDS)
quick = KINDS["refined"]


def overlapping(rows=800, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    return rng.normal(size=(rows, 2)) + np.outer(y, [1.2, 0]), y


@each_kind
def test_the_heavier_of_two_opposite_rules_is_learned(kind):
    x = np.random.default_rng(0).random((800, 2))
    rule, first = x[:, 0] > 0.5, np.arange(800) % 2 == 0
    for heavy, expected in ((first, rule), (~first, ~rule)):
        model = KINDS[kind]().fit(x, rule == first, sample_weight=np.where(heavy, 1, 0.01))
        assert model.score(x, expected) > 0.85


@each_kind
def test_a_class_weight_moves_the_probabilities_and_the_predictions(kind):
    x, y = overlapping()
    plain, weighted = KINDS[kind]().fit(x, y), KINDS[kind](class_weight={1: 5}).fit(x, y)
    before, after = plain.predict_proba(x)[:, 1], weighted.predict_proba(x)[:, 1]
    if plain.method == "refined":
        np.testing.assert_allclose(after, 5 * before / (5 * before + 1 - before), atol=1e-5)
    assert np.array_equal(weighted.predict(x), after > 0.5)
    assert weighted.predict(x).mean() > plain.predict(x).mean() + 0.1


def test_even_weights_change_nothing_and_zero_leaves_a_row_out():
    x, y = overlapping(300)
    expected = quick().fit(x[:200], y[:200]).predict_proba(x)
    weighted = quick().fit(pd.DataFrame(x), y, sample_weight=0.3 * (np.arange(300) < 200))
    assert np.array_equal(weighted.predict_proba(x), expected)


@pytest.mark.parametrize("weights", [[1, 2], [-1] * 800, [np.nan] * 800, [0] * 800])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        quick().fit(*overlapping(), sample_weight=weights)


def test_groups_keep_the_validation_score_and_the_probabilities_honest():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(100), 8)
    x, y = rng.random((100, 4))[groups] + rng.normal(0, 0.002, (800, 4)), rng.integers(2, size=100)[groups]
    model = ARTMAP(method="validated", vigilance=0.9)
    assert model.fit(x, y).validation_score_ > 0.95
    assert model.fit(x, y, groups=[f"patient {each}" for each in groups]).validation_score_ < 0.8
    assert model.classifier_.encoder.columns == ("x0", "x1", "x2", "x3")
    assert ARTMAP(vigilance=0.9).fit(x, y, groups=groups).predict_proba(rng.random((200, 4))).max(axis=1).mean() < 0.7
    with pytest.raises(ValueError, match="group"):
        quick().fit(x, y, groups=np.zeros(800))


def test_importances_let_rfe_find_the_columns_that_matter():
    x = np.random.default_rng(0).random((600, 6))
    x[:, 0], y = 1, x[:, 2] + x[:, 4] > 1
    importances = quick().fit(x, y).feature_importances_
    assert importances.sum() == pytest.approx(1) and importances[0] == 0 and importances[[2, 4]].min() > 0.3
    assert RFE(quick(), n_features_to_select=2, step=2).fit(x, y).get_support(indices=True).tolist() == [2, 4]
    assert not hasattr(quick(), "feature_importances_")


def test_sparse_input_works_up_to_its_limit():
    words = np.random.default_rng(0).choice(list("abcdef"), (300, 2))
    y = np.isin(words[:, 0], list("ace"))
    assert make_pipeline(OneHotEncoder(), quick()).fit(words, y).score(words, y) == 1
    with pytest.raises(ValueError, match="the limit is 50,000,000"):
        quick().fit(sparse.eye(10_000, format="csr"), np.arange(10_000) % 2)


def test_the_suffix_chooses_the_format(tmp_path):
    model = quick().fit(*overlapping())
    for name, start in {"m.py": b'"""', "m.onnx": b"\x08", "m.json": b"{", "m.model": b"{"}.items():
        model.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    model.save(tmp_path / "m.py", format="json")
    assert json.loads((tmp_path / "m.py").read_text())["classes"] == ["0", "1"]


@pytest.mark.parametrize("labels", [[10, -2], [1.0, 2.0], [True, False], ["1", "2"]])
def test_labels_keep_their_type_in_a_file(labels, tmp_path):
    x, y = overlapping(100)
    model = ARTMAP().fit(x, np.array(labels)[y])
    model.save(tmp_path / "m.json")
    predicted = load_model(tmp_path / "m.json").predict(x).tolist()
    assert predicted == model.predict(x).tolist() and type(predicted[0]) is type(labels[0])


def test_the_class_to_find_and_the_costs_go_by_the_labels():
    x, y = overlapping()
    labels = np.array([7, 0])[y]
    found = quick(positive=7, sensitivity=0.95).fit(x, labels).predict(x)
    assert (found[labels == 7] == 7).mean() > 0.9 > (found[labels == 0] == 0).mean()
    assert (quick(costs=[[0, 1], [20, 0]]).fit(x, labels).predict(x) == 7).mean() > 0.8
    with pytest.raises(ValueError, match="positive is 1, but the classes are 0 and 7"):
        quick(positive=1).fit(x, labels)


def test_a_parameter_that_the_method_ignores_is_warned_of():
    with pytest.warns(UserWarning, match="nothing is changed by population and mutation"):
        quick(population=5, mutation=0.2).fit(*overlapping())
    with pytest.warns(UserWarning, match="nothing is changed by initial_spread"):
        ARTMAP(initial_spread=0.5).fit(*overlapping())


@pytest.mark.parametrize("module", [artmap, genetic])
def test_the_docstrings_examples_hold(module):
    assert doctest.testmod(module) == (0, 4)
