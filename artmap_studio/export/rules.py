"""The categories as a table to read. The file's name chooses between a spreadsheet, a web page and text."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from artmap_studio.base.files import write_text
from artmap_studio.base.job import Job
from artmap_studio.data.options import WORKBOOK_SUFFIXES
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.writing import write_table
from artmap_studio.explain.conditions import Wording
from artmap_studio.explain.rules import Rule, caveat, describe_categories
from artmap_studio.export.provenance import summary
from artmap_studio.export.templates import render
from artmap_studio.model.classifier import Classifier

_HEADINGS = ("Category", "Class", "What sets it apart")


def save_rules(classifier: Classifier, path: Path, job: Job, seen: np.ndarray | None = None) -> None:
    rules, suffix = describe_categories(classifier, job=job, seen=seen), path.suffix.lower()
    if suffix in (".csv", ".tsv", *WORKBOOK_SUFFIXES):
        write_table(table_from_columns(path.name, _columns(classifier, rules, job)), path, job, labels=())
    elif suffix in (".html", ".htm"):
        write_text(path, render("rules.html", summary=summary(classifier), caveat=caveat(classifier), rules=rules))
    else:
        layout = _markdown if suffix == ".md" else _plain
        write_text(path, layout([summary(classifier), caveat(classifier)], rules))


def _columns(classifier: Classifier, rules: Sequence[Rule], job: Job) -> dict[str, Sequence[object]]:
    """A sheet has room for where each category's shape lies along every column, too."""
    wording, rows = Wording(classifier), []
    for rule in rules:
        job.report("Describing every column", rule.category / len(rules))
        phrases = (condition.phrase for condition in wording.conditions(rule.category))
        rows.append((rule.number, rule.label, rule.text, *phrases, "" if rule.category else caveat(classifier)))
    # No other heading has a colon, so a user's column cannot take the place of one.
    places = (f"{column}: {classifier.network.family.EXTENT}" for column in classifier.encoder.columns)
    headings = (*_HEADINGS, *places, "How to read this table")
    return dict(zip(headings, zip(*rows, strict=True), strict=True))


def _plain(notes: list[str], rules: Sequence[Rule]) -> str:
    rows: list[Sequence[str]] = [_HEADINGS]
    for rule in rules:
        conditions = [_one_line(str(condition)) for condition in rule.conditions] or [rule.text]
        rows += zip_longest([str(rule.number)], [_one_line(rule.label)], conditions, fillvalue="")
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)).rstrip() for row in rows]
    return "\n\n".join([*(textwrap.fill(note, 100) for note in notes), "\n".join(lines)]) + "\n"


def _markdown(notes: list[str], rules: Sequence[Rule]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(text))

    rows = [_HEADINGS, ("---:", "---", "---"), *((str(rule.number), rule.label, rule.text) for rule in rules)]
    table = "".join(f"| {' | '.join(map(escaped, row))} |\n" for row in rows)
    return "\n\n".join([*map(escaped, notes), table])


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _width(text: str) -> int:
    """Columns taken in a fixed-width font."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
