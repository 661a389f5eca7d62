"""That the commands which time and check the product work. What they measure is not tested."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from pytest import approx
from scenes import DEMO_HEIGHT, WALL, demo_panorama, wall_at

from depth_core.metrics import distance_errors
from depth_core.pictures.arrays import shrunk
from depth_tools.__main__ import main
from depth_tools.soak.outcome import Outcome


def bench_rows(*arguments):
    """The case's name for a Python call, and otherwise the interface's, of each row that has its five figures."""
    printed = subprocess.check_output(["psdepth", "bench", "--repeats", "1", *arguments], text=True, timeout=900)
    rows = re.findall(
        r"^(.*?) +(python|command|folder|video|node|resize|bag)(?: +[\d.]+){4} +[1-9]\d+", printed, re.MULTILINE
    )
    return [case or interface for case, interface in rows]


def test_bench_times_every_interface_beside_the_peer(ros):
    interfaces = ["command", "folder", "video", "node", "resize", "bag"]
    rows = bench_rows("160x96:32", "--levels", "coarse", "--through", *interfaces)
    assert rows == ["OpenCV SGBM, 3-way", "hsm-lite coarse", *interfaces]


def test_bench_times_the_panorama_and_the_papers_network():
    rows = bench_rows("256x128", "--extras", "--through", "python")
    assert rows == ["bare ResNet-50, PyTorch", "pano-lite, with planes", "the same, moving", "the scan alone"]
    rows = bench_rows("160x96:32", "--levels", "coarse", "--paper", "--extras", "--through", "python")
    assert rows[2:] == ["rectifying alone", "the scan alone", "hsm, plain PyTorch", "hsm"]


def test_check_compares_a_device_with_plain_pytorch(capsys):
    main(["check", "--device", "cpu", "--backend", "float32", "--repeats", "1", "480x272:120", "1024x512"])
    assert list(map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out.partition("cloud")[2]))) == approx(
        [100] * 4, abs=0.5
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "--device", "cuda:99"], "not available"),
        (["bench", "640x480"], "needs its range"),
        (["bench", "99999x99999:64"], "above the limit"),
        (["export", "1024x512", "-o", "."], "give `pano`"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main(arguments)


def exported(folder, size, **inputs):
    main(["export", size, "-o", str(folder)])
    (path,) = folder.glob("*.onnx")
    graph = onnx.load(path).graph
    # TensorRT wants fixed shapes and no control flow, and takes 8-bit input only straight into a cast.
    assert all(side.dim_value for end in (*graph.input, *graph.output) for side in end.type.tensor_type.shape.dim)
    assert not {node.op_type for node in graph.node} & {"If", "Loop", "NonZero", "Shape", "SplitToSequence"}
    assert {node.op_type for node in graph.node if set(node.input) & set(inputs)} == {"Cast"}
    return onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, inputs)


def test_the_exported_stereo_graph_gives_true_disparity(tmp_path):
    left, right = wall_at(2)
    disparity, confidence = exported(tmp_path, "480x272:40", left=left, right=right)
    assert np.median(disparity[WALL]) == approx(25, abs=0.2) and confidence[WALL].mean() > 0.8


def test_the_exported_panorama_graph_gives_range_in_camera_heights(tmp_path):
    rgb, truth = demo_panorama()
    assert distance_errors(DEMO_HEIGHT * exported(tmp_path, "pano", rgb=shrunk(rgb, (256, 512)))[0], truth).mre < 0.1


def test_a_short_soak_gives_only_right_answers_and_ends_cleanly(ros):
    """The limit on silence is for a robot's computer, and the heap has not settled after so few frames."""
    script = """
from depth_tools.__main__ import main
from depth_tools.soak import outcome, rounds
outcome.LONGEST_SILENCE, outcome.LARGEST_GROWTH, rounds.SECONDS_A_SIZE = float("inf"), 0.25, 1
main(["soak", "--minutes", "0.001"])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=900)
    counts = re.findall(r"(\d+) of (\d+) frames answered, 0 wrong stamps", printed)
    assert len(counts) == 2
    for answered, sent in counts:
        assert 27 <= int(answered) < int(sent)  # Three rounds wait for three answers at each of three sizes.


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"longest_silence": 5.1}, "stalled"),
        ({"peak_bytes": [90, 100, 100, 106]}, "grew"),
        ({"exit_status": -11}, "did not exit cleanly"),
        ({"wrong_outputs": ["scan has the stamp 7"]}, "was wrong: scan has the stamp 7"),
    ],
)
def test_a_soak_finds_each_fault(change, fault):
    good = Outcome("pano", 90, 50, wrong_outputs=[], longest_silence=4.9, peak_bytes=[90, 100, 104, 99], exit_status=0)
    assert good.faults() == []
    assert replace(good, **change).faults() == [f"the pano node {fault}"]
