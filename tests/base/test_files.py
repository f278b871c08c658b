import errno
import os

import pytest

from artmap_studio.base import files
from artmap_studio.base.errors import UserError
from artmap_studio.base.files import SavedElsewhere, atomic_write, check_output, write_text


@pytest.mark.parametrize(("error", "raised"), [(OSError(28, "No space left"), UserError), (KeyError(), KeyError)])
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, error, raised):
    path = tmp_path / "model.json"
    write_text(path, "old")
    with pytest.raises(raised), atomic_write(path) as file:
        file.write(b"half")
        raise error
    assert [item.read_bytes() for item in tmp_path.iterdir()] == [b"old"]


def test_unwritable_paths_are_refused_by_cause(tmp_path):
    data = tmp_path / "data.csv"
    data.touch()
    (tmp_path / "inner").mkdir()
    causes = {tmp_path: "a folder", tmp_path / "no" / "x": "does not exist", tmp_path / "inner/../data.csv": "input"}
    for path, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            check_output(path, [None, data])


def test_a_name_that_is_not_unicode_can_be_quoted(tmp_path):
    write_text(tmp_path / "report", "from \udcff.csv")
    assert (tmp_path / "report").read_bytes() == b"from ?.csv"


def test_a_held_file_is_tried_again_and_then_spared(tmp_path, monkeypatch):
    def replace(draft, target, real=os.replace):
        if refusals.pop():
            raise PermissionError(errno.EACCES, "Access is denied")
        real(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(files, "sleep", lambda _: None)
    refusals = [False, True, True]
    write_text(tmp_path / "out.csv", "first")
    refusals = [True] * 50
    for text in ("second", "third"):
        with pytest.raises(SavedElsewhere, match="open in Excel"):
            write_text(tmp_path / "out.csv", text)
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"out.csv": "first", "out (new).csv": "second", "out (new 2).csv": "third"}
