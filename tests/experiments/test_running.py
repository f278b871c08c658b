import shutil
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import GeneratorSettings, generate
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import comparison
from artmap_studio.experiments.datasets import from_path, from_words
from artmap_studio.experiments.design import failures
from artmap_studio.experiments.running import cluster, measuring
from artmap_studio.experiments.running.journal import Journal
from artmap_studio.experiments.running.runner import run_experiment
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.model.training.trainer import train


@pytest.fixture
def data(tmp_path):
    write_table(generate(GeneratorSettings("g4c25", 300)), tmp_path / "data.csv")
    return tmp_path / "data.csv"


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal.jsonl"


def small(*paths, methods=("validated",), replications=4, **values):
    sets = [each for path in paths for each in from_path(path)]
    settings = Settings(generations=5, **values)
    return comparison(sets, ["fam"], methods, settings, ExperimentSettings(replications))


def run(experiment, journal, fresh=False, **how):
    results = list(run_experiment(experiment, ExperimentSettings(**how), journal=journal, fresh=fresh))
    return experiment.in_order(results)


def untimed(results):
    zero = dict.fromkeys(["training_seconds", "validation_seconds", "refinement_seconds", "algorithm_seconds"], 0)
    return [replace(result.figures, **zero) for result in results]


def recalled(results):
    return sum(result.recalled for result in results)


def test_a_replication_is_the_training_run_of_its_seed_at_any_number_of_workers(data, journal):
    experiment, table = small(data, methods=["paper"], seed=7), read_table(data)
    results = run(experiment, journal, workers=3)
    assert untimed(results) == untimed(run(experiment, journal, fresh=True, workers=1))
    for seed, result in enumerate(results, 7):
        alone = train(
            Sources(table), suggest_plan(table), Settings(family="fam", method="paper", generations=5, seed=seed)
        )
        assert (result.figures.test_accuracy, result.figures.categories) == (
            alone.test.accuracy,
            alone.classifier.network.size,
        )


def test_the_journal_notices_changed_data_and_settings(data, journal):
    first = run(small(data), journal)
    again = run(small(data, replications=6, mutation=0.5, threads=2), journal)  # neither changes these networks
    assert [result.figures for result in again[:4]] == [result.figures for result in first]
    assert recalled(again) == 4
    assert recalled(run(small(data, vigilance=0.5), journal)) == 0
    assert recalled(run(small(data), journal, fresh=True)) == 0
    data.write_bytes(data.read_bytes().replace(b",c1", b",c2", 1))
    assert recalled(run(small(data), journal)) == 0


def test_a_torn_line_costs_only_its_own_run(data, journal):
    whole = run(small(data), journal)
    journal.write_bytes(journal.read_bytes()[:-25])
    resumed = run(small(data), journal)
    assert (recalled(resumed), untimed(resumed)) == (3, untimed(whole))
    assert recalled(run(small(data), journal)) == 4


@pytest.mark.parametrize("damage", [b"\x00\xff\xfe", b"[1]", b"null", b'{"key": "k"}', b"[" * 100_000], ids=range(5))
def test_a_version_1_journal_is_read_past_damage(journal, damage):
    heading, *entries = (Path(__file__).parents[1] / "fixtures" / "journal-v1.jsonl").read_bytes().splitlines()
    journal.write_bytes(b"\n".join([heading, damage, entries[0], entries[1].replace(b": 26,", b': "26",')]))
    assert Journal(journal).find("864a159e92de80b4c6efda8285749080").categories == 5
    assert Journal(journal).find("bf11b3a71bddc296e961c4076e2c1acc") is None


def test_another_file_is_not_taken_for_a_journal(data, tmp_path):
    before = data.read_bytes()
    for path in (data, tmp_path, tmp_path / "missing" / "journal"):
        with pytest.raises(UserError, match="journal"):
            Journal(path)
    assert data.read_bytes() == before


def test_a_killed_process_loses_no_finished_run(data, journal):
    command = [sys.executable, "-m", "artmap_studio.cli", "experiment", data, "--journal", journal]
    process = subprocess.Popen([*command, "--family", "fam", "--method", "validated", "--replications", "1000"])
    try:
        while process.poll() is None and (not journal.exists() or journal.read_bytes().count(b"}") < 6):
            time.sleep(0.005)
    finally:
        process.kill()
        process.wait()
    kept = journal.read_bytes().count(b"}") - 1
    assert 5 <= kept < 1000
    assert recalled(run(small(data, replications=min(kept + 10, 1000)), journal)) == kept


def test_stop_keeps_whole_runs_only_and_leaves_no_thread(data, journal):
    experiment, job, seen, threads = small(data, replications=40), Job(), [], threading.active_count()
    with pytest.raises(Cancelled):
        for result in run_experiment(experiment, ExperimentSettings(workers=2), job, journal=journal):
            seen.append(result)
            job.cancel()
    assert threading.active_count() == threads
    resumed = run(experiment, journal)
    assert len(seen) <= recalled(resumed) < 40
    assert untimed(resumed) == untimed(run(experiment, journal, fresh=True))


