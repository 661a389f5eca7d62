import os
import subprocess
import sys

import pytest
import torch
from bags import wall_messages, write_bag

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="PyTorch can use this machine's GPU")
COMPLAINT = "has an NVIDIA GPU, but the CPU does the work, since PyTorch"


@pytest.fixture
def unusable_gpu(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Orin (nvgpu)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_auto_says_once_why_the_gpu_is_idle_and_cpu_says_nothing(unusable_gpu):
    script = """
import sys
from hsm_stereo_ros import StereoEstimator
for device in ("cpu", "auto", "auto"):
    print(device, file=sys.stderr)
    StereoEstimator(device=device)
"""
    lines = subprocess.run(
        [sys.executable, "-c", script], check=True, capture_output=True, text=True
    ).stderr.splitlines()
    assert [COMPLAINT in line for line in lines] == [False, False, True, False]


def test_a_bags_report_says_it(unusable_gpu, tmp_path):
    bag = write_bag(tmp_path / "in", wall_messages([0]))
    subprocess.run(["psdepth", "bag", bag, "-o", tmp_path / "out"], check=True)
    assert COMPLAINT in (tmp_path / "out/report.html").read_text()


def test_a_nodes_diagnostics_say_it_and_name_the_running_copy(unusable_gpu, ros):
    from field_cases import TWO_METRES
    from harness import reading, running

    with running("hsm_stereo_node", ["depth/image"]) as node:
        status = node.status(COMPLAINT, TWO_METRES)
        assert status.level == b"\x01" and reading(status, "code") in node.process.output
