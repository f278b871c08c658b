"""Two people on one project."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from artmap_studio.base.job import Job
from artmap_studio.evolution.records import Seconds
from artmap_studio.project import Project, SavedRun, read_project, save_project
from artmap_studio.project.adding.appending import appended
from artmap_studio.project.sharing import Revision, add_run, open_revision, save_merged
from tests.export.samples import trained


def run_named(name, number):
    sources, run = trained("fam", "one-epoch")
    return SavedRun(name, replace(run, seconds=Seconds(number)), sources)


def with_run(project, name, number):
    return replace(project, runs=(*project.runs, replace(run_named(name, number), sources=project.sources)))


def names(path):
    return [saved.name for saved in read_project(path).runs]


@pytest.fixture
def path(tmp_path):
    first = run_named("First", 1)
    project = Project(first.sources, first.run.plan, runs=(first, run_named("Second", 2)))
    save_project(project, tmp_path / "ours.artmap")
    return tmp_path / "ours.artmap"


def save_both(path, theirs, ours):
    """Both open the file; they change it and save, then we do."""
    for change, base in [(change, open_revision(path, Job())) for change in (theirs, ours)]:
        saved = save_merged(change(base.project), base, Job())
    return saved


def test_both_peoples_runs_are_kept_and_the_table_once(path):
    saved = save_both(path, lambda p: with_run(p, "Run 3", 3), lambda p: with_run(p, "Run 3", 4))
    assert names(path) == ["First", "Second", "Run 3", "Run 3 (2)"]
    assert (len(read_project(path).all_sources), saved.aside, len(list(path.parent.iterdir()))) == (1, None, 1)


def test_our_deletion_and_their_new_name_both_stand(path):
    save_both(
        path,
        lambda p: replace(p, runs=(replace(p.runs[0], name="Best"), p.runs[1])),
        lambda p: replace(p, runs=p.runs[:1]),
    )
    assert names(path) == ["Best"]


def test_their_deletion_takes_nothing_that_we_have_open(path):
    save_both(path, lambda p: replace(p, runs=()), lambda p: p)
    assert names(path) == ["First", "Second"]


def test_a_run_that_they_changed_is_kept_both_ways(path):
    def changed(project):
        saved = project.runs[0]
        classifier = replace(saved.run.classifier, least_score=-5.0)
        return replace(project, runs=(replace(saved, run=replace(saved.run, classifier=classifier)), project.runs[1]))

    save_both(path, changed, lambda p: p)
    assert names(path) == ["First", "Second", "First (2)"]


def ignoring(name):
    return lambda project: replace(project, plan=project.plan.with_columns([name], used=False))


def test_their_column_choices_are_taken_if_we_made_none(path):
    saved = save_both(path, ignoring("age"), lambda p: p)
    assert ([choice.name for choice in read_project(path).plan.columns], saved.aside) == (["age"], None)


def test_rows_that_they_added_become_our_open_data(path):
    def added(project):
        table = project.sources.table
        return replace(project, sources=replace(project.sources, table=appended(table, table)))

    saved = save_both(path, added, lambda p: p)
    assert (read_project(path).sources.table.row_count, saved.aside) == (800, None)


def test_choices_that_clash_are_kept_in_a_copy(path):
    saved = save_both(path, ignoring("age"), ignoring("dose"))
    assert [read_project(each).plan.columns[0].name for each in (path, saved.aside)] == ["dose", "age"]


def test_a_file_that_can_no_longer_be_read_is_kept_in_a_copy(path):
    base = open_revision(path, Job())
    path.write_bytes(b"PK from the future")
    saved = save_merged(base.project, base, Job())
    assert (saved.aside.read_bytes(), names(path)) == (b"PK from the future", ["First", "Second"])


def test_a_save_from_another_computer_in_the_middle_of_ours(path):
    base, pending = open_revision(path, Job()), [True]

    def meanwhile(doing, _):
        if doing == "Saving the data" and pending:
            save_project(with_run(base.project, "Theirs", pending.pop() + 8), path)

    save_merged(with_run(base.project, "Ours", 3), base, Job(meanwhile))
    assert names(path) == ["First", "Second", "Ours", "Theirs"]


def test_saves_at_the_same_moment(path):
    with ThreadPoolExecutor(4) as pool:
        new = [run_named("", number) for number in range(3, 7)]
        list(pool.map(lambda saved: add_run(saved.run, saved.sources, Revision(path), Job()), new))
    assert sorted(saved.run.seconds.training for saved in read_project(path).runs) == [1, 2, 3, 4, 5, 6]
