"""From a stereo pair's messages to the stereo node's."""

import threading
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from depth_core.decoding import Passthrough, decode
from depth_core.memory import map_ahead
from depth_core.messages import Builder, Message, MessageTypes, stamp_of
from depth_core.pipeline import SHARED_TOPICS, Makers, Messages, Pipeline, Topic, made
from depth_core.planes import Planes
from depth_core.scan import scan_of

from .calibration import StereoRig
from .deadline import Ladder, Rung
from .drift import NO_DRIFT, Drift, DriftTracker, measure_drift
from .estimator import StereoEstimator, as_pair
from .frame import Mounting, StereoFrame, reaching_infinity
from .settings import StereoNodeSettings, StereoSettings

DISPARITY_STEP = 1 / 16
DRIFT_PERIOD = 1_000_000_000  # nanoseconds between measurements, once the first few agree
EARLY = "coarse/"
HEAP_PER_PIXEL = 90  # bytes, at least, for inference and messages


class DecodedPair(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    rig: StereoRig
    corrected: Drift  # what has been taken out of `right`


class StereoPipeline(Pipeline[StereoNodeSettings, DecodedPair, StereoFrame]):
    topics = {
        "depth/camera_info": Topic("sensor_msgs/CameraInfo", "The depth image's own, with K and P agreeing."),
        "depth/image": Topic(
            "sensor_msgs/Image", "32FC1 metres along the optical axis. NaN is unknown, +Inf too far and -Inf too near."
        ),
        "disparity": Topic(
            "stereo_msgs/DisparityImage", "xL − xR less the principal points' shift. Invalid is below `min_disparity`."
        ),
    } | SHARED_TOPICS
    early_topics = {
        EARLY + name: Topic(topic.type_name, f"`{name}` at the coarse level, ahead of the refined one.")
        for name, topic in topics.items()
        if name in ("depth/camera_info", "depth/image", "disparity", "points2", "scan")
    }

    def __init__(self, settings: StereoNodeSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        super().__init__(settings, make, passthrough)
        self._estimator = StereoEstimator(**settings.only(StereoSettings))
        self.engine = self._estimator.engine
        self.warnings["device"] = self._estimator.device_warning
        self._rig: StereoRig | None = None
        self._drift, self._drift_stamp = DriftTracker(), 0
        self._most_pixels = 0
        self._ladder: Ladder | None = None
        self._turn = threading.Lock()

    def decode(self, *inputs: Message) -> DecodedPair:
        """From the left and right images, and then their CameraInfos."""
        left, right = as_pair(*(decode(image, self.passthrough) for image in inputs[:2]))
        rig = StereoRig.from_camera_infos(inputs[2:], left)
        if rig != self._rig:
            self._rig, self._drift = rig, DriftTracker()
        if (growth := left[..., 0].size - self._most_pixels) > 0:
            self._most_pixels += growth
            map_ahead(HEAP_PER_PIXEL * growth)  # Compiling takes only one core.
        drift = self._drift.drift
        if drift and self.settings.correct_drift and drift.is_worth_correcting(rig.camera.width):
            return DecodedPair(left, drift.undone(right), rig, drift)
        return DecodedPair(left, right, rig, NO_DRIFT)

    def early_messages(self, decoded: DecodedPair, image: Message, wanted: Collection[str]) -> Messages | None:
        topics = [topic for topic in self.early_topics if topic in wanted]
        if not topics or self.doubts_the_camera:
            return None
        scale = self._rung_for(decoded).scale
        makers = self.makers(self._measured(decoded, Rung("coarse", scale)), image)
        return made((topic, makers[topic.removeprefix(EARLY)]) for topic in topics)

    def measure(self, decoded: DecodedPair) -> StereoFrame:
        rung = self._rung_for(decoded)
        self.readings["level"] = str(rung)
        return self._measured(decoded, rung)

    def own_makers(self, frame: StereoFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        return {
            "depth/camera_info": lambda: build.camera_info(frame.rig.camera),
            "depth/image": lambda: build.image(frame.depth),
            "disparity": lambda: _disparity_image(frame, build),
            "scan": lambda: self._scan(frame, build),
        }

    def review(self, frame: StereoFrame, image: Message, latency: float) -> None:
        self._review_pace(frame, latency)
        tracker, stamp = self._drift, stamp_of(image)
        if frame.rig != self._rig or (tracker.is_settled and 0 <= stamp - self._drift_stamp < DRIFT_PERIOD):
            return
        self._drift_stamp = stamp
        if remaining := measure_drift(frame.left, frame.right, frame.result.disparity):
            tracker.add(frame.corrected, remaining)
        drift = tracker.drift
        self.readings["vertical offset (px)"] = f"{drift.offset:+.2f}" if drift else "unknown"
        self.readings["roll (degrees)"] = f"{np.degrees(drift.roll):+.3f}" if drift else "unknown"
        self.warnings["drift"] = drift.advice(frame.rig.camera.width) if drift and tracker.is_settled else ""

    def _measured(self, pair: DecodedPair, rung: Rung) -> StereoFrame:
        settings = self.settings
        estimator = reaching_infinity(self._estimator.using(settings), pair.rig).changed(**rung._asdict())
        with self._turn:
            began = time.perf_counter()
            result = estimator(pair.left, pair.right)
            seconds = time.perf_counter() - began
        mounting = Mounting(settings.mounting_height, np.radians(settings.mounting_pitch_degrees))
        return StereoFrame(pair.left, pair.right, result, pair.rig, mounting, pair.corrected, rung, seconds)

    def _rung_for(self, pair: DecodedPair) -> Rung:
        settings = self.settings
        estimator = reaching_infinity(self._estimator.using(settings), pair.rig)
        if self._ladder and not (settings.latency_budget and self._ladder.suits(estimator, pair.left.shape)):
            self._ladder.abandoned, self._ladder = True, None
        if not settings.latency_budget:
            return Rung(settings.level, settings.scale)
        self._ladder = self._ladder or Ladder(estimator, pair.left, pair.right, self._turn)
        return self._ladder.pace.choose(settings.latency_budget)

    def _review_pace(self, frame: StereoFrame, latency: float) -> None:
        warning, budget, ladder = "", self.settings.latency_budget, self._ladder
        if ladder and frame.rung and frame.rung in ladder.pace.costs:
            pace = ladder.pace
            pace.observe(frame.rung, frame.seconds, latency)
            self.readings["variants compiled"] = f"{len(pace.costs)} of {len(pace.rungs)}"
            if latency > budget and frame.rung == pace.rungs[-1]:
                warning = (
                    f"even {frame.rung} took {latency:.3f} s: raise latency_budget from {budget:g}, "
                    "thin the cloud, or use smaller images"
                )
        self.warnings["deadline"] = warning

    def _scan(self, frame: StereoFrame, build: Builder) -> Message | None:
        settings, mounting = self.settings, frame.mounting
        if not (settings.scan_frame and mounting.height):
            self.warnings["scan"] = (
                "there is no scan until scan_frame, mounting_height and mounting_pitch_degrees are set"
            )
            return None
        scan = scan_of(frame.rig.camera, frame.depth, mounting.to_level, mounting.height, settings)
        return build.scan(scan, settings.scan_frame)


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
