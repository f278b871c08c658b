import os
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Never the user's own cache, settings or recovery files. The place is fixed, so that compiled kernels last.
os.environ.setdefault("ARTMAP_STUDIO_HOME", str(Path(__file__).parents[1] / ".test_cache"))
