import gc
import json
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

from depth_core.inference.backends.plain_torch import PlainTorch
from hsm_stereo_ros import StereoEstimator

ROOT = Path(__file__).parents[2]
DECIDE_HSM = {"depth_core/inference/layers.py", "hsm_stereo_ros/networks/hsm.py", "hsm_stereo_ros/networks/program.py"}
DECIDE_PANO_LITE = {"depth_core/inference/layers.py", "pano_depth_ros/networks/pano_lite/anchors.py"}
DECIDE_NEITHER = {
    "depth_core/geometry/cameras.py",
    "depth_core/settings.py",
    "hsm_stereo_ros/networks/hsm_lite/layers.py",
    "hsm_stereo_ros/networks/hsm_lite/network.py",
    "hsm_stereo_ros/node.py",
    "hsm_stereo_ros/settings.py",
    "pano_depth_ros/networks/pano_resnet50.py",
    "pano_depth_ros/node.py",
    "pano_depth_ros/settings.py",
}

# Edits each file in turn, and prints those that changed each network's digest.
EDIT_EACH = """
import json, sys
from pathlib import Path
from depth_core.inference.source_digest import source_digest
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros import PanoEstimator

assert Path(sys.modules["depth_core"].__file__).is_relative_to(Path.cwd())

def digests():
    source_digest.cache_clear()
    return {
        network.architecture: source_digest(network.__module__, estimator.variant_type.__module__)
        for estimator in (StereoEstimator, PanoEstimator)
        for network in estimator.networks
    }

before = digests()
changed_by = {architecture: [] for architecture in before}
for name in sys.argv[1:]:
    Path(name).write_bytes(Path(name).read_bytes() + b"EDITED = True\\n")
    after = digests()
    for architecture in before:
        if after[architecture] != before[architecture]:
            changed_by[architecture].append(name)
    before = after
print(json.dumps(changed_by))
"""


def test_a_programs_digest_follows_only_the_code_that_decides_it(tmp_path):
    for package in ("depth_core", "hsm_stereo_ros", "pano_depth_ros"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("weights", "__pycache__"))
    command = [sys.executable, "-c", EDIT_EACH, *(DECIDE_HSM | DECIDE_PANO_LITE | DECIDE_NEITHER)]
    changed_by = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert set(changed_by["hsm"]) == DECIDE_HSM
    assert set(changed_by["pano-lite"]) == DECIDE_PANO_LITE


@pytest.fixture
def compiled(monkeypatch):
    """A weak reference to each program that the plain back end compiles, in order."""
    references = []
    compile_program = PlainTorch.compile

    def watched(*arguments):
        runner = compile_program(*arguments)
        references.append(weakref.ref(runner))
        return runner

    monkeypatch.setattr(PlainTorch, "compile", watched)
    return references


def test_each_living_estimator_keeps_its_program_and_a_dead_ones_is_freed(compiled):
    pair = np.zeros((2, 33, 107), np.uint8)  # a size that no other test has compiled
    estimators = [StereoEstimator(backend="torch", device="cpu", level=level) for level in ("coarse", "medium", "fine")]
    for _ in range(2):
        for estimator in estimators:
            estimator(*pair)
    assert len(compiled) == 3

    del estimators[0]
    gc.collect()
    assert [reference() is not None for reference in compiled] == [False, True, True]
