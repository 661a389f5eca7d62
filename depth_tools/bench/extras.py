"""Times what a pipeline does beside its estimator."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from depth_core.obstacles.scan import scan_of
from hsm_stereo_ros.rig.lens import Lens, intrinsic_matrix
from hsm_stereo_ros.rig.rectification import RawRig, Rectification

from .cases import Call, Case
from .workloads import CAMERA_HEIGHT, Wall, Workload

BARREL = np.array([-0.2, 0.05, 0, 0, 0])


def extra_cases(workload: Workload, device: str) -> Iterator[Case]:
    settings = {"device": device, **workload.settings}
    if isinstance(workload, Wall):
        yield Case("rectifying alone", workload, settings, _rectifying, is_product=False)
        settings = settings | {"mounting_height": CAMERA_HEIGHT}
    yield Case("the scan alone", workload, settings, _scan, is_product=False)


def _rectifying(case: Case) -> Call:
    assert isinstance(case.workload, Wall)
    rig = case.workload.rig
    camera, size = rig.camera, (rig.camera.width, rig.camera.height)
    lens = Lens(intrinsic_matrix(camera.fx, camera.fy, camera.cx, camera.cy), BARREL, "plumb_bob")
    raw = RawRig(lens, lens, np.eye(3), np.array([-rig.baseline, 0, 0]), size)
    return partial(Rectification(raw.calibration(), size), *case.workload.pictures())


def _scan(case: Case) -> Call:
    workload = case.workload
    settings = workload.sensor.settings_type.checked(**case.settings, check_pictures=False)
    frame = workload.sensor.pipeline_type(settings).process(workload.arrays(workload.pictures()), settings)
    return lambda: scan_of(frame.sight(), settings)
