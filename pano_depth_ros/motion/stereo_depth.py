"""The stereo pair's depth, as one more measurement. It covers the line of travel, where parallax is blind."""

import numpy as np

from depth_core.geometry.cameras import pixel_rays

from ..panorama import StereoDepth
from .measurement import Measurement, nearest_ranges
from .view import GRID, moved

OVERSAMPLING = 1.5  # points for each pixel of `GRID`, along a side
DEVIATION, DEVIATION_PER_METRE = 0.012, 0.006


def stereo_measurement(stereo: StereoDepth, since: np.ndarray) -> Measurement:
    """`since` takes the panorama's axes, as they were at the pair's stamp, to the upright ones of the frame at hand."""
    stride = max(int(stereo.camera.fx / (OVERSAMPLING * GRID.pixels_per_radian)), 1)
    depth = stereo.depth[::stride, ::stride]
    known = np.isfinite(depth) & (depth > 0)
    points = pixel_rays(stereo.camera, stride)[known].T * depth[known]
    distance = nearest_ranges(moved(points, since @ stereo.pose))
    return Measurement.of(distance, DEVIATION + DEVIATION_PER_METRE * distance, np.isfinite(distance))
