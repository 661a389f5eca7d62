"""The demo's bag: a robot with both cameras drives through a rendered room."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.geometry.cameras import OPTICAL_TO_BODY, UP, Pinhole
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.bag_writer import written_bag
from depth_core.messages.building import Builder
from depth_core.messages.types import Message

from .assets.library import Assets
from .scenes.indoors.house import build_house
from .scenes.styles import PLAIN
from .scenes.vectors import about_z, heading
from .tracing.tracer import Tracer
from .tracing.views import View, photograph_pair, photograph_panorama

CAMERA = Pinhole(width=768, height=480, fx=480, fy=480, cx=383.5, cy=239.5)
PANORAMA_WIDTH = 1024
BASELINE = 0.15
PANO_HEIGHT, STEREO_HEIGHT = 1.4, 1.0
FRAMES = 6  # a second apart
STRIDE = 0.25  # metres between frames
START = 1_700_000_000  # the first frame's stamp, in seconds
SCENE_NUMBER = 1 << 31  # No training set has a scene of this number.
FARTHEST_TRUTH = 65  # metres, which still fit 16 bits as millimetres
PARAMETERS = f"""/**/hsm_stereo_node:
  ros__parameters:
    image_transport: compressed
    scan_frame: base_link
/**/pano_depth_node:
  ros__parameters:
    image_transport: compressed
    camera_height: {PANO_HEIGHT}
"""


def write_demo(path: Path, seed: int, furniture: Path | None) -> None:
    folder = OutputFolder(path, "render demo")
    folder.check(["bag", "params.yaml"])
    assets = Assets(furniture)
    folder.clear()
    scene = build_house(assets, np.random.default_rng([seed, SCENE_NUMBER]), PLAIN, cameras=1, empty_chance=0)
    tracer = Tracer(scene)
    body = about_z(heading(scene.sightlines[0]))
    with written_bag(folder, "bag", compress=True) as bag:
        for frame in range(FRAMES):
            stamp = (START + frame) * 1_000_000_000
            for topic, message in _messages(tracer, body, scene.spots[0], frame * STRIDE, stamp):
                bag.write(topic, message, stamp)
    folder.write("params.yaml", PARAMETERS)


def _messages(
    tracer: Tracer, body: np.ndarray, start: np.ndarray, driven: float, stamp: int
) -> Iterator[tuple[str, Message]]:
    position = start + driven * body[:, 0]
    stereo, pano, base = (Builder(BagTypes(), stamp, frame) for frame in ("stereo_left_optical", "pano", "base_link"))
    mounts = [
        base.transform("stereo_left_optical", OPTICAL_TO_BODY, STEREO_HEIGHT * UP),
        base.transform("pano", np.eye(3), PANO_HEIGHT * UP),
    ]
    yield "/tf_static", base.make("tf2_msgs/TFMessage", transforms=mounts)

    tracer.scene.rng = np.random.default_rng(0)  # the same exposure in every frame
    left, right = photograph_pair(tracer, CAMERA, body, position + STEREO_HEIGHT * UP, BASELINE)
    for side, view, offset in (("left", left, 0), ("right", right, -BASELINE)):
        yield f"/stereo/{side}/camera_info", stereo.camera_info(CAMERA, offset)
        yield f"/stereo/{side}/image_rect/compressed", stereo.jpeg(view.rgb)
    yield "/stereo/truth/depth", stereo.image(_millimetres(left))

    panorama = photograph_panorama(tracer, PANORAMA_WIDTH, body, position + PANO_HEIGHT * UP, start + PANO_HEIGHT * UP)
    yield "/pano/image/compressed", pano.jpeg(panorama.rgb)
    yield "/pano/truth/range", pano.image(_millimetres(panorama))


def _millimetres(view: View) -> np.ndarray:
    return np.where(view.distance < FARTHEST_TRUTH, view.distance * 1000, 0).round().astype(np.uint16)
