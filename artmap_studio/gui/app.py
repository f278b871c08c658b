"""Starting the window."""

import sys


def main() -> int:
    from PySide6.QtWidgets import QApplication

    from artmap_studio.gui import tasks
    from artmap_studio.gui.window import MainWindow

    app = QApplication(sys.argv)
    window = MainWindow()
    window.show()
    status = app.exec()
    tasks.end_all()
    return status
