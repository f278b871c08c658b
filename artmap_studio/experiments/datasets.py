"""The data sets that an experiment can use. Nothing is read, and nothing heavy is imported, until one is loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import unreadable
from artmap_studio.base.job import Job
from artmap_studio.data.generators.catalogue import GENERATORS, TARGET, GeneratorSettings, generate
from artmap_studio.data.generators.examples import Example
from artmap_studio.data.options import SUFFIXES, ReadOptions
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import listed, quoted

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.table import Table

_PARTS = ("train", "validation", "test")
_DETECT = ReadOptions()


@dataclass(frozen=True, eq=False)
class DataSet:
    """Runs on sets of the same name are summed up together."""

    name: str
    load: Callable[[Job], tuple[Sources, Plan]]
    files: tuple[Path, ...] = ()
    words: str = ""  # for which `from_words` gives it again, if there are any

    def with_choices(self, choose: Callable[[Table, Plan], Plan]) -> DataSet:
        """With the plan that `choose` makes of its own."""

        def load(job: Job) -> tuple[Sources, Plan]:
            sources, plan = self.load(job)
            return sources, choose(sources.table, plan)

        return replace(self, load=load)


def from_path(path: Path, target: str | None = None, options: ReadOptions = _DETECT) -> list[DataSet]:
    """A file; a folder that holds train.csv and perhaps validation.csv and test.csv; or a folder of either kind."""
    try:
        if not path.is_dir():
            if not path.exists():
                raise UserError(f"There is no file or folder {path}.")
            return [_from_files(path, path.stem, {"train": path}, target, options)]
        if "train" in (parts := _parts_in(path)):
            return [_from_files(path, path.resolve().name, parts, target, options)]
        inside = [each for each in _entries(path) if _is_table(each) or (each.is_dir() and "train" in _parts_in(each))]
    except OSError as error:
        raise unreadable(path, error) from error
    if not inside:
        raise UserError(f"The folder {path} holds no table, and no folder with a train.csv.")
    return [data for each in inside for data in from_path(each, target, options)]


def from_generator(settings: GeneratorSettings, sizes: tuple[int, int, int] | None = None) -> DataSet:
    """One table that each run splits or, given their sizes, separate training, validation and test tables."""

    def load(job: Job) -> tuple[Sources, Plan]:
        from artmap_studio.data.dataset import Sources

        parts = [
            replace(settings, rows=rows, seed=(3 * settings.seed + part) % 2**31)
            for part, rows in enumerate(sizes or ())
        ]
        sources = Sources(*(generate(each, job) for each in parts or [settings]))
        return sources, Plan(TARGET)

    own = [item.name for item in settings.declarations() if item.name != "generator" and item.applies(settings)]
    details = ",".join(f"{name}={value}" for name in own if (value := getattr(settings, name)) is not None)
    return DataSet(settings.title, load, words="" if sizes else f"{settings.generator}:{details}")


def from_example(example: Example) -> DataSet:
    def load(job: Job) -> tuple[Sources, Plan]:
        from artmap_studio.data.dataset import Sources

        table = example.load()
        return Sources(table), Plan(example.target)

    return DataSet(example.title, load)


def from_words(text: str, target: str | None = None, options: ReadOptions = _DETECT) -> list[DataSet]:
    """A path, or else a generator with any of its settings, as in `gaussian:dimensions=5,overlap=0.2`."""
    name, _, details = text.partition(":")
    if name not in GENERATORS or (not details and Path(text).exists()):
        return from_path(Path(text), target, options)
    declared = {item.name: item for item in GeneratorSettings.declarations() if item.name != "generator"}
    allowed = [key for key, item in declared.items() if name in item.only.get("generator", (name,))]
    values: dict[str, Any] = {}
    for key, _, value in (pair.partition("=") for pair in details.split(",") if pair):
        if key not in allowed:
            raise UserError(f"The generator {name} has no setting {quoted(key)}. It has {listed(allowed)}.")
        values[key] = value
        with suppress(ValueError):  # the settings then say what is allowed
            values[key] = declared[key].kind(value)
    return [from_generator(GeneratorSettings(name, **values))]


def named_apart(sets: Iterable[DataSet]) -> list[DataSet]:
    """The same sets, with a number after any name that is taken."""
    result: dict[str, DataSet] = {}
    for data in sets:
        name, number = data.name, 1
        while name in result:
            number += 1
            name = f"{data.name} ({number})"
        result[name] = replace(data, name=name)
    return list(result.values())


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def _parts_in(folder: Path) -> dict[str, Path]:
    parts: dict[str, Path] = {}
    for path in _entries(folder):
        if (part := path.stem.lower()) in _PARTS and _is_table(path) and parts.setdefault(part, path) != path:
            raise UserError(f"{folder} holds both {parts[part].name} and {path.name}. Keep one of them there.")
    return parts


def _from_files(path: Path, name: str, parts: dict[str, Path], target: str | None, options: ReadOptions) -> DataSet:
    def load(job: Job) -> tuple[Sources, Plan]:
        from artmap_studio.data.dataset import Sources
        from artmap_studio.data.reading import read_table
        from artmap_studio.data.schema.suggestions import needed_columns, suggest_plan

        table = read_table(parts["train"], options, job)
        plan = suggest_plan(table, target, job)
        needed = needed_columns(table, plan, job) if len(parts) > 1 else []
        others = {part: read_table(parts[part], options, job, expected=needed) for part in parts if part != "train"}
        return Sources(table, **others), plan

    return DataSet(name, load, tuple(parts.values()), str(path.absolute()))
