import errno
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.base.stored import stored
from artmap_studio.data.dataset import Sources, class_indices
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.data.table import Table
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.finishing import choose_from_front
from artmap_studio.model.training.trainer import dataset_for, dataset_of, train
from artmap_studio.project import Project, SavedRun, projectfile, read_project, save_project
from artmap_studio.project.packing import Packer, Unpacker
from tests.export.samples import trained


def assert_same(one, other):
    if isinstance(one, Table):
        assert (one.name, one.names, one.options) == (other.name, other.names, other.options)
        assert all(a.cells.equals(b.cells) for a, b in zip(one.columns, other.columns, strict=True))
    elif is_dataclass(one):
        assert type(one) is type(other)
        for item in fields(one):
            assert_same(getattr(one, item.name), getattr(other, item.name))
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    elif isinstance(one, Mapping):
        assert one.keys() == other.keys()
        for key in one:
            assert_same(one[key], other[key])
    else:
        np.testing.assert_array_equal(one, other, strict=isinstance(one, np.ndarray))


def project_of(*kinds):
    runs = tuple(SavedRun(f"Run <{place}>", *trained(*kind)[::-1]) for place, kind in enumerate(kinds))
    return Project(runs[0].sources, runs[0].run.plan, Settings(seed=7), runs, len(runs) - 1)


def rewrite(path, **members):
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, members.get(name.partition(".")[0], lambda same: same)(data))


@pytest.fixture
def path(tmp_path):
    save_project(project_of(("fam",)), tmp_path / "work.artmap")
    return tmp_path / "work.artmap"


def test_every_field_of_every_run_comes_back(path):
    project = project_of(("auto", "refined", True), ("auto", "paper"), ("gam",))
    save_project(project, path)
    again = read_project(path)
    assert_same(project, again)
    assert again.sources is again.runs[0].sources


@pytest.mark.parametrize("with_data", [False, True])
def test_a_project_without_runs(path, with_data):
    project = Project(trained()[0] if with_data else None)
    save_project(project, path)
    assert_same(project, read_project(path))


def test_work_carries_on_without_the_original_files(tmp_path):
    for name, shift in (("train.csv", 0), ("test.csv", 0.5)):
        (tmp_path / name).write_text("x,y\n" + "".join(f"{(n + shift) ** 2},{n // 20}\n" for n in range(40)), "utf-8")
    sources = Sources(read_table(tmp_path / "train.csv"), test=read_table(tmp_path / "test.csv"))
    run = train(sources, suggest_plan(sources.table, "y"), trained()[1].settings)
    save_project(Project(runs=(SavedRun("a", run, sources),)), tmp_path / "p.artmap")
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).unlink()
    (saved,) = read_project(tmp_path / "p.artmap").runs
    again = choose_from_front(saved.run, run.chosen, dataset_for(saved.sources, saved.run.plan, saved.run.settings))
    assert_same(again.classifier.network, run.classifier.network)
    assert_same(again.test, run.test)


def test_a_version_1_file_still_opens_and_predicts_as_it_did():
    project = read_project(Path(__file__).parents[1] / "fixtures" / "project-v1.artmap")
    assert (project.settings.seed, project.current, project.sources.table.row_count) == (3, 1, 90)
    found, test = [], project.sources.test
    for saved in project.runs:
        classifier = saved.run.classifier
        predicted = classifier.predict(classifier.encoder.encode(test))
        right = (predicted == class_indices(test, "class", classifier.classes)).sum()
        assert right == saved.run.test.confusion.trace()
        found.append((saved.name, classifier.network.family_name, classifier.network.size, right))
    assert found == [("Refined", "fam", 3, 22), ("Paper", "eam", 8, 21), ("Mode 3", "gam", 23, 22)]


def test_runs_of_version_1_are_shown_on_the_rows_that_they_had(path):
    """The table has repeated patients, copies, and cells that only later versions read as numbers."""
    fixtures = Path(__file__).parents[1] / "fixtures"
    rows = json.loads((fixtures / "project-v1-splits.json").read_text())
    opened = read_project(fixtures / "project-v1-splits.artmap")
    save_project(opened, path)
    for saved in (*opened.runs, *read_project(path).runs):
        dataset = dataset_of(saved.run, saved.sources)
        assert {part: getattr(dataset, part).rows.tolist() for part in ("validation", "test")} == rows[saved.name]
        assert (saved.run.classifier.score(dataset.test).confusion == saved.run.test.confusion).all()
    assert [saved.run.plan.split.split for saved in opened.runs] == ["stratified", "group", "order"]
    assert [choice.name for choice in opened.runs[2].run.plan.columns] == ["b"] and opened.plan.split.split == "auto"


