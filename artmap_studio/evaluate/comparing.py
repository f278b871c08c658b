"""How some runs were set up differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmap_studio.data.dataset import Sources
from artmap_studio.evaluate.parts import judged_part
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
    """Whether all were judged on the same rows."""
    return all(_judged_alike(runs[0], other) for other in runs[1:])


def times_tested(one: tuple[Run, Sources], runs: Sequence[tuple[Run, Sources]]) -> int:
    """How many of these runs, which include the one, were scored on its test rows."""
    return sum(_judged_alike(one, other) for other in runs) if one[0].test else 0


def reuse_text(tested: int) -> str:
    if tested < 2:
        return ""
    return (
        f"{tested:,} runs were scored on these test rows. None learned from them, but the best of several scores is "
        "partly luck, so a run that is picked by it will do a little worse on new rows."
    )


def _judged_alike(one: tuple[Run, Sources], other: tuple[Run, Sources]) -> bool:
    (run, sources), (other_run, other_sources), part = one, other, judged_part(one[0])
    alike = (part, run.plan.target) == (judged_part(other_run), other_run.plan.target)
    alike = alike and sources.of(part) is other_sources.of(part)
    return alike and np.array_equal(run.split.rows(part), other_run.split.rows(part))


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