def test_failures_end_nothing_else_and_are_tried_again(data, journal, tmp_path, monkeypatch):
    (tmp_path / "empty.csv").touch()
    experiment, training = small(tmp_path / "empty.csv", data), measuring.Training
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "Training", lambda *given: training(*given) if given[2].seed != 1 else 1 / 0)
        results = run(experiment, journal)
    assert [bool(result.figures) for result in results] == [False] * 4 + [True, False, True, True]
    assert failures(results)[0].startswith("4 runs on empty failed: ")
    assert failures(results)[1] == "1 run on data failed: ZeroDivisionError: division by zero"
    assert "from 3 of 8 runs" in experiment.report(results).notes[0]
    assert [result.recalled for result in run(experiment, journal)[4:]] == [True, False, True, True]


def test_a_journal_that_cannot_be_written_stops_the_experiment(data, tmp_path):
    (tmp_path / "gone").mkdir()
    experiment = small(data, replications=30)
    running = run_experiment(experiment, ExperimentSettings(workers=1), journal=tmp_path / "gone" / "journal")
    next(running)
    with pytest.raises(UserError, match="Cannot keep a journal"):
        for _ in running:
            shutil.rmtree(tmp_path / "gone", ignore_errors=True)


def test_a_dask_cluster_gives_the_same_results(data, journal, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    experiment = comparison(
        [*from_path(data), *from_words("circle:rows=200")], ["fam"], ["paper", "validated"], Settings(generations=5),
        ExperimentSettings(3),
    )  # fmt: skip
    local = run(experiment, journal)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, dashboard_address=None,
        local_directory=tmp_path, scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local_cluster:  # fmt: skip
        monkeypatch.setattr(measuring, "Training", None)  # no run can be made in this process
        remote = run(experiment, journal, fresh=True, dask=local_cluster.scheduler_address)
    assert untimed(remote) == untimed(local)


@pytest.fixture
def empty_cluster(tmp_path):
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=0, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, dashboard_address=None,
        local_directory=tmp_path, scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local_cluster:  # fmt: skip
        yield local_cluster


def test_a_worker_without_the_package_is_named_and_an_empty_cluster_says_so(data, journal, empty_cluster, tmp_path):
    """The worker joins while runs wait. In its process, another package of the same name hides ours."""
    (tmp_path / "artmap_studio.py").write_text("raise ImportError")
    address, said, workers = empty_cluster.scheduler_address, [], []

    def join(why, _):
        said.append(why)
        if not workers:
            command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--no-dashboard"]
            command += ["--host", "127.0.0.1", "--nthreads", "1"]
            workers.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        with pytest.raises(UserError, match=r"needs ARTMAP Studio .* has none"):
            list(run_experiment(small(data), ExperimentSettings(dask=address), Job(join), journal=journal))
        with pytest.raises(UserError, match=r"but tcp://127.0.0.1:\d+ has none"):
            run(small(data), journal, dask=address)
        assert said[0] == cluster.WAITING and workers[0].poll() is None
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def test_a_scheduler_that_is_not_there_is_named(data, journal, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(UserError, match="No Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        run(small(data), journal, dask=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_without_dask_the_extra_is_named(data, journal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="dask extra"):
        run(small(data), journal, dask="unused")


@pytest.mark.parametrize("folds", [0, 3])
def test_test_rows_decide_no_columns_type(tmp_path, folds):
    def encoded(worded):
        sizes = (f"word {row}" if row in worded else row * 37 % 101 / 7 for row in range(100))
        lines = [f"{size},{row * 13 % 17},{'ab'[row % 2]}" for row, size in enumerate(sizes)]
        (tmp_path / "data.csv").write_text("\n".join(["size,age,class", *lines]), "utf-8")
        rows = measuring.Rows(from_path(tmp_path / "data.csv")[0], Job())
        dataset = rows.of(SimpleNamespace(settings=Settings(), folds=folds, repeat=0, shares=()))[0]
        return dataset.encoder, dataset.test.rows.tolist()

    clean = encoded(())
    assert encoded(clean[1]) == clean


def test_a_folds_test_rows_decide_no_type_in_pooled_files_with_different_decimal_marks(tmp_path):
    def encoded(worded):
        lines = [f"{f'word {row}' if row in worded else row / 8};{row * 13 % 17};{'ab'[row % 2]}" for row in range(100)]
        (tmp_path / "train.csv").write_text("\n".join(["size;age;class", *lines[:70]]), "utf-8")
        (tmp_path / "test.csv").write_text("\n".join(["size;age;class", *lines[70:]]).replace(".", ","), "utf-8")
        rows = measuring.Rows(from_path(tmp_path)[0], Job())
        dataset = rows.of(SimpleNamespace(settings=Settings(method="paper"), folds=3, repeat=0, shares=()))[0]
        size = dataset.encoder.features[0].to_units(dataset.train.x[:, 0])
        assert size == pytest.approx(dataset.train.rows / 8, abs=1e-4)
        return dataset.encoder, dataset.test.rows.tolist()

    clean = encoded(())
    assert encoded(clean[1]) == clean
