"""How some runs were set up differently."""

from collections.abc import Sequence
from dataclasses import dataclass

from artmap_studio.data.dataset import Sources
from artmap_studio.model.run import Run

_UNUSED = "–"


@dataclass(frozen=True)
class Difference:
    name: str
    values: tuple[str, ...]  # one for each run


def differences(runs: Sequence[tuple[Run, Sources]]) -> list[Difference]:
    """A setting that only one method has is no difference while it is at its default."""
    described = [_described(run, sources) for run, sources in runs]
    found = []
    for name in dict.fromkeys(name for each in described for name in each):
        values = [each.get(name, (_UNUSED, True)) for each in described]
        texts = tuple(text for text, _ in values)
        if len(set(texts)) > 1 and not all(usual for _, usual in values):
            found.append(Difference(name, texts))
    return found


def same_rows(runs: Sequence[tuple[Run, Sources]]) -> bool:
    """Whether all were judged on the same rows. The columns count, as they decide which rows are copies."""
    keys = [
        (sources.table, sources.validation, sources.test, run.plan.target, run.plan.split, run.schema.inputs, seed)
        for run, sources in runs
        for seed in [run.settings.seed]
    ]
    return all(key == keys[0] for key in keys)


def _described(run: Run, sources: Sources) -> dict[str, tuple[str, bool]]:
    """Each choice's name, its value in words, and whether that is its default."""
    tables = {"Data": sources.table, "Validation file": sources.validation, "Test file": sources.test}
    found = {name: (table.name, False) for name, table in tables.items() if table}
    found["Target"] = (run.plan.target, False)
    for settings in (run.settings, run.plan.split):
        for declared in settings.declarations():
            if declared.applies(settings):
                value = getattr(settings, declared.name)
                words = {None: "automatic", True: "yes", False: "no"} if value is None or declared.kind is bool else {}
                text = (declared.choices or {}).get(value) or words.get(value) or str(value)
                found[declared.label] = (text, value == declared.default)
    for column in run.schema.inputs:
        found[f"Column {column.name}"] = (column.kind + ", case merged" * column.merge_case, False)
    return found
