"""The bundle's `artmap`."""

import multiprocessing
import sys

from artmap_studio.cli.main import main

multiprocessing.freeze_support()  # on macOS even a progress bar's lock starts this program again, as a helper
sys.exit(main())
