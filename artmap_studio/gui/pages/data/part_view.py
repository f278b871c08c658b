"""A separate validation or test file, with reading options of its own."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from artmap_studio.data.words import counted
from artmap_studio.gui.state.opening import Opening, Part
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.reading_options import ReadingBar
from artmap_studio.gui.widgets.table_view import Look, TableView


class PartView(QWidget):
    def __init__(self, studio: Studio, opening: Opening, part: Part) -> None:
        super().__init__()
        self._opening = opening
        self._studio, self._part = studio, part
        self.reading, self.rows, self.summary = ReadingBar(), TableView(), Label("", "muted", elide=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.reading, self.summary, self.rows):
            layout.addWidget(widget)
        self.reading.chosen.connect(partial(opening.reread_part, part))

    def catch_up(self) -> bool:
        """Show the file as it is now. True if it has just been chosen or read again."""
        sources, schema = self._studio.sources, self._studio.schema
        table = getattr(sources, self._part, None)
        if fresh := table is not self.rows.cells.table:
            self.rows.show_table(table)
        if not (table and schema):
            return False
        kinds = {each.name: each.kind for each in schema.inputs} | {schema.target: "category"}
        used = {column.name: kind for name, kind in kinds.items() if (column := table.find(name))}
        self.rows.set_look(Look({name for name in used if used[name] == "number"}, set(table.names) - set(used)))
        shape = f"{counted(table.row_count, 'row')}, {counted(len(table.names), 'column')}"
        self.summary.setText(f"{table.name}: {shape}. Columns are matched to the training file's by name.")
        self.reading.setVisible(just_read := self._opening.can_reread_part(self._part))
        self.reading.show_table(table)
        return fresh and just_read
