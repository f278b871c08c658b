"""The categories as a table to read. The file's name chooses between a spreadsheet, a web page and text."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from artmap_studio.art.network import Network
from artmap_studio.base.files import write_text
from artmap_studio.base.job import Job
from artmap_studio.data.options import WORKBOOK_SUFFIXES
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.writing import write_table
from artmap_studio.explain.card import card_of
from artmap_studio.explain.rules import Rule, caveat, describe_categories
from artmap_studio.explain.shapes import ShapeWording
from artmap_studio.export.card import card_columns, card_document
from artmap_studio.export.provenance import summary
from artmap_studio.export.tables import aligned, escaped, markdown_table
from artmap_studio.export.templates import render
from artmap_studio.model.classifier import Classifier

_HEADINGS = ("Category", "Class", "What sets it apart")
_FIGURES = ("Training rows", "Of its class", "Covered")


def save_rules(classifier: Classifier, path: Path, job: Job) -> None:
    rules, suffix = describe_categories(classifier, job), path.suffix.lower()
    if suffix in (".csv", ".tsv", *WORKBOOK_SUFFIXES):
        write_table(table_from_columns(path.name, rule_columns(classifier, rules, job)), path, job, labels=())
    elif classifier.checklist:
        write_text(path, card_document(classifier, suffix))
    elif suffix in (".html", ".htm"):
        write_text(path, render("rules.html", summary=summary(classifier), caveat=caveat(classifier), rules=rules))
    else:
        layout = _markdown if suffix == ".md" else _plain
        write_text(path, layout([summary(classifier), caveat(classifier)], rules))


def rule_columns(classifier: Classifier, rules: Sequence[Rule], job: Job) -> dict[str, Sequence[object]]:
    """A sheet has room for where each category's own shape lies along every column, too."""
    if classifier.checklist:
        return card_columns(card_of(classifier))
    networks = [network for network in classifier.networks if isinstance(network, Network)]
    shapes = [(ShapeWording(classifier.encoder, network), network.size) for network in networks]
    categories, rows = [(wording, place) for wording, size in shapes for place in range(size)], []
    for rule, (wording, place) in zip(rules, categories, strict=True):
        job.report("Describing every column", rule.category / len(rules))
        phrases = (wording.extent(place, column).phrase for column in range(len(classifier.encoder.inputs)))
        note = "" if rule.category else caveat(classifier)
        rows.append((rule.number, rule.label, rule.text, *phrases, note, *_figures(rule)))
    # No other heading has a colon, so a user's column cannot take the place of one.
    extent = networks[0].family.EXTENT if len(networks) == 1 else "where the shape lies"
    places = (f"{column}: {extent}" for column in classifier.encoder.columns)
    headings = (*_HEADINGS, *places, "How to read this table", *(_FIGURES if classifier.profiles else ()))
    return dict(zip(headings, zip(*rows, strict=True), strict=True))


def rule_rows(rules: Sequence[Rule]) -> list[tuple[str, ...]]:
    """The headings, and a row for each rule."""
    return [_headings(rules), *((str(rule.number), rule.label, rule.text, *_figures(rule)) for rule in rules)]


def _headings(rules: Sequence[Rule]) -> tuple[str, ...]:
    return _HEADINGS + (_FIGURES if rules[0].profile else ())


def _figures(rule: Rule) -> tuple[str, ...]:
    if rule.profile is None:
        return ()
    return str(rule.profile.rows), *(
        "" if share is None else f"{share:.0%}" for share in (rule.share_right, rule.covered)
    )


def _plain(notes: list[str], rules: Sequence[Rule]) -> str:
    rows: list[Sequence[str]] = [_headings(rules)]
    for rule in rules:
        conditions = [str(condition) for condition in rule.conditions] or [rule.text]
        figures = ([figure] for figure in _figures(rule))
        rows += zip_longest([str(rule.number)], [rule.label], conditions, *figures, fillvalue="")
    return "\n\n".join([*(textwrap.fill(note, 100) for note in notes), aligned(rows, ruled=True)]) + "\n"


def _markdown(notes: list[str], rules: Sequence[Rule]) -> str:
    return "\n\n".join([*map(escaped, notes), markdown_table(rule_rows(rules), left=(1, 2))]) + "\n"
