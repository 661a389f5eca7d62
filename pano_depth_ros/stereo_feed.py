"""Picks the stereo node's depth image that goes with a panorama."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from depth_core.geometry.cameras import Pinhole
from depth_core.messages.transforms import Transforms
from depth_core.messages.types import Message, stamp_of

from .panorama import StereoDepth

RECENT_IMAGES = 2
NOT_JOINED = "not merged: TF does not join the two cameras"


class StereoFeed:
    def __init__(self) -> None:
        self._images: deque[Message] = deque(maxlen=RECENT_IMAGES)
        self.info: Message | None = None
        self.reading = "none"  # for diagnostics

    def add(self, image: Message) -> None:
        self._images.append(image)

    def decoder_for(
        self, panorama: Message, transforms: Transforms, to_body: np.ndarray
    ) -> Callable[[], StereoDepth | None]:
        """`to_body` is 4×4, from the panorama's frame to its picture's axes."""
        image = min(self._images, key=lambda image: abs(stamp_of(image) - stamp_of(panorama)), default=None)
        if image is None or self.info is None:
            return lambda: None
        pose = transforms.joining(image, panorama)
        self.reading = NOT_JOINED if pose is None else f"{(stamp_of(panorama) - stamp_of(image)) / 1e6:.0f} ms old"
        return (lambda: None) if pose is None else partial(_decoded, image, self.info, to_body @ pose)


def _decoded(image: Message, info: Message, pose: np.ndarray) -> StereoDepth | None:
    """An image that is not the stereo node's kind, or not its camera's size, is left out."""
    fx, _, cx, _, _, fy, cy = info.p[:7]
    is_whole = image.encoding == "32FC1" and len(image.data) == 4 * image.width * image.height > 0
    if not (is_whole and (info.width, info.height) == (image.width, image.height) and fx > 0 and fy > 0):
        return None
    depth = np.frombuffer(image.data, ">f4" if image.is_bigendian else "<f4").reshape(image.height, -1)
    camera = Pinhole(image.width, image.height, float(fx), float(fy), float(cx), float(cy))
    return StereoDepth(depth, camera, pose, stamp_of(image))
