import os
import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from depth_core.files.disk_cache import DiskCache

WALL_AT_25_PIXELS = """
import numpy as np
from hsm_stereo_ros import StereoEstimator
wall = np.random.default_rng(0).integers(0, 255, (48, 120), np.uint8).repeat(2, 0).repeat(2, 1)
result = StereoEstimator(device="cpu")(wall[:, :-25], wall[:, 25:])
assert result.valid.mean() > 0.7 and abs(np.median(result.disparity) - 25) < 0.3
"""


def test_a_compiled_program_with_zeros_in_its_middle_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", WALL_AT_25_PIXELS], check=True)
    damaged = {}
    for path in tmp_path.rglob("*.entry"):
        content = bytearray(path.read_bytes())
        content[len(content) // 2 : len(content) // 2 + 99_999] = bytes(99_999)
        path.write_bytes(content)
        damaged[path] = content
    subprocess.run([sys.executable, "-c", WALL_AT_25_PIXELS], check=True)
    assert len(damaged) == 2 and all(path.read_bytes() != content for path, content in damaged.items())


@given(st.binary(min_size=1, max_size=50), st.integers(0, 53), st.integers(1, 255), st.booleans())
def test_no_changed_or_cut_entry_is_believed(tmp_path_factory, content, position, flip, cut):
    cache = DiskCache(tmp_path_factory.mktemp("cache"))
    cache.write("key", content)
    assert cache.read("key") == content and cache.read("other") is None
    (path,) = cache.folder.iterdir()
    stored = bytearray(path.read_bytes())
    position %= len(stored)
    stored[position] ^= flip
    path.write_bytes(stored[:position] if cut else stored)
    assert cache.read("key") is None


def test_a_hundred_entries_stay_under_the_limit_and_the_one_in_use_survives(tmp_path):
    cache = DiskCache(tmp_path, limit=10_000)
    (tmp_path / "notes.txt").write_text("mine")
    for key in range(100):
        cache.write(key, bytes(600))
        for path in tmp_path.iterdir():  # File times are too coarse to order what happens this quickly.
            os.utime(path, (0, path.stat().st_mtime - 1))
        assert cache.read(0) and sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    assert cache.read(99) and cache.read(1) is None and (tmp_path / "notes.txt").exists()


def test_where_nothing_can_be_stored_arrays_are_still_computed(tmp_path):
    (tmp_path / "file").touch()
    assert DiskCache(tmp_path / "file/cache").arrays("key", lambda: {"ones": np.ones(3)})["ones"].sum() == 3
