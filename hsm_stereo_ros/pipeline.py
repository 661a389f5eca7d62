"""From a stereo pair's messages to the stereo node's."""

from collections.abc import Callable

import numpy as np

from depth_core.decoding import Passthrough, decode
from depth_core.messages import Builder, Message, MessageTypes
from depth_core.pipeline import SHARED_TOPICS, Makers, Pipeline, Topic
from depth_core.planes import Planes

from .calibration import StereoRig
from .estimator import StereoEstimator, as_pair
from .frame import StereoFrame
from .settings import StereoNodeSettings, StereoSettings

DISPARITY_STEP = 1 / 16


class StereoPipeline(Pipeline[StereoNodeSettings, StereoFrame]):
    topics = {
        "depth/camera_info": Topic("sensor_msgs/CameraInfo", "The depth image's own, with K and P agreeing."),
        "depth/image": Topic(
            "sensor_msgs/Image", "32FC1 metres along the optical axis. NaN is unknown, +Inf too far and -Inf too near."
        ),
        "disparity": Topic(
            "stereo_msgs/DisparityImage", "xL − xR less the principal points' shift. Invalid is below `min_disparity`."
        ),
    } | SHARED_TOPICS

    def __init__(self, settings: StereoNodeSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        super().__init__(settings, make, passthrough)
        self._estimator = StereoEstimator(**settings.only(StereoSettings))
        self.engine = self._estimator.engine

    def measure(self, *inputs: Message) -> StereoFrame:
        """From the left and right images, and then their CameraInfos."""
        left, right = as_pair(*(decode(image, self.passthrough) for image in inputs[:2]))
        rig = StereoRig.from_camera_infos(inputs[2:], left)
        return StereoFrame.measure(self._estimator.using(self.settings), left, right, rig)

    def own_makers(self, frame: StereoFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        return {
            "depth/camera_info": lambda: build.camera_info(frame.rig.camera),
            "depth/image": lambda: build.image(frame.depth),
            "disparity": lambda: _disparity_image(frame, build),
        }


def _disparity_image(frame: StereoFrame, build: Builder) -> Message:
    result, camera = frame.result, frame.rig.camera
    least, greatest = (
        np.float32(limit) - np.float32(frame.rig.principal_shift)
        for limit in (result.min_disparity, result.max_disparity)
    )
    first_column = min(max(result.min_disparity, 0), camera.width)
    return build.make(
        "stereo_msgs/DisparityImage",
        header=build.header,
        image=build.image(np.where(result.valid, frame.disparity, least - 1)),
        f=camera.fx,
        t=frame.rig.baseline,
        min_disparity=float(least),
        max_disparity=float(greatest),
        delta_d=DISPARITY_STEP,
        valid_window=build.make(
            "sensor_msgs/RegionOfInterest",
            x_offset=first_column,
            width=camera.width - first_column,
            height=camera.height,
        ),
    )
