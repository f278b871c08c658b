import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import atomic_write, check_output, write_text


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
