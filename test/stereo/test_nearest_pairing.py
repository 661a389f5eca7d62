"""A tolerance of 0 sets no limit, as in stereo_image_proc."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from depth_core.messages.building import Builder
from depth_core.messages.pairing import Pairer
from depth_core.messages.types import stamp_of
from hsm_stereo_ros.settings import StereoNodeSettings

MILLISECOND = 1_000_000


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(-49, 49), st.integers(0, 3), st.sets(st.integers(6, 19), max_size=2))
def test_each_image_gets_the_partner_of_its_own_moment(libraries, skew, missed_at_start, lost):
    from depth_core.ros.message_types import RosTypes

    sent = sorted((100 * frame + skew * side, side, frame) for frame in range(1, 11) for side in (0, 1))
    arrived = [image for number, image in enumerate(sent) if number >= missed_at_start and number not in lost]
    unlimited = StereoNodeSettings(approximate_sync=True, approximate_sync_tolerance_seconds=0)
    pairer = Pairer(libraries[0], 5, unlimited.pairing_tolerance)
    pairs = (pairer.add(side, Builder(RosTypes(), stamp * MILLISECOND, "camera"), 0) for stamp, side, _ in arrived)
    frames = [frame for *_, frame in arrived]
    whole = [frame for frame in range(1, 11) if frames.count(frame) == 2]
    assert [[stamp_of(image) // MILLISECOND for image in pair] for pair in pairs if pair] == [
        [100 * frame, 100 * frame + skew] for frame in whole
    ]
