"""A kernel is compiled once per user, and again only if its source or its cache has changed."""

import runpy

import pytest

from artmap_studio.art import jit

SOURCE = "def answer(x):\n    return x + {}\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path / "caché")
    return tmp_path / "caché"


def launch(folder, added=1):
    """What a fresh copy of the kernel, installed in `folder`, answers, and whether it had to be compiled."""
    folder.mkdir(exist_ok=True)
    (folder / "module.py").write_text(SOURCE.format(added), encoding="utf-8")
    kernel = jit.kernel(runpy.run_path(str(folder / "module.py"), run_name=jit.__name__)["answer"])
    return kernel(41), bool(kernel.stats.cache_misses)


def test_a_moved_app_and_a_bundles_other_program_use_the_same_cache(tmp_path, cache, monkeypatch):
    assert launch(tmp_path / "here") == (42, True)
    assert launch(tmp_path / "là bas") == (42, False)
    monkeypatch.setattr("sys.frozen", True, raising=False)
    monkeypatch.setattr("sys.executable", __file__)
    assert launch(tmp_path / "here") == (42, False)


def test_a_changed_source_is_compiled_again(tmp_path, cache):
    assert [launch(tmp_path, added) for added in (1, 2)] == [(42, True), (43, True)]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:100] + bytes(64) + data[164:]],
    ids=["emptied", "cut short", "overwritten within"],
)
def test_a_damaged_cache_heals(tmp_path, cache, files, damage):
    launch(tmp_path)
    (path,) = cache.glob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [launch(tmp_path), launch(tmp_path)] == [(42, True), (42, False)]


def test_kernels_run_where_no_cache_can_be_written(tmp_path, cache):
    cache.write_bytes(b"a file in the folder's way")
    assert [launch(tmp_path), launch(tmp_path)] == [(42, True), (42, True)]
