import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QTextDocumentFragment

from artmap_studio.data.reading import table_from_columns
from artmap_studio.gui.widgets.table_view import Extra, Look, Mark, TableView

TABLE = table_from_columns("t", {"<b>a</b>": ["01", "two\nlines <i>", None, "=1+1"], "n": ["1", "2", "oops", "4"]})


@pytest.fixture
def view(qtbot):
    view = TableView()
    qtbot.addWidget(view)
    view.show()
    return view


def tooltip(view, row, column):
    text = view.model().index(row, column).data(Qt.ItemDataRole.ToolTipRole)
    return QTextDocumentFragment.fromHtml(text).toPlainText()


def test_cells_are_shown_as_written_and_stay_text(view):
    view.show_table(TABLE)
    assert [view.model().index(row, 0).data() for row in range(4)] == ["01", "two↵lines <i>", "", "=1+1"]
    assert view.model().headerData(0, Qt.Orientation.Horizontal) == "<b>a</b>"
    assert tooltip(view, 1, 0) == "two\nlines <i>"


def test_chosen_rows_are_reported_as_rows_of_the_table(view, qtbot):
    view.show_table(TABLE, np.array([3, 1]), extras=[Extra("twice", lambda row: str(2 * row))])
    assert [view.model().index(0, column).data() for column in range(3)] == ["6", "=1+1", "4"]
    with qtbot.waitSignal(view.row_selected) as selected:
        view.go_to(1, "n")
    assert selected.args == [1]
    assert (view.currentIndex().row(), view.currentIndex().column()) == (1, 2)


def test_a_marked_cell_looks_different_and_says_why(view):
    view.show_table(TABLE, look=Look(marks={"n": [Mark(np.array([2]), "Not a number.")]}))
    image = view.viewport().grab().toImage()
    colours = [image.pixel(view.visualRect(view.model().index(row, 1)).topLeft()) for row in (1, 2, 3)]
    assert colours[0] == colours[2] != colours[1]
    assert tooltip(view, 2, 1) == "oops\nNot a number."


def test_copy_gives_the_header_and_the_selected_rows(view, qtbot):
    view.show_table(TABLE)
    view.go_to(0)
    qtbot.keySequence(view, QKeySequence(QKeySequence.StandardKey.Copy))
    assert QGuiApplication.clipboard().text().splitlines() == ["<b>a</b>\tn", "01\t1"]


def test_the_whole_table_copies_for_word_and_no_cell_becomes_a_formula(view):
    view.show_table(TABLE)
    view.copier.whole.trigger()
    copied = QGuiApplication.clipboard().mimeData()
    assert copied.text().splitlines()[-1] == "'=1+1\t4" and copied.html().count("<tr>") == 5
    assert "<th>&lt;b&gt;a&lt;/b&gt;</th>" in copied.html() and "\\@\"'>=1+1</td>" in copied.html()


def test_only_cells_in_sight_are_read(view):
    asked = set()
    table = table_from_columns("long", {str(place): np.zeros(200_000) for place in range(3)})
    view.show_table(table, extras=[Extra("spy", lambda row: asked.add(row) or "")])
    view.go_to(150_000)
    view.grab()
    assert 150_000 in asked
    assert len(asked) < 200
