"""The public contract of artmap train and artmap predict."""

import csv
import errno
import io
import json
import shlex
import signal

import numpy as np
import pytest

from artmap_studio.cli.console import Progress
from artmap_studio.cli.main import main
from artmap_studio.data.dataset import Sources
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_columns, suggest_plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.modelfile import classifier_to_json
from artmap_studio.model.training.command import train_arguments, train_command
from artmap_studio.model.training.finishing import choose_from_front
from artmap_studio.model.training.giveaways import with_accuracy_without
from artmap_studio.model.training.trainer import dataset_for, train
from artmap_studio.project import read_project

QUICK = "--family fam --method paper --generations 5"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def artmap(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that has data.csv, where the class is "+" when size is over 10."""
    random = np.random.default_rng(0)
    lines = ["id,size,town,class"]
    for row in range(100):
        size = random.uniform(0, 8) + 12 * (row % 2)
        lines.append(f"{row},{size:.2f},{random.choice(['Oslo', 'Köln'])},{['-1.0', '+'][row % 2]}")
    (tmp_path / "data.csv").write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(shlex.split(line) if isinstance(line, str) else line) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def predict(artmap, tmp_path):
    artmap(f"train data.csv --output model.json {QUICK}")

    def run(text, flags="", status=0):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        printed = artmap(f"predict model.json new.csv --output out.csv {flags}", status)
        return (rows_of(tmp_path / "out.csv") if status == 0 else None), printed

    return run


def test_json_and_model_file(artmap, tmp_path):
    result = json.loads(artmap(f"train data.csv --target class --output model.json --json {QUICK}").out)
    assert result["rows"] == {"read": 100, "train": 60, "validation": 20, "test": 20}
    assert (result["family"], result["generations"], result["accuracy"]) == ("fam", 5, {"validation": 1, "test": 1})
    assert result["seconds"]["total"] >= sum(result["seconds"][part] for part in ("training", "validation")) > 0
    model = json.loads((tmp_path / "model.json").read_bytes())
    assert (model["format_version"], len(model["categories"])) == (2, result["categories"])


def test_with_a_validation_file_all_rows_train(artmap, tmp_path):
    (tmp_path / "other.csv").write_bytes((tmp_path / "data.csv").read_bytes())
    result = json.loads(artmap(f"train data.csv --validation other.csv --json {QUICK}").out)
    assert (result["rows"]["train"], result["rows"]["test"], result["accuracy"]["test"]) == (100, 0, None)


def test_summary_says_what_was_guessed_and_set_aside(artmap):
    printed = artmap(f"train data.csv {QUICK} --effort quick")
    assert '"id" (numbers the rows)' in printed.out and "100.0% of 20 rows (95% interval" in printed.out
    assert 'taken to be "class"' in printed.err and "nothing is changed by --effort" in printed.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train gone.csv", "no file gone.csv"),
        ("train data.csv --target klass --output m.json", 'no column "klass"'),
        ("train data.csv --ignore size --ignore town --output m.json", "no column to learn from"),
        ("train data.csv --output data.csv", "one of the input files"),
        ("train data.csv --output gone/m.json", "does not exist"),
        ("train data.csv --half-width 7", "--half-width"),
        ("train data.csv --family svm", "one of auto, fam, eam, gam"),
        ("predict data.csv data.csv --output out.csv", "model"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(artmap, tmp_path, line, message):
    printed = artmap(line, 1)
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_an_ambiguous_file_names_its_own_flag(artmap, tmp_path):
    (tmp_path / "test.csv").write_text("size;town;class\n1,131;Oslo;-1.0\n")
    assert "--test-decimal comma" in artmap(f"train data.csv --test test.csv {QUICK}", 1).err
    printed = artmap(f"train data.csv --test test.csv --test-decimal comma --json {QUICK}")
    assert json.loads(printed.out)["accuracy"]["test"] == 1


def test_ctrl_c_keeps_the_best_so_far(artmap, tmp_path, monkeypatch):
    monkeypatch.setattr(
        Progress, "show", lambda _, doing, *__: doing == "Training" and signal.raise_signal(signal.SIGINT)
    )
    result = json.loads(artmap(f"train data.csv --output model.json --json {QUICK}", 130).out)
    assert (result["stopped"], result["generations"]) == (True, 1)
    assert (tmp_path / "model.json").exists()


def test_the_copied_command_repeats_the_run(artmap, tmp_path):
    other = (tmp_path / "data.csv").read_text(encoding="utf-8").replace(",", ";")
    (tmp_path / "my test.csv").write_text(other, encoding="utf-8")
    table = read_table("data.csv", ReadOptions(separator="comma"))
    sources = Sources(table, test=read_table("my test.csv"))
    plan = suggest_plan(table).with_columns(["id"], used=True).with_columns(["town"], merge_case=True)
    settings = Settings(family="fam", method="paper", generations=4, seed=3, sampling=False)
    run = train(sources, plan.with_split(split="order", validation_share=0.3), settings)
    run = with_accuracy_without(run, sources)
    artmap(train_arguments(sources, run))
    assert json.loads((tmp_path / "model.json").read_bytes()) == json.loads(
        json.dumps(classifier_to_json(run.classifier.trained_on(sources)))
    )
    assert train_command(sources, run).startswith("artmap train ")


def test_predict_carries_every_row_and_column_through(predict):
    rows, printed = predict("TOWN ;memo;Size;predicted\nOslo;=1+1;1,5;x\nRome;b;19;y\n;c;;z\nköln;d;900;\n1;2;3;4;5\n")
    assert list(rows[0])[:5] == ["TOWN", "memo", "Size", "predicted (input)", "predicted"]
    assert [row["memo"] for row in rows] == ["'=1+1", "b", "c", "d", "2"]
    assert [rows[place]["predicted"] for place in (0, 1, 3, 4)] == ["-1.0", "+", "+", ""]
    assert rows[2]["predicted"] in ("-1.0", "+")
    assert [row["unlike training"] for row in rows] == ["no", "yes", "yes", "yes", ""]
    assert "town was not seen in training" in rows[1]["note"] and "size is missing" in rows[2]["note"]
    assert all(0.5 <= float(row["probability"]) <= 1 and int(row["winning category"]) >= 1 for row in rows[:4])
    assert "line 6 has 5 cells, not 4" in printed.err and "Accuracy" not in printed.out


def test_predict_scores_the_rows_that_have_a_label(predict):
    _, printed = predict(
        "size,town,class\n1,Oslo,-1\n19,Oslo,-1.0\n19,Oslo,+\n2,Oslo,new\n3,Oslo,\n4,Oslo,?\n", "--json"
    )
    result = json.loads(printed.out)
    assert (result["rows"], result["scored"], result["accuracy"]) == (6, 4, 0.5)


def test_predict_one_row(predict):
    assert [row["predicted"] for row in predict("size,town\n15,Oslo")[0]] == ["+"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("town,width\nOslo,1\n", 'needs: "size"'), ("size,town\n" + "5 cm,Oslo\n" * 3, '"5 cm" on line 2')],
)
def test_predict_refuses_a_file_that_does_not_fit(predict, tmp_path, text, message):
    assert message in predict(text, status=1)[1].err
    assert not (tmp_path / "out.csv").exists()


def test_the_copied_command_repeats_a_choice_from_the_front(artmap, tmp_path):
    points = np.random.default_rng(0).random((600, 2))
    lines = [f"{x:.4f},{y:.4f},{(int(3 * x) + int(2 * y)) % 2}" for x, y in points]
    (tmp_path / "board.csv").write_text("\n".join(["x,y,class", *lines]))
    sources, settings = Sources(read_table("board.csv")), Settings(family="fam", effort="quick")
    plan = suggest_plan(sources.table)
    run = choose_from_front(train(sources, plan, settings), 0, dataset_for(sources, plan, settings))
    assert "--pick" in train_arguments(sources, run)
    artmap(train_arguments(sources, run))
    saved = json.loads((tmp_path / "model.json").read_bytes())
    assert saved == json.loads(json.dumps(classifier_to_json(run.classifier.trained_on(sources))))
    assert "only of" in artmap("train board.csv --family fam --effort quick --pick 9999", 1).err


@pytest.mark.parametrize("split", ["stratified", "order"])
def test_test_rows_decide_no_type_or_role(artmap, tmp_path, split):
    random = np.random.default_rng(0)
    rows = [
        [row, round(random.normal(row % 2), 3), random.integers(4), random.choice(["a", "b"]), "1" * (row % 3 == 0)]
        for row in range(100)
    ]

    def trained():
        lines = [",".join(map(str, [*cells, "pq"[row % 2]])) for row, cells in enumerate(rows)]
        (tmp_path / "data.csv").write_text("\n".join(["n,size,rooms,town,tick,class", *lines]), encoding="utf-8")
        artmap(f"train data.csv --output model.json --project run.artmap --split {split} --test-share 0.4 {QUICK}")
        saved = read_project(tmp_path / "run.artmap").runs[0]
        model = classifier_to_json(saved.run.classifier)
        del model["provenance"]["test_accuracy"]
        return model, dataset_for(saved.sources, saved.run.plan, saved.run.settings).test.rows.tolist()

    before = trained()
    assert [item["column"] for item in before[0]["encoding"]["inputs"]] == ["size", "rooms", "town", "tick"]
    for row in before[1]:
        rows[row] = [random.normal(), f"word{row}", "many", f"town{row}", row]
    assert trained() == before

    # A choice that agrees with what the whole file suggests is still a choice, and the command has to say so.
    sources = Sources(read_table(tmp_path / "data.csv"))
    plan = suggest_plan(sources.table).with_split(split=split, test_share=0.4)
    assert not next(column for column in suggest_columns(sources.table) if column.name == "town").used
    run = train(sources, plan.with_columns(["town"], used=False), Settings(family="fam", method="one-epoch"))
    assert run.classifier.encoder.columns == ("size", "rooms", "tick")
    artmap(train_arguments(sources, run))
    assert json.loads((tmp_path / "model.json").read_text("utf-8")) == classifier_to_json(
        run.classifier.trained_on(sources)
    )


def test_a_project_is_no_model(artmap):
    artmap(f"train data.csv --project run.artmap {QUICK}")
    assert "export its model" in artmap("predict run.artmap data.csv --output out.csv", 1).err


def test_standard_output_on_a_full_disk_gives_a_message(artmap, monkeypatch):
    class Full(io.StringIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", Full())
        assert "No space left" in artmap(f"train data.csv --json {QUICK}", 1).err


@pytest.mark.parametrize("flags", ["--test a.csv", "--validation ./a.csv", "--validation b.csv --test b.csv"])
def test_one_file_cannot_serve_as_two_parts(flags, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(
            "x,class\n" + "".join(f"{row * 7 % 11}.5,{row % 2}\n" for row in range(40)), "utf-8"
        )
    assert main(["train", "a.csv", *flags.split()]) == 1
    assert "is given for both" in capsys.readouterr().err
