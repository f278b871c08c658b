"""The bundle's `artmap-studio`."""

import os
import sys

from artmap_studio.gui.app import main

if sys.platform == "linux":
    # A browser or file manager that the app opens must load its own libraries. Ours have been located by now.
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if theirs := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = theirs

sys.exit(main())
