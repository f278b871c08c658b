"""The Data page: puts its parts together, and keeps them in step with the studio and the overview."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QStackedLayout, QStackedWidget, QVBoxLayout, QWidget

from artmap_studio.data.notices import Notice, caveat_notices
from artmap_studio.data.options import FORMAT_NAMES
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import counted
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.data.add_rows import AddRowsDialog
from artmap_studio.gui.pages.data.class_editor import ClassEditor
from artmap_studio.gui.pages.data.column_list import ColumnList
from artmap_studio.gui.pages.data.facts import Facts
from artmap_studio.gui.pages.data.notice_list import NoticeList
from artmap_studio.gui.pages.data.overview import Overview
from artmap_studio.gui.pages.data.part_view import PartView
from artmap_studio.gui.pages.data.preview import Preview
from artmap_studio.gui.pages.data.split_card import SplitCard
from artmap_studio.gui.state.opening import PARTS, Opening
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import percent, tip, without_flags
from artmap_studio.gui.widgets.basics import BusyBar, Card, Label, PrimaryButton, heading, small_button
from artmap_studio.gui.widgets.choice import Choice
from artmap_studio.gui.widgets.class_bars import Bar, ClassBars
from artmap_studio.gui.widgets.drop_zone import DropZone
from artmap_studio.gui.widgets.reading_options import ReadingBar, UnreadPanel
from artmap_studio.gui.widgets.switch import Switch


class DataPage(QWidget):
    def __init__(self, studio: Studio, opening: Opening, shell: Shell) -> None:
        super().__init__()
        self._opening, self._shell = opening, shell
        self._studio, self._overview = studio, Overview(self)
        self.empty = DropZone("Drop a table here", f"A {FORMAT_NAMES} file, or paste cells.", "Open a file…")
        self.unread, self.content = UnreadPanel(), QWidget()
        self.title, self.shape = heading(""), Label("", "muted", elide=True)
        self.start_button, self.settings_button = PrimaryButton("Start"), QPushButton("Settings…")
        self.target, self.classes = Choice("Column to predict"), Label("", "muted", wrap=True)
        self.classes_button = small_button("Rename or merge…")
        self.balance, self.notices = ClassBars("Class balance", 6), NoticeList()
        self.reading, self.preview, self.columns = ReadingBar(), Preview(), ColumnList()
        self.views = QStackedWidget()
        self.parts = {part: PartView(studio, opening, part) for part in PARTS}
        self.switch = Switch(("Rows", "Columns", "Validation file", "Test file"), self.views)
        self.split = SplitCard(studio, opening)
        self.add_button = QPushButton("Add rows…")
        self.adding: AddRowsDialog | None = None
        self._lay_out()
        self._connect()

    def add_rows(self) -> None:
        if path := dialogs.open_file(self, "Add the rows of a labelled table"):
            self.adding = AddRowsDialog(self._studio, path, self.window())
            self.adding.finished.connect(self._forget_adding)
            dialogs.show(self.adding)

    def _forget_adding(self) -> None:
        self.adding = None

    def _lay_out(self) -> None:
        self.add_button.setToolTip(tip("See how the model does on newer labelled rows, then learn from them too."))
        self.settings_button.setToolTip(tip("Choose the family, method and effort first. The defaults suit most data."))
        self.classes_button.setToolTip(tip("Rename classes, make one class of several, or leave one out."))
        self.target.setFont(theme.font(1.2, bold=True))
        self.target.setMinimumHeight(2 * self.fontMetrics().height() + 2)
        top = QHBoxLayout()
        widget: QWidget
        for widget in (self.title, self.switch):
            top.addWidget(widget)
        top.addWidget(self.shape, 1)
        for widget in (
            BusyBar(self._overview.task, cancellable=False),
            self.add_button,
            self.settings_button,
            self.start_button,
        ):
            top.addWidget(widget)
        rows, table = QWidget(), Card()
        stack = QVBoxLayout(rows)
        stack.setContentsMargins(0, 0, 0, 0)
        stack.addWidget(self.reading)
        stack.addWidget(self.preview)
        for widget in (rows, self.columns, *self.parts.values()):
            self.views.addWidget(widget)
        table.body.addWidget(self.views)
        target, notices = Card("Target: the column to predict"), Card("Worth knowing")
        classes = QHBoxLayout()
        classes.addWidget(self.classes, 1)
        classes.addWidget(self.classes_button)
        target.body.addWidget(self.target)
        target.body.addLayout(classes)
        target.body.addWidget(self.balance)
        notices.body.addWidget(self.notices)
        left, right, middle = QVBoxLayout(), QVBoxLayout(), QHBoxLayout()
        left.addWidget(table, 1)
        left.addWidget(self.split)
        for card, stretch in ((target, 0), (notices, 1)):
            card.setFixedWidth(19 * self.fontMetrics().height())
            right.addWidget(card, stretch)
        middle.addLayout(left, 1)
        middle.addLayout(right)
        whole = QVBoxLayout(self.content)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(theme.GAP)
        whole.addLayout(top)
        whole.addLayout(middle, 1)
        self.setContentsMargins(*theme.PAGE_MARGINS)
        self._states = QStackedLayout(self)
        for state in (self.empty, self.unread, self.content):
            self._states.addWidget(state)
        self._editors = (self.target, self.notices, self.columns, self.split, self.preview.horizontalHeader())

    def _connect(self) -> None:
        studio, opening = self._studio, self._opening
        for signal in (studio.plan_changed, studio.arranged, studio.settings_changed, opening.unread_changed):
            signal.connect(self._refresh)
        studio.loading.busy_changed.connect(self._on_loading)
        studio.run_controller.changed.connect(self._enable)
        self._overview.found.connect(self._on_found)
        self.empty.dropped.connect(self._shell.file_wanted)
        self.empty.button.clicked.connect(self._open)
        self.unread.another_wanted.connect(self._open)
        self.unread.dismissed.connect(opening.dismiss_unread)
        self.start_button.clicked.connect(studio.start)
        self.add_button.clicked.connect(self.add_rows)
        self.settings_button.clicked.connect(self._go_to_settings)
        self.classes_button.clicked.connect(self._edit_classes)
        self.target.chosen.connect(self._choose_target)
        self.reading.chosen.connect(opening.reread)
        self.preview.plan_chosen.connect(self._choose_plan)
        self.columns.plan_chosen.connect(self._choose_plan)
        self.notices.fix_wanted.connect(self._fix)
        self.notices.cell_wanted.connect(self._show_cell)
        self.notices.target_wanted.connect(self.target.showPopup)
        self.notices.columns_wanted.connect(self.switch.buttons[1].click)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        """A hidden page does no work; it catches up when it is shown."""
        studio, opening = self._studio, self._opening
        sources, schema = self._studio.sources, self._studio.schema
        if not self.isVisible():
            if self._overview.sources not in (None, sources):
                self._let_go()
            return
        if opening.unread:
            self.unread.show_unread(opening.unread, sources.table.name if sources else "")
        self._states.setCurrentWidget(self.unread if opening.unread else self.content if sources else self.empty)
        self.content.setEnabled(schema is not None)
        if not (sources and schema and (plan := studio.plan)):
            self._let_go()
            self._show_parts()
            return
        table, fresh = sources.table, sources.table is not self.preview.cells.table
        self._overview.look_at(sources, plan, schema)
        self._show_facts()
        if fresh:
            self.preview.show_table(table, look=self.preview.cells.look)
            self.columns.search.clear()
            self.split.clear_account()
        self.title.setText(table.name)
        shape = f"{counted(table.row_count, 'row')}, {counted(len(table.names), 'column')}"
        self.shape.setText(f"{shape}, {counted(len(schema.inputs), 'input')}")
        self.target.offer({name: name for name in table.names}, schema.target)
        self.reading.setVisible(opening.can_reread)
        for bar in (self.reading,) if opening.unread else (self.reading, self.unread.bar):
            bar.show_table(table)
        self._show_notices()
        self._show_parts()
        self.split.show_plan()
        self.split.show_account(studio.arrangement.split.account if studio.arrangement else studio.arranger.problem)
        self._enable()
        if fresh and not self.reading.isAncestorOf(self.focusWidget() or self):
            self.start_button.setFocus()

    def _let_go(self) -> None:
        """Of tables that were closed, as they can be large."""
        self._overview.clear()
        for view in (self.preview, *(part.rows for part in self.parts.values())):
            view.show_table(None)

    def _show_parts(self) -> None:
        """A separate file comes to the front once it is read, so that a misreading is seen."""
        for (part, view), button in zip(self.parts.items(), self.switch.buttons[2:], strict=True):
            button.setVisible(there := getattr(self._studio.sources, part, None) is not None)
            if view.catch_up():
                button.click()
            elif button.isChecked() and not there:
                self.switch.buttons[0].click()

    def _on_found(self, name: str) -> None:
        overview, sources, schema = self._overview, self._studio.sources, self._studio.schema
        if not (sources and schema and overview.is_about(sources, schema)):
            return
        if name == "notices":
            self._show_notices()
        else:
            self._show_facts()

    def _show_notices(self) -> None:
        arranged, schema, found = self._studio.arrangement, self._studio.schema, self._overview.notices
        assert schema
        caveats = caveat_notices(arranged.caveats if arranged else ())
        self.notices.show_notices([*caveats, *(found or ())] if caveats or found is not None else None, schema)

    def _show_facts(self) -> None:
        balance, plan, schema = self._overview.balance, self._studio.plan, self._studio.schema
        assert plan and schema
        classes, counts = (balance.classes, balance.counts) if balance else ((), ())
        facts = Facts(plan, schema, self._overview.profiles or {}, counts)
        self.preview.show_facts(facts)
        self.columns.show_facts(facts)
        total = sum(counts)
        full = total if len(counts) <= 5 else max(counts)  # or each of many classes would be a sliver
        self.balance.show_bars(
            [
                Bar(place, label, count / full, f"{count:,}  ({percent(count / total)})")
                for place, (label, count) in enumerate(zip(classes, counts, strict=True))
            ]
        )
        found = f"{len(classes):,} {'class' if len(classes) == 1 else 'classes'}"
        self.classes.setText("Counting…" if not balance else found if classes else "It does not hold classes.")
        self.classes_button.setEnabled(bool(balance and (classes or plan.renamed)))

    def _on_loading(self, busy: bool) -> None:
        if not busy and (sources := self._studio.sources):
            self.reading.show_table(sources.table)  # a cancelled reading leaves its options unused
            self._show_parts()
        self._enable()

    def _enable(self) -> None:
        studio, problem = self._studio, self._studio.arranger.problem
        for editor in self._editors:  # what is being read will bring its own plan
            editor.setEnabled(not studio.loading.busy)
        self.add_button.setVisible(bool(studio.runs))  # a newcomer has no use for it yet
        self.add_button.setEnabled(studio.can_start)
        self.start_button.setEnabled(studio.can_start and not problem)
        why = without_flags(problem) if problem else "Evolve a network for this target."
        self.start_button.setToolTip(tip(why if studio.run_controller.state == "idle" else "A run is under way."))

    def _open(self) -> None:
        if path := dialogs.open_file(self, "Open a table"):
            self._opening.open_data(path)

    def _go_to_settings(self) -> None:
        self._shell.go("evolve")

    def _choose_plan(self, plan: Plan) -> None:
        """A menu can outlast the table that it was opened on."""
        sources = self._studio.sources
        if sources and plan.named_columns <= set(sources.table.names):
            self._studio.set_plan(plan)

    def _choose_target(self, name: str) -> None:
        if plan := self._studio.plan:
            self._studio.set_plan(plan.with_target(name))

    def _edit_classes(self) -> None:
        sources, plan = self._studio.sources, self._studio.plan
        assert sources and plan
        editor = ClassEditor(sources.table.column(plan.target).labels, plan, self.window())

        def apply() -> None:
            if (now := self._studio.plan) and now.target == plan.target:
                self._studio.set_plan(now.with_classes(editor.names))

        editor.accepted.connect(apply)
        dialogs.show(editor)

    def _fix(self, notice: Notice) -> None:
        if plan := self._studio.plan:
            self._studio.set_plan(notice.fixed(plan))

    def _show_cell(self, row: int, column: str | None) -> None:
        self.switch.buttons[0].click()
        self.preview.go_to(row, column)
