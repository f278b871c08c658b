"""No command costs the user a table, a run or a file."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from artmap_studio.base import files
from artmap_studio.cli.main import main
from artmap_studio.model.modelfile import read_model
from artmap_studio.project import read_project

TRAIN = "train fruit.csv --family fam --method one-epoch --quiet"


@pytest.fixture
def artmap(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that has three tables, and gives what it said on standard error."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for start, name in enumerate(("fruit.csv", "held.csv", "new.csv")):
        rows = (f"{row % 2 * 9 + row / 100 + start / 1000},{('lime', 'melon')[row % 2]}\n" for row in range(60))
        Path(name).write_text("size,fruit\n" + "".join(rows))

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("since", ["untouched", "edited", "moved"])
def test_no_output_replaces_a_table_that_was_trained_on(artmap, tmp_path, monkeypatch, since):
    artmap(f"{TRAIN} --test held.csv --output model.json --project fruit.artmap")
    artmap("export fruit.artmap --output exported.json")
    if since == "moved":
        monkeypatch.chdir(shutil.copytree(tmp_path / "work", tmp_path / "elsewhere"))
    for table in map(Path, ("fruit.csv", "held.csv")):
        table.write_text(content := table.read_text() + "3,lime\n" * (since == "edited"))
        for command in (
            "export fruit.artmap --format rules --output",
            "export fruit.artmap --format report --output",
            "export model.json --format rules --output",
            "predict exported.json new.csv --output",
            "train new.csv --project fruit.artmap --report",
        ):
            assert "trained on" in artmap(f"{command} {table}", status=1)
            assert table.read_text() == content
    artmap("export fruit.artmap --format rules --output new.csv")  # any other file is replaced as ever
    assert "work" not in Path("model.json").read_text()


def test_a_version_1_project_guards_the_table_beside_it(artmap):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "project-v1.artmap", "old.artmap")
    table = read_project(Path("old.artmap")).sources.table
    Path(table.name).write_text("a,b\n")
    assert "trained on" in artmap(f"export old.artmap --format rules --output {table.name}", status=1)


@pytest.mark.parametrize("command", [f"{TRAIN} --output", f"{TRAIN} --project", "generate circle --output"])
def test_a_read_only_file_is_refused(artmap, command):
    Path("kept.csv").write_text("mine")
    Path("kept.csv").chmod(0o444)
    assert "read-only" in artmap(f"{command} kept.csv", status=1)
    assert Path("kept.csv").read_text() == "mine"


def test_runs_join_a_project_and_share_its_table(artmap):
    Path("all.artmap").touch()  # as mktemp leaves it
    for seed in (1, 2):
        artmap(f"{TRAIN} --project all.artmap --seed {seed}")
    project = read_project(Path("all.artmap"))
    assert [(saved.name, saved.run.settings.seed) for saved in project.runs] == [("Run 1", 1), ("Run 2", 2)]
    assert (project.current, len(project.all_sources)) == (1, 1)


def test_a_damaged_project_is_refused_before_the_run(artmap):
    Path("all.artmap").write_bytes(b"PK, and half synced")
    assert "damaged" in artmap(f"{TRAIN} --project all.artmap", status=1)
    assert Path("all.artmap").read_bytes() == b"PK, and half synced"


def test_a_held_file_costs_no_output(artmap, monkeypatch):
    def replace(draft, target, real=os.replace):
        if Path(target).name in ("model.json", "all.artmap"):
            raise PermissionError(errno.EACCES, "Access is denied")
        real(draft, target)

    Path("model.json").write_text("old")
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(files, "sleep", lambda _: None)
    said = artmap(f"{TRAIN} --output model.json --project all.artmap --report report.html", status=1)
    assert all(words in said for words in ("Excel", "sync client", "model (new).json", "all (new).artmap"))
    assert read_model(Path("model (new).json")).target == "fruit"
    assert len(read_project(Path("all (new).artmap")).runs) == 1
    assert (Path("model.json").read_text(), Path("report.html").exists()) == ("old", True)


PRESSES_CTRL_C = """
import signal, sys, zipfile
from artmap_studio.cli.main import main

presses, write = int(sys.argv[1]), zipfile._ZipWriteFile.write

def pressing(member, data):
    global presses
    # The first press comes while polars is at work. Any other comes earlier, so that the two are not taken as one.
    if bytes(data[:4]) == (b"PAR1" if presses == 1 else b'{"fo') and presses:
        presses -= 1
        signal.raise_signal(signal.SIGINT)
    return write(member, data)

zipfile._ZipWriteFile.write = pressing
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.parametrize(("presses", "status", "saved"), [("1", 0, ["all.artmap"]), ("2", 130, [])])
def test_one_ctrl_c_waits_for_the_save_and_two_give_it_up(artmap, presses, status, saved):
    command = [sys.executable, "-c", PRESSES_CTRL_C, presses, *shlex.split(f"{TRAIN} --project all.artmap")]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert (done.returncode, "Saving the result first" in done.stderr) == (status, True)
    assert [path.name for path in Path().iterdir() if "artmap" in path.name] == saved
