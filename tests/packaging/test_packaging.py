"""What can be checked without building a bundle. The build tries the bundle itself."""

import importlib
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module


def test_every_dependency_is_pinned_within_its_range(script):
    product = script("product")
    project = tomllib.loads((product.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["bundle"]):
        if not wanted.marker or wanted.marker.evaluate():
            assert product.pins()[product.normalised(wanted.name)] in wanted.specifier


def test_a_developers_other_packages_stay_out_of_the_bundle(script):
    excluded, own = script("contents").excluded_modules(), script("contents").own_modules()
    assert "pytest" in excluded
    assert not {"numba", "sklearn", "PySide6", "google", "artmap_studio"} & set(excluded)
    assert {"artmap_studio", "artmap_studio.art.families.gam", "artmap_studio.gui.pages.results.page"} <= set(own)


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/plugins/platforms/qoffscreen.dll", True),
        ("PySide6/Qt/plugins/iconengines/libqsvgicon.dylib", True),
        ("sklearn/datasets/data/digits.csv.gz", True),
        ("artmap_studio/docs/images/start.png", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork", False),
        ("PySide6/opengl32sw.dll", False),
    ],
)
def test_trimming(script, path, kept):
    assert bool(script("contents").used([(str(Path(path)), "", "DATA")])) == kept


@pytest.mark.parametrize(("system", "size"), [("windows", 256), ("macos", 1024), ("linux", 256)])
def test_icons(script, tmp_path, system, size):
    with pytest.importorskip("PIL.Image").open(script("icons").write_icon(tmp_path, system)) as icon:
        icon.load()
        assert icon.size == (size, size)
        assert (icon.getpixel((0, 0))[3], icon.getpixel((size // 4, size // 4))) == (0, (0x1B, 0x2A, 0x41, 255))


@pytest.mark.skipif(sys.platform != "linux", reason="a Linux desktop's files")
def test_adding_to_the_menu_and_removing_again(tmp_path):
    folder, home = shutil.copytree(PACKAGING / "linux", tmp_path / "l'été & co"), tmp_path / "home"
    for name in ("artmap", "artmap-studio.svg"):
        (folder / name).touch()

    def run(*arguments):
        bare = {"HOME": str(home), "PATH": os.defpath}
        subprocess.run(["sh", folder / "add-to-menu.sh", *arguments], env=bare, check=True, capture_output=True)

    run()
    folder = folder.rename(tmp_path / "d'hiver & co")
    run()
    entry, link = home / ".local/share/applications/artmap-studio.desktop", home / ".local/bin/artmap"
    (command,) = (line[5:] for line in entry.read_text(encoding="utf-8").splitlines() if line.startswith("Exec="))
    assert shlex.split(command) == [str(folder / "artmap-studio"), "%f"]
    assert link.resolve() == folder / "artmap"
    run("--remove")
    assert not list(home.rglob("artmap*"))

    link.write_text("installed by pip", encoding="utf-8")
    run()
    run("--remove")
    assert link.read_text(encoding="utf-8") == "installed by pip"


def test_the_repository_holds_nothing_but_the_projects_own_folders():
    """A stray folder, such as the "Z:" that wine's paths make, can stop a checkout on Windows."""
    if not (shutil.which("git") and (PACKAGING.parent / ".git").exists()):
        pytest.skip("not a clone")
    paths = subprocess.check_output(["git", "ls-files"], cwd=PACKAGING.parent, text=True).splitlines()
    folders = {path.partition("/")[0] for path in paths if "/" in path and not path.startswith(".")}
    assert folders == {"artmap_studio", "benchmarks", "docs", "packaging", "resources", "tests"}
