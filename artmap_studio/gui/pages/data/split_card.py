"""How the rows are split, and the line that accounts for every one."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QToolButton

from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Account
from artmap_studio.data.options import SplitSettings
from artmap_studio.gui import dialogs
from artmap_studio.gui.pages.data.split_bar import SplitBar
from artmap_studio.gui.state.opening import PARTS, Opening, Part
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import button_text, one_line, tip, without_flags
from artmap_studio.gui.widgets.basics import Card, Label, small_button
from artmap_studio.gui.widgets.choice import Choice

_DECLARED = {declared.name: declared for declared in SplitSettings.declarations()}
_FILE_HELP = {
    "validation": "Take the validation rows from a file of their own. All of this file is then for training.",
    "test": "Take the test rows from a file of their own.",
}


class SplitCard(Card):
    def __init__(self, studio: Studio, opening: Opening) -> None:
        super().__init__()
        self._opening = opening
        self._studio = studio
        self.method, self.group = Choice("Split", 16), Choice("Group column", 14)
        self.method.setToolTip(tip(_DECLARED["split"].help))
        self.group.setToolTip(tip(_DECLARED["group"].help))
        self.group.setPlaceholderText("Choose a column")
        self.files = {part: QToolButton() for part in PARTS}
        self.bar, self.account = SplitBar(), Label("", "muted", wrap=True)
        top = QHBoxLayout()
        for widget in (Label("Split the rows", bold=True), self.method, self.group):
            top.addWidget(widget)
        top.addStretch()
        for part, button in self.files.items():
            top.addWidget(button)
            button.clicked.connect(partial(self._toggle_file, part))
        self.body.addLayout(top)
        self.body.addWidget(self.bar)
        self.at_random = small_button("Split at random")
        self.at_random.setToolTip(tip("Treat every row as a case of its own. If they are not, the score will flatter."))
        self.at_random.hide()
        bottom = QHBoxLayout()
        bottom.addWidget(self.account, 1)
        bottom.addWidget(self.at_random)
        self.body.addLayout(bottom)
        self.at_random.clicked.connect(self._split_at_random)
        self.method.chosen.connect(self._choose_method)
        self.group.chosen.connect(self._choose_group)
        self.bar.shares_chosen.connect(self._choose_shares)

    def show_plan(self) -> None:
        sources, plan = self._studio.sources, self._studio.plan
        assert sources and plan
        self.method.offer(_DECLARED["split"].choices or {}, plan.split.split)
        self.method.setEnabled(sources.validation is None)
        self.group.setVisible(by_group := plan.split.split == "group" and sources.validation is None)
        if by_group:
            self.group.offer({name: name for name in sources.table.names if name != plan.target}, plan.split.group)
        for part, button in self.files.items():
            title, table = part.capitalize(), getattr(sources, part)
            button.setText(button_text(f"{title}: {one_line(table.name, 22)}  ✕" if table else f"{title} file…"))
            button.setToolTip(tip(f"Stop using {table.name}" if table else _FILE_HELP[part]))
        self.bar.show_split(plan.split, [part for part in PARTS if getattr(sources, part)])

    def show_account(self, account: Account | UserError | None) -> None:
        """None while the rows are being split."""
        if account is None:
            self.account.setEnabled(False)
            return
        counted, plan = isinstance(account, Account), self._studio.plan
        waiting = not counted and self.group.isVisibleTo(self) and plan and plan.split.group is None
        self.account.setEnabled(True)
        automatic = bool(plan and plan.split.split == "auto")
        self.at_random.setVisible(isinstance(account, Account) and account.inferred and automatic)
        self.account.setText(
            "Choose the column that says which rows belong together." if waiting else without_flags(account)
        )
        self.account.set_tone("muted" if counted else "warning" if waiting else "error")
        self.bar.show_counts(
            (account.train, account.validation, account.test) if isinstance(account, Account) else None
        )

    def clear_account(self) -> None:
        self.account.setText("")
        self.bar.show_counts(None)

    def _change(self, **changes: object) -> None:
        if plan := self._studio.plan:
            self._studio.set_plan(plan.with_split(**changes))

    def _choose_method(self, method: str) -> None:
        """ "By group" starts from the column that was found, if there is one."""
        plan, schema = self._studio.plan, self._studio.schema
        found = schema.group if schema and plan and method == "group" and not plan.split.group else None
        self._change(split=method, **({"group": found} if found else {}))

    def _split_at_random(self) -> None:
        self._change(split="stratified")

    def _choose_group(self, name: str) -> None:
        self._change(group=name)

    def _choose_shares(self, validation: float, test: float) -> None:
        self._change(validation_share=validation, test_share=test)

    def _toggle_file(self, part: Part, _checked: bool = False) -> None:
        if getattr(self._studio.sources, part):
            self._opening.set_part(part, None)
        elif path := dialogs.open_file(self, f"Open the {part} file"):
            self._opening.set_part(part, path)
