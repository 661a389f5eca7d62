import numpy as np
from boxes import RIG, Box, ahead, exact_sight, hall
from pytest import approx

from depth_core.obstacles.memory import ScanMemory
from depth_core.obstacles.scan import scan_of
from depth_core.settings import ScanSettings
from hsm_stereo_ros.rig.mounting import pitched


def scanned(memory, x, height=None):
    """From a level camera 1.2 m high, which sees the floor only beyond 2.4 m. A box stands at x = 3."""
    box = [Box((3 - x, -0.2, 0), (3.3 - x, 0.2, height))] if height else []
    sight, pose = exact_sight([*hall(), *box], RIG.camera, pitched(1.2, 0)), np.eye(4)
    pose[0, 3] = x
    return memory.completed(scan_of(sight, ScanSettings.checked(scan_range_max=4)), sight, pose)


def test_a_low_box_stays_in_the_scan_below_the_view_until_its_place_is_seen_empty():
    memory = ScanMemory()
    for x in np.arange(0, 2.5, 0.2):
        assert ahead(scanned(memory, x, 0.3), 2) == approx(3 - x, abs=0.31 if x < 1.6 else 0.06)
    assert ahead(scanned(memory, 2.7, 0.3), 25) == approx(0.3, abs=0.05)
    assert np.isposinf(ahead(scanned(ScanMemory(), 2.4, 0.3))).all()
    scanned(memory, 1.2)
    assert np.isposinf(ahead(scanned(memory, 0))).all()
    assert np.isposinf(ahead(scanned(memory, 1.8))).all()


def test_someone_who_leaves_the_blind_zone_is_not_remembered():
    memory = ScanMemory()
    assert ahead(scanned(memory, 2, 1.7)) == approx(1, abs=0.02)
    assert np.isposinf(ahead(scanned(memory, 2))).all()


def test_a_jump_of_the_odometry_forgets_everything():
    memory = ScanMemory()
    scanned(memory, 0, 0.3)
    assert np.isposinf(ahead(scanned(memory, 2.4))).all()
