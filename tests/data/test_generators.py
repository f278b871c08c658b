import subprocess
import sys

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.generators.catalogue import GENERATORS, TARGET, GeneratorSettings, generate
from artmap_studio.data.generators.distributions import gaussian_means
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.data.schema.suggestions import suggest_columns


def arrays(table):
    labels = table.columns[-1].labels
    return np.column_stack([column.numbers for column in table.columns[:-1]]), np.array(labels.values)[labels.codes]


def nearest_mean_error(x, y):
    classes = np.unique(y)
    means = np.array([x[y == label].mean(axis=0) for label in classes])
    return np.mean(classes[(x @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)] != y)


@pytest.mark.parametrize(
    ("classes", "dimensions", "overlap"),
    [(2, 1, 0.1), (2, 10, 0.02), (3, 2, 0.3), (5, 1, 0.2), (7, 3, 0.15), (12, 2, 0.25), (12, 5, 0.6), (6, 8, 0.05)],
)
def test_the_overlap_is_the_error_of_the_best_classifier(classes, dimensions, overlap):
    x, y = arrays(generate(GeneratorSettings("gaussian", 60_000, dimensions, classes, overlap)))
    assert x.shape == (60_000, dimensions)
    assert len(np.unique(y)) == classes
    assert nearest_mean_error(x, y) == pytest.approx(overlap, abs=4 * np.sqrt(overlap * (1 - overlap) / len(y)))


def test_two_classes_lie_twice_the_normal_quantile_apart():
    one, other = gaussian_means(2, 5, 0.025)
    assert np.linalg.norm(one - other) == pytest.approx(2 * 1.959964, abs=1e-5)


@pytest.mark.parametrize(("name", "classes", "error"), [("g4c25", 4, 0.25), ("g6c15", 6, 0.15)])
def test_the_papers_gaussian_sets(name, classes, error):
    x, y = arrays(generate(GeneratorSettings(name, 60_000)))
    assert np.unique(y, return_counts=True)[1].tolist() == [60_000 // classes] * classes
    assert nearest_mean_error(x, y) == pytest.approx(error, abs=0.006)


def test_the_circle_holds_half_of_the_square():
    x, y = arrays(generate(GeneratorSettings("circle", 20_000)))
    assert np.array_equal(np.pi * ((x - 0.5) ** 2).sum(axis=1) <= 0.5, y == "inside")
    assert np.histogram2d(*x.T, bins=4, range=[[0, 1]] * 2)[0] == pytest.approx(np.full((4, 4), 1250), rel=0.1)


def test_waveform_and_iris_have_their_published_means():
    x, y = arrays(generate(GeneratorSettings("waveform", 30_000)))
    assert x[y == "c1"].mean(axis=0)[[0, 6, 10, 14]] == pytest.approx([0, 3, 2, 3], abs=0.08)
    assert x[y == "c2"].mean(axis=0)[[6, 10, 14]] == pytest.approx([4, 4, 1], abs=0.08)
    x, y = arrays(generate(GeneratorSettings("iris", 20_000)))
    assert x[y == "versicolor"].mean(axis=0) == pytest.approx([4.26, 1.326], abs=0.02)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_fixes_the_rows(name):
    first, again, other = (generate(GeneratorSettings(name, 50, seed=seed)) for seed in (1, 1, 2))
    assert first.names[-1] == TARGET
    assert np.array_equal(arrays(first)[0], arrays(again)[0])
    assert not np.array_equal(arrays(first)[0], arrays(other)[0])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"overlap": 0.6}, "guessing"),
        ({"rows": 10, "classes": 11}, "as many rows"),
        ({"rows": 10**7, "dimensions": 1000}, "limit"),
    ],
)
def test_impossible_settings_are_refused(values, words):
    with pytest.raises(UserError, match=words):
        GeneratorSettings(**values)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_can_be_learned(example):
    table = example.load()
    assert sum(column.used for column in suggest_columns(table) if column.name != example.target) >= 0.9 * (
        len(table.names) - 1
    )
    assert table.row_count == {"appointments": 4000, "wine": 178, "breast-cancer": 569, "digits": 1797}.get(
        example.key, 5000
    )


def test_the_list_of_examples_is_cheap_to_import():
    code = "import sys, artmap_studio.data.generators.examples; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
