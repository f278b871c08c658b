from dataclasses import replace

from artmap_studio.experiments.design import Figures, Result
from artmap_studio.experiments.recipes import RECIPES
from artmap_studio.experiments.summary import Group


def run(size, validation, size_max=None):
    return Figures("fam", "class", size, validation, validation - 0.01, 100, 1, 1.0, 1.0, 0, 0, 0, size_max=size_max)


def test_the_best_run_is_the_fittest_with_one_size_max_for_all():
    large, small = run(60, 0.953, size_max=190), run(10, 0.95, size_max=10)  # at 100, 50 categories cost 0.005
    assert Group([large, small]).fittest(0.01).runs == [small]
    assert Group([replace(large, validation_accuracy=0.956), small]).fittest(0.01).size == 60


def test_each_side_shows_its_fittest_network_and_the_time_of_all_its_runs():
    experiment = RECIPES["rivals"].build(families=["fam"], replications=1)

    def figures(settings):
        if settings.method == "paper":
            return run(5, 0.9, size_max=50)
        return run(20, 0.88) if (settings.vigilance, settings.error_tolerance) == (0.4, 0.3) else run(200, 0.89)

    report = experiment.report([Result(trial, figures(trial.settings)) for trial in experiment.trials])
    assert [round(column.values[0], 6) for column in report.columns[2:]] == [89, 5, 1, 87, 20, 12]
    assert {trial.settings.decide for trial in experiment.trials} == {"winner"}
