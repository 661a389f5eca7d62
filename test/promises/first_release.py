"""What the first release promised, and inputs that never change.

The tests in this folder use only the names in that release's docs, and allow additions. If one fails, mend the product.
`released/` holds copies of the release's files, and what `record_released.py` measured with its code.
"""

import io
import re
import subprocess
import zlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from safetensors.numpy import save_file

COMMIT = "0a5b599"
RELEASED = Path(__file__).parent / "released"
ROOM_HEIGHT = 1.4
FOCAL, BASELINE, WIDTH, HEIGHT = 500, 0.1, 320, 192
CALIBRATION = "cam0=[500 0 160; 0 500 96; 0 0 1]\ncam1=[500 0 160; 0 500 96; 0 0 1]\nbaseline=100\nndisp=64\n"
WEIGHTS = {
    "stereo": "hsm_stereo_ros/weights/hsm-lite.safetensors",
    "pano": "pano_depth_ros/weights/pano-lite.safetensors",
}
# Networks that users could train, and whose weights were not shipped: the architecture and its settings.
TRAINABLE = {
    "hsm": ("hsm", {}),
    "hsm ablated": ("hsm", {"volume_pooling": False, "feature_pooling": False}),
    "hsm-lite first": ("hsm-lite", {"surfaces": False}),
    "pano-resnet50": ("pano-resnet50", {"height": 64}),
    "pano-resnet50 ablated": (
        "pano-resnet50",
        {"height": 64, "normalised": False, "plane_head": False, "normal_head": False},
    ),
}


def psdepth(*arguments):
    from depth_tools.__main__ import main

    main([str(argument) for argument in arguments])


def from_history(name, folder):
    """A file of the release that is too large to keep twice, written into `folder`."""
    try:
        shown = subprocess.run(["git", "show", f"{COMMIT}:{name}"], cwd=RELEASED, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"git's history, back to {COMMIT}, is needed for the released {name}")
    path = folder / Path(name).name
    folder.mkdir(exist_ok=True)
    path.write_bytes(shown.stdout)
    return path


def demo_bag(folder):
    for name in ("bag.mcap", "metadata.yaml"):
        from_history(f"demo/bag/{name}", folder / "demo")
    return folder / "demo"


def stored_by_a_user(real_data):
    if not (folder := real_data.parent / "released").is_dir():
        pytest.skip(f"{folder} does not exist")
    return folder


def read_bag(folder):
    """Each topic's type and messages."""
    with AnyReader([folder]) as bag:
        topics = {connection.topic: (connection.msgtype, []) for connection in bag.connections}
        for connection, _, data in bag.messages():
            topics[connection.topic][1].append(bag.deserialize(data, connection.msgtype))
    return topics


def demo_pair(folder):
    topics = read_bag(demo_bag(folder))
    files = (topics[f"/stereo/{side}/image_rect/compressed"][1][0].data for side in ("left", "right"))
    return [cv2.cvtColor(cv2.imdecode(file, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB) for file in files]


def floats(image):
    assert image.encoding == "32FC1"
    return np.frombuffer(image.data, np.float32).reshape(image.height, image.width)


def read_pfm(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


@cache
def _tables():
    """The released reference's rows, by the section's title and the table's first heading."""
    tables = {}
    for section in (RELEASED / "reference.md").read_text(encoding="utf-8").split("\n## ")[1:]:
        for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
            head, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in io.StringIO(table))
            tables[section.split("\n")[0], head[0]] = {row[0]: dict(zip(head, row, strict=True)) for row in rows}
    return tables


def documented(section, table):
    return _tables()[section, table]


def room():
    """A rendered 512×256 panorama, from 1.4 m above the floor."""
    return cv2.cvtColor(cv2.imread(str(RELEASED / "room.jpg")), cv2.COLOR_BGR2RGB)


def wall(metres):
    """A pair that faces a textured wall. RandomState, unlike Generator, promises the same numbers for ever."""
    shift, random = round(FOCAL * BASELINE / metres), np.random.RandomState(0)
    size = (WIDTH + shift, HEIGHT)
    layers = (cv2.resize(random.normal(size=(HEIGHT // step, WIDTH // step, 3)), size) for step in (2, 6, 24))
    texture = (128 + 30 * sum(layers)).clip(0, 255).astype(np.uint8)
    return texture[:, :WIDTH].copy(), texture[:, shift:].copy()


def write_seeded_checkpoint(path, tensors, metadata):
    """`tensors` maps names to shapes. The values estimate nothing, but any change of wiring changes the result."""

    def seeded(name, shape):
        random = np.random.RandomState(zlib.crc32(name.encode()))
        if name.endswith("num_batches_tracked"):
            return np.zeros(shape, np.int64)
        values = np.asarray(2 * random.random_sample(shape) - 1, np.float32)
        if len(shape) > 1:
            return values * np.float32(np.sqrt((30 if "classify" in name else 3) / np.prod(shape[1:])))
        return np.asarray(1 + values / 5 if name.endswith(("running_var", "weight")) else values / 30, np.float32)

    save_file({name: seeded(name, shape) for name, shape in tensors.items()}, path, metadata)
    return path


def stereo_outputs(checkpoint, pair, **settings):
    from hsm_stereo_ros import StereoEstimator

    result = StereoEstimator(checkpoint=checkpoint, device="cpu", max_disparity=128, **settings)(*pair)
    return {name: getattr(result, name)[4::12, 4::12] for name in ("disparity", "confidence", "valid")}


def pano_outputs(checkpoint, **settings):
    from pano_depth_ros import PanoEstimator

    result = PanoEstimator(checkpoint=checkpoint, device="cpu", camera_height=ROOM_HEIGHT, **settings)(room())
    return {name: getattr(result, name)[8::16, 8::16] for name in ("range", "confidence", "valid", "normal_class")}


def seeded_outputs(case, checkpoint):
    if case.startswith("hsm"):
        return stereo_outputs(checkpoint, wall(2), backend="torch")
    return pano_outputs(checkpoint, backend="torch")
