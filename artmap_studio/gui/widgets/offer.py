"""A line that says how the checklist of "Try all" compares with its network, with a button that changes over."""

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import without_flags
from artmap_studio.gui.widgets.basics import Label


class Offer(QWidget):
    """With `only_recommended`, it shows only beside a network to which the checklist is preferred."""

    def __init__(self, studio: Studio, only_recommended: bool = False) -> None:
        super().__init__()
        self._studio, self._only_recommended = studio, only_recommended
        self._other: KeptRun | None = None
        self._held_back = False
        self.text, self.button = Label("", elide=True), QPushButton()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 0, 2)
        row.addWidget(self.text, 1)
        row.addWidget(self.button)
        self.button.clicked.connect(self._change_over)
        for signal in (studio.companion.changed, studio.current_changed, studio.run_controller.changed):
            signal.connect(self._refresh)
        self.hide()
        in_turn(self._refresh)  # by then it has a parent, and showing it opens no window

    def hold_back(self, held: bool) -> None:
        self._held_back = held
        self._refresh()

    def _refresh(self) -> None:
        advice, current = self._studio.companion.advice, self._studio.session.chosen
        on_network = bool(advice and advice.network.number == current)
        on_checklist = bool(advice and advice.checklist and advice.checklist.number == current)
        if advice is None or self._held_back or self._studio.run_controller.state != "idle" or not advice.text:
            self.hide()
            return
        self._other = advice.checklist if on_network else advice.network
        self.text.setText(without_flags(advice.text))
        self.text.set_tone("good" if advice.prefers_checklist else "muted")
        self.button.setText("Use the checklist" if on_network else "Use the network")
        self.button.setVisible(self._other is not None)
        self.setVisible(
            on_network and advice.prefers_checklist if self._only_recommended else on_network or on_checklist
        )

    def _change_over(self) -> None:
        if self._other:
            self._studio.choose_run(self._other.number)
