"""Learning a piece at a time, in Python and with `artmap learn`."""

import json

import numpy as np
import pandas as pd
import pytest

from artmap_studio import ARTMAP, GeneticARTMAP, load_model
from artmap_studio.cli.main import main


def clouds(rows=400, seed=0):
    """Three overlapping classes. The first in order comes only in the second half, and two rows span the range."""
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(rows) < rows // 2, rng.integers(1, 3, rows), rng.integers(3, size=rows))
    x = np.clip(0.3 + 0.2 * y[:, None] + rng.normal(0, 0.15, (rows, 3)), 0, 1).round(3)
    x[:2] = [[0], [1]]
    return x, y


def categories(model):
    network = model.classifier_.network
    return network.weights.tolist(), [str(label) for label in model.classes_[network.labels]]


def artmap(*words):
    return main(list(map(str, words)))


@pytest.mark.parametrize("family", ["fam", "eam", "gam"])
@pytest.mark.parametrize("tolerance", [0, 0.2])
def test_pieces_give_the_network_of_all_rows_at_once_even_through_a_file(family, tolerance, tmp_path):
    x, y = clouds()
    given = {"family": family, "vigilance": 0.4, "error_tolerance": tolerance}
    whole = ARTMAP(method="one-epoch", presentation_order="file", **given).fit(x, y)
    ARTMAP(**given).partial_fit(x[:50], y[:50]).partial_fit(x[50:51], y[50:51]).save(tmp_path / "m.json")
    model = load_model(tmp_path / "m.json")
    assert model.classes_.tolist() == [1, 2]
    for rows in np.array_split(np.arange(51, 400), 7):
        model.partial_fit(x[rows], y[rows])
    assert categories(model) == categories(whole)
    assert np.array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], whole.predict(x))


def test_a_stream_of_single_rows_needs_a_range_and_gets_fair_probabilities():
    (x, y), (fresh, truth) = clouds(), clouds(2000, seed=1)
    with pytest.raises(ValueError, match="feature_range"):
        ARTMAP().partial_fit(x[:1], y[:1])
    model = ARTMAP(family="gam", feature_range=(0, 1))
    for row in range(len(y)):
        model.partial_fit(x[row : row + 1], y[row : row + 1])
    assert categories(model) == categories(ARTMAP(family="gam").partial_fit(x, y))
    assert model.predict_proba(fresh).max(axis=1).mean() == pytest.approx(model.score(fresh, truth), abs=0.08)


def test_a_later_value_outside_the_first_range_counts_as_its_end():
    model = ARTMAP().partial_fit([[0.0], [10.0]], ["a", "a"], classes=["a", "b", "c"]).partial_fit([[25.0]], ["b"])
    assert categories(model) == ([[0, 0], [1, 1], [1, 1]], ["a", "a", "b"])
    assert model.predict_proba([[3.0]])[0, 2] == 0


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = clouds()
    frame = pd.DataFrame(x, columns=list("abc")).assign(kind=np.array(["ant", "bee", "cat"])[y])
    for name, rows in {"all": frame, "first": frame[:150], "rest": frame[150:], "check": frame[1:200:4]}.items():
        (rows.assign(a=rows["a"] * 0.999) if name == "check" else rows).to_csv(f"{name}.csv", index=False)
    return tmp_path


def test_the_command_carries_on_as_the_model_was_trained(files, capsys):
    flags = ["--method", "one-epoch", "--family", "fam", "--presentation-order", "file", "--validation", "check.csv"]
    flags += ["--vigilance", 0.6, "--error-tolerance", 0.2, "--target", "kind"]
    assert artmap("train", "all.csv", *flags, "--output", "all.json", "--history", "history.csv") == 0
    assert artmap("train", "first.csv", *flags, "--output", "first.json") == 0
    capsys.readouterr()
    assert artmap("learn", "first.json", "rest.csv", "--output", "new.json", "--json") == 0
    summary, new = json.loads(capsys.readouterr().out), load_model("new.json")
    assert (summary["rows"], summary["new_classes"]) == (250, ["ant"])
    assert categories(new) == categories(load_model("all.json"))
    assert new.validation_score_ is None
    assert pd.read_csv("history.csv").iloc[-1][["rows_seen", "size"]].tolist() == [400, new.n_categories_]
    assert artmap("learn", "first.json", "rest.csv", "--output", "first.json") == 1


def test_the_papers_network_learns_and_a_refined_one_points_to_add_rows(files, capsys):
    first = pd.read_csv("first.csv")
    pd.read_csv("rest.csv").assign(b=lambda rows: rows["b"] * 1.5).to_csv("wider.csv", index=False)
    for name, given in {"paper": {"method": "paper"}, "refined": {"effort": "quick"}}.items():
        GeneticARTMAP(family="fam", generations=3, **given).fit(first[list("abc")], first["kind"]).save(f"{name}.json")
    assert artmap("learn", "paper.json", "wider.csv", "--output", "new.json") == 0
    assert "outside the model's range" in capsys.readouterr().err
    assert "ant" in load_model("new.json").predict(pd.read_csv("rest.csv"))
    assert artmap("learn", "refined.json", "rest.csv", "--output", "other.json") == 1
    assert "Add rows" in capsys.readouterr().err and not (files / "other.json").exists()
