"""The `artmap train` line that repeats a run."""

import os
import re
import shlex
from dataclasses import asdict

from artmap_studio.checklist.lists import length
from artmap_studio.data.dataset import Sources
from artmap_studio.data.notation import codes_text
from artmap_studio.data.table import Table
from artmap_studio.model.run import Run


def train_command(sources: Sources, run: Run, output: str = "model.json") -> str:
    """Quoted for this platform's shell.

    A table that came from no file stands as NAME.csv, and has to be saved under that name first (see `unsaved`).
    A run that was stopped early cannot be repeated: the command runs to the end.
    """
    words = train_arguments(sources, run, output)
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, ["artmap", *words]))


def train_arguments(sources: Sources, run: Run, output: str = "model.json") -> list[str]:
    """The words after `artmap`."""
    table = sources.table
    words = ["train", _file(table), *(table.given.as_flags() if table.path else [])]
    for part, other in (("validation", sources.validation), ("test", sources.test)):
        if other is not None:
            words += [f"--{part}", _file(other)]
            for name, value in asdict(other.given).items() if other.path else ():
                inherited = None if name == "sheet" else getattr(table.given, name)
                value = getattr(other.options, name) if value is None and inherited is not None else value
                if value is not None and value != inherited:
                    words.append(f"--{part}-{name.replace('_', '-')}={value}")
    words += _plan_flags(run) + run.settings.as_flags()
    if (chosen := run.outcome.front[run.chosen]) is not run.outcome.best:
        words += ["--pick", str(length(chosen.network))]
    if run.cross_validation:
        words += ["--folds", str(len(run.cross_validation.folds))]
    return [*words, "--output", output]


def unsaved(sources: Sources) -> list[Table]:
    """The tables that the command needs as files, but that were pasted or generated."""
    return [table for table in (sources.table, sources.validation, sources.test) if table and table.path is None]


def _plan_flags(run: Run) -> list[str]:
    """Only what the user chose, as the command infers the rest in the same way."""
    pairs = [("--target", run.plan.target)]
    for choice in run.plan.columns:
        used = run.schema.column(choice.name).used
        if choice.kind:
            pairs.append((f"--{choice.kind}", choice.name))
        if (choice.kind and not used) or (not choice.kind and choice.used is not None):  # a type's flag also uses it
            pairs.append(("--use" if used else "--ignore", choice.name))
        if choice.merge_case:
            pairs.append(("--merge-case", choice.name))
        if choice.missing_codes is not None:
            pairs.append(("--missing", f"{choice.name}={codes_text(choice.missing_codes, ',')}"))
    pairs += [("--rename", f"{label}={name}") if name else ("--leave-out", label) for label, name in run.plan.renamed]
    split = run.plan.split.as_flags()
    pairs += zip(split[::2], split[1::2], strict=True)
    # Joined by "=", a name that starts with a dash is not taken for a flag.
    return [word for pair in pairs for word in (["=".join(pair)] if pair[1].startswith("-") else pair)]


def _file(table: Table) -> str:
    return str(table.path or re.sub(r"\W+", "-", table.name.removesuffix(".csv")).strip("-").lower() + ".csv")


def _for_windows(word: str) -> str:
    """Double quotes, which cmd and PowerShell both take. Backslashes count only before a quote."""
    if re.fullmatch(r"[\w.:/\\=-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + found[2] * 2, word) + '"'
