"""Files saved by 0.2.0 open whole, and answer as they did."""

import json
from pathlib import Path

import pytest

from artmap_studio.data.reading import table_from_columns
from artmap_studio.model.modelfile import read_model
from artmap_studio.model.training.trainer import dataset_of
from artmap_studio.project import read_project

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = json.loads((FIXTURES / "model-v2-answers.json").read_bytes())
KINDS = ("cutoff", "voters", "checklist", "online")


def assert_answers_as_saved(classifier, kind):
    answers = classifier.answer(classifier.encoder.encode(table_from_columns("rows", EXPECTED["rows"])))
    assert [classifier.classes[index] for index in answers.predicted] == EXPECTED[kind]["predicted"]
    assert answers.probability == pytest.approx(EXPECTED[kind]["probability"], abs=1e-3)
    assert answers.referred.tolist() == EXPECTED[kind]["referred"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_model(kind):
    assert_answers_as_saved(read_model(FIXTURES / f"model-v2-{kind}.json"), kind)


def test_a_project():
    project = read_project(FIXTURES / "project-v2.artmap")
    assert (tuple(saved.name for saved in project.runs), project.current, project.settings.seed) == (KINDS, 1, 3)
    for saved in project.runs:
        run = saved.run
        assert_answers_as_saved(run.classifier, saved.name)
        assert (run.classifier.score(dataset_of(run, saved.sources).test).confusion == run.test.confusion).all()
        assert run.cutoff_rows and run.forerunner
    first = project.runs[0].run
    assert (first.settings.sensitivity, first.cross_validation.scores.rows) == (0.9, 400)
