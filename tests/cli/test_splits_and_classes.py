"""What `artmap train` says and saves about the split, caveats and renamed classes."""

import csv
import json

import numpy as np
import pytest

from artmap_studio.cli.main import main
from artmap_studio.data.reading import read_table
from artmap_studio.model.modelfile import read_model
from artmap_studio.model.predictions import predict_table
from artmap_studio.model.training.command import train_arguments
from artmap_studio.project import read_project
from benchmarks import units as made

QUICK = ("--family", "fam", "--effort", "quick", "--quiet")


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def train(columns, *flags):
        with (tmp_path / "data.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        status = main(["train", "data.csv", *QUICK, "--json", "--output", "model.json", *flags])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return train


def test_the_default_score_on_repeated_subjects_is_honest(train):
    columns = made.subjects(np.random.default_rng(0), count=200, rows=(4, 5), alike=0.98, text=False)
    honest = train(columns)
    assert (honest["split"], honest["units"]) == ("group", {"kind": "subjects", "column": "k"})
    assert honest["interval"][0] < 0.5 < honest["interval"][1] and "k" not in honest["inputs"]
    undone = train(columns, "--split", "stratified")
    assert undone["split"] == "stratified" and undone["accuracy"]["test"] > 0.7


def test_a_giveaway_comes_with_the_accuracy_without_it_wherever_the_run_goes(train, tmp_path):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 400)
    columns = made.named(rng.normal(size=(400, 3)) + y[:, None] / 2, y, refund=np.where(y, "paid", ""))
    (caveat,) = train(columns, "--report", "report.html", "--project", "work.artmap")["caveats"]
    assert (caveat["kind"], caveat["column"]) == ("giveaway", "refund")
    said = f"the same test rows is {caveat['accuracy_without']:.1%}"
    assert said in read_model(tmp_path / "model.json").provenance.caveats[0]
    assert said in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert said in read_project(tmp_path / "work.artmap").runs[0].run.caveats[0].text
    without = train(columns, "--ignore", "refund")
    assert (without["accuracy"]["test"], without["caveats"]) == (caveat["accuracy_without"], [])


@pytest.fixture
def incomes():
    labels = np.resize(["<=50K", "low", ">50K", "NA", "", "LOW"], 180)
    return made.named(np.random.default_rng(0).normal(size=(180, 3)) + (labels == ">50K")[:, None], labels)


def test_classes_are_renamed_merged_and_left_out(train, incomes, tmp_path):
    assert '--leave-out "NA"' in " ".join(train(incomes)["notes"])
    flags = ("--rename", "<=50K=low", "--rename", ">50k=high", "--leave-out", "NA", "--project", "work.artmap")
    result = train(incomes, *flags)
    assert result["classes"] == ["high", "LOW", "low"]
    assert result["left_out"] == {"no label": 30, 'labelled "NA"': 30}
    scores = predict_table(read_model(tmp_path / "model.json"), read_table(tmp_path / "data.csv")).scores
    assert (scores.confusion.sum(axis=1).tolist(), scores.unknown) == ([30, 30, 60], 0)
    (saved,) = read_project(tmp_path / "work.artmap").runs
    assert main([*train_arguments(saved.sources, saved.run, "again.json"), "--quiet"]) == 0
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_a_new_name_reaches_a_case_twin_only_if_they_are_merged(train, incomes):
    assert "LOW" in train(incomes, "--rename", "low=poor")["classes"]
    assert "LOW" not in train(incomes, "--rename", "low=poor", "--merge-case", "class")["classes"]


@pytest.mark.parametrize(("words", "message"), [("low", "a label and its new name"), ("rich=x", 'no label "rich"')])
def test_a_renaming_that_cannot_be_made(train, incomes, words, message):
    assert message in train(incomes, "--rename", words)
