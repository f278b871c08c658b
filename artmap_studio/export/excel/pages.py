"""The sheets that people read, and the look that all sheets share."""

import textwrap
from typing import Any

from artmap_studio.base.job import Job
from artmap_studio.base.version import VERSION
from artmap_studio.explain.card import Card, card_of
from artmap_studio.explain.rules import caveat, describe_categories
from artmap_studio.export.provenance import decision_text, description, origin
from artmap_studio.export.rules import rule_rows
from artmap_studio.model.classifier import Classifier

HEADING = {"bold": True, "text_wrap": True, "valign": "vcenter", "bg_color": "#E3E6EA", "bottom": 1, "align": "center"}
ANSWER_HEADING = {"bg_color": "#0F5E94", "font_color": "white"}
ANSWER = {"bg_color": "#EAF3FA", "border": 1, "border_color": "#D0DEE9"}
_TEXT = {"text_wrap": True, "valign": "top"}
_LINE = 15  # points


def width(letters: int, most: int = 26) -> int:
    return min(max(letters + 3, 11), most)


def protected_sheet(book: Any, name: str) -> Any:
    """Against slips only: there is no password."""
    sheet = book.add_worksheet(name)
    sheet.protect("", {"format_columns": True, "format_rows": True})
    return sheet


def write_cell(sheet: Any, row: int, place: int, cell: object, look: Any = None) -> None:
    """Text stays text, whatever it starts with."""
    if isinstance(cell, str):
        if cell or look:
            sheet.write_string(row, place, cell, look)
    elif cell is not None:
        sheet.write_number(row, place, cell, look)


def write_model(book: Any, classifier: Classifier, job: Job) -> None:
    sheet = _page(book, "Model")
    if classifier.checklist:
        _write_card(book, sheet, card_of(classifier))
        return
    rows = rule_rows(describe_categories(classifier, job))
    widths = (10, width(max(map(len, classifier.classes))), 90, 15, 13, 11)
    heading_look, look = (
        book.add_format(HEADING | {"align": "left"}),
        book.add_format(_TEXT | {"align": "left", "bottom": 7}),
    )
    note = caveat(classifier)
    sheet.merge_range(0, 0, 0, len(rows[0]) - 1, "")
    write_cell(sheet, 0, 0, note, book.add_format(_TEXT))
    sheet.set_row(0, _height(note, 110))
    for place, size in enumerate(widths):
        sheet.set_column(place, place, size)
    for row, cells in enumerate(rows, 1):
        for place, cell in enumerate(cells):
            write_cell(sheet, row, place, cell, look if row > 1 else heading_look)
        sheet.set_row(row, _height(cells[2], widths[2]))
    sheet.freeze_panes(2, 0)


def write_about(book: Any, classifier: Classifier, rows: int) -> None:
    sheet = _page(book, "About")
    sections = {
        "How to use it": [
            f"Type or paste up to {rows:,} rows under the grey headings on the sheet Predict. The blue columns answer "
            "at once. To clear rows, empty their cells: deleting a row deletes its formulas too.",
            "Leave a cell empty if it is not known. If you paste the headings too, the columns may come in any order.",
            "The column probability belongs to the predicted class, and the column note tells of cells that were odd.",
        ],
        "The model": [description(classifier), decision_text(classifier)],
        "Where it came from": [f"Exported from ARTMAP Studio {VERSION}. {origin(classifier)}"],
        "Caveats": [
            *classifier.provenance.caveats,
            "Its scores and probabilities hold only for rows like those it learned from.",
        ],
        "The other sheets": [
            "Model shows what was learned. Numbers and Working hold the calculation, in ordinary formulas. They are "
            "protected against slips, without a password."
        ],
    }
    sheet.set_column(0, 0, 22, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 100, book.add_format(_TEXT))
    lines = [(title * (not place), text) for title, texts in sections.items() for place, text in enumerate(texts)]
    for row, (title, text) in enumerate(lines):
        write_cell(sheet, row, 0, title)
        write_cell(sheet, row, 1, text)
        sheet.set_row(row, _height(text, 100))


def _height(text: str, letters: int) -> int:
    """Of a row whose text wraps in a column that wide. Not every viewer fits rows by itself."""
    return min(_LINE * max(len(textwrap.wrap(text, letters)), 1) + 6, 400)


def _page(book: Any, name: str) -> Any:
    sheet = protected_sheet(book, name)
    sheet.hide_gridlines(2)
    sheet.ignore_errors({"number_stored_as_text": "A1:F9999"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return sheet


def _write_card(book: Any, sheet: Any, card: Card) -> None:
    sheet.set_portrait()
    sheet.set_column(0, 0, 80)
    sheet.set_column(1, 1, 16)
    looks = {
        "rule": [_TEXT | {"bold": True}],
        "note": [_TEXT | {"font_color": "#555555"}],
        "heading": [HEADING | {"align": "left"}, HEADING],
        "line": [_TEXT | {"bottom": 7}, _TEXT | {"num_format": "+0;-0;0", "bottom": 7, "align": "center"}],
    }
    rows: list[tuple[Any, ...]] = [("rule", card.rule)]
    for each in card.lists:
        rows += [("note", ""), ("heading", each.title, "Points"), ("line", "Start at", each.start)]
        rows += [("line", f"{line.column} {line.test}", line.points) for line in each.lines]
        rows += [("note", each.record)] * bool(each.record)
    rows += [("note", ""), *(("note", note) for note in card.notes)]
    if card.risks:
        rows += [("note", ""), ("heading", f"{card.risk_title}, by {card.total_title.lower()}", "Risk")]
        rows += [("line", risk.text, risk.percent) for risk in card.risks]
    for row, (kind, *cells) in enumerate(rows):
        sheet.set_row(row, _height(cells[0], 80))
        for place, (cell, look) in enumerate(zip(cells, looks[kind], strict=True)):
            write_cell(sheet, row, place, cell, book.add_format(look))
