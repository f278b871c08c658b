import os
import subprocess
import sys

TILE = """
import numpy as np
from artmap_studio.art import tiles
print(tiles.Tiles.of(np.ones((3, 2))).x.sum(), sum(tiles._gather.stats.cache_hits.values()))
"""


def test_the_cache_is_used_and_heals_when_damaged(tmp_path):
    def run():
        environment = os.environ | {"ARTMAP_STUDIO_HOME": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", TILE], env=environment, text=True).split()

    assert run() == ["64.0", "0"]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert run() == ["64.0", "0"]
    assert run() == ["64.0", "1"]
