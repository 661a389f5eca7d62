import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import CAMERA, texture

from depth_core.errors import InputError
from depth_core.geometry.clouds import organised_cloud
from depth_core.runtime.settings import NodeSettings
from depth_core.settings import CloudSettings


@given(st.integers(1, 9), st.floats(0, 2.1), st.floats(2.15, 3))
def test_a_thinned_and_cut_cloud_is_part_of_the_whole(stride, near, far):
    depth, rgb = np.full((272, 480), 2, np.float32), texture(272, 480, 0)
    kept = CloudSettings.checked(cloud_stride=stride, cloud_min_range=near, cloud_max_range=far)
    cloud, whole = (
        organised_cloud(CAMERA, depth, rgb, kept=kept),
        organised_cloud(CAMERA, depth, rgb)[::stride, ::stride],
    )
    radial, known = np.sqrt(whole["x"] ** 2 + whole["y"] ** 2 + 4), np.isfinite(cloud["z"])
    assert np.array_equal(cloud[known], whole[known])
    assert np.mean(known != ((radial >= near) & (radial <= far))) < 0.001


@pytest.mark.parametrize("values", [{"scan_max_height": 0.1}, {"cloud_min_range": 3, "cloud_max_range": 2}])
def test_limits_that_would_keep_nothing_are_refused(values):
    with pytest.raises(InputError, match="must be above"):
        NodeSettings.checked(**values)