def test_what_runs_share_is_stored_once(path):
    one, size = project_of(("fam",)), path.stat().st_size
    copies = tuple(SavedRun(str(n), replace(one.runs[0].run), Sources(one.sources.table)) for n in range(20))
    save_project(replace(one, runs=copies), path)
    assert path.stat().st_size < size + 500


def test_records_may_gain_and_lose_fields():
    @stored("Record", "kept gone")
    @dataclass(frozen=True)
    class Record:
        kept: float
        gone: tuple[int, ...]

    packer = Packer(Job())
    number = packer.pack(Record(float("-inf"), (1, 2)))

    @stored("Record", "kept new")
    @dataclass(frozen=True)
    class Record:
        kept: float
        new: str | None = "default"

    assert Unpacker(packer.lines, b"", None, Job()).unpack(Record, number) == Record(float("-inf"))


def test_settings_may_gain_and_lose_fields(path):
    rewrite(path, records=lambda data: data.replace(b'"patience":', b'"no_longer_known":'))
    assert read_project(path).settings == Settings(seed=7)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(b"a,b\n1,2\n"), "not an ARTMAP Studio project"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not an ARTMAP Studio project"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged or incomplete"),
        (lambda path: rewrite(path, project=lambda d: json.dumps(json.loads(d) | {"format_version": 99})), "newer"),
        (lambda path: rewrite(path, arrays=lambda data: data[:100]), "cut short"),
        (lambda path: rewrite(path, arrays=lambda data: b"\xff" * len(data)), "not describe a valid box"),
        (lambda path: rewrite(path, records=lambda data: data.replace(b'"fam"', b'"os"')), "damaged"),
    ],
)
def test_bad_files_are_explained(path, spoil, message):
    spoil(path)
    with pytest.raises(UserError, match=message):
        read_project(path)


def test_the_size_limit_holds_for_reading_and_saving(path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(projectfile, "LARGEST", 1000)
    with pytest.raises(UserError, match="too large to open"):
        read_project(path)
    with pytest.raises(UserError, match="too large to save"):
        save_project(project_of(("gam",)), path)
    assert path.read_bytes() == before


def test_a_full_disk_loses_nothing(path, monkeypatch):
    before, opened = path.read_bytes(), type(path).open

    def nearly_full(self, mode):
        file = opened(self, mode)
        write = file.write

        def limited(data):
            if file.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return write(data)

        file.write = limited
        return file

    for room in (0, 100, len(before) // 2, len(before) - 50):  # noqa: B007
        with monkeypatch.context() as patch, pytest.raises(UserError, match=r"Cannot write.*space"):
            patch.setattr(type(path), "open", nearly_full)
            save_project(project_of(("fam",)), path)
        assert path.read_bytes() == before
        assert list(path.parent.iterdir()) == [path]


def test_cancelling_keeps_the_earlier_file(path):
    before = path.read_bytes()
    job = Job(lambda doing, fraction: fraction is None or job.cancel())
    with pytest.raises(Cancelled):
        save_project(project_of(("gam",)), path, job)
    assert path.read_bytes() == before


def test_a_kill_in_the_middle_of_a_save_leaves_the_earlier_file(path):
    script = """
import pathlib, sys
from artmap_studio.base.stored import stored
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.project import Project, save_project
def wait(doing, fraction):
    if fraction:  # one table is written and the other is not
        print("halfway", flush=True)
        input()
tables = [table_from_columns(name, {"x": [n ** 0.5 for n in range(50_000)]}) for name in "ab"]
save_project(Project(Sources(*tables)), pathlib.Path(sys.argv[1]), Job(wait))
"""
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"halfway"
        saver.kill()
        saver.wait()
    (draft,) = set(path.parent.iterdir()) - {path}
    assert draft.stat().st_size > 100_000
    assert_same(read_project(path), project_of(("fam",)))
