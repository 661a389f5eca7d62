"""What a stereo result tells the scan."""

from functools import reduce

import cv2
import numpy as np

from depth_core.obstacles.fan import Fan
from depth_core.obstacles.sight import Matching, Mounting, Sight

from .bars import span_bars
from .estimator import StereoResult
from .rig.pair import StereoPair

LEAST_DISPARITY = 1.0  # Below this, matching noise alone could halve or double the depth.
CREDIBLE_CONFIDENCE = 0.1
PLAIN_CONTRAST = 14  # levels of any one colour, within the window
# In rays of the fan.
DOUBTED_SHARE, FEWEST_DOUBTED = 0.15, 500
PLAIN_WINDOW = np.ones((7, 7), np.uint8)
WIDE_SCREEN = np.ones((5, 9), np.uint8)
WIDEST_MARGIN = np.ones((1, 61), np.uint8)  # that only the left camera sees


def sight_of(pair: StereoPair, result: StereoResult, mounting: Mounting) -> Sight:
    """The dense guess is believed on a plain surface, which has no match to find. Anything else is a screen."""
    rig = pair.rig
    fan = Fan.of(rig.camera, mounting.to_level)
    shift = fan.sampled(result.disparity)
    valid, too_near, hidden = map(fan.sampled, (result.valid, result.too_near, result.hidden))
    disparity = shift - np.float32(rig.principal_shift)
    depth = np.divide(rig.depth_at(np.ones(1, np.float32)), disparity, np.full_like(shift, np.inf), where=disparity > 0)
    nearest = depth * fan.along_floor
    nearest[too_near] = -np.inf
    blind = hidden | ~fan.in_view

    contrast = cv2.morphologyEx(cv2.blur(fan.sampled(pair.left), (3, 3)), cv2.MORPH_GRADIENT, PLAIN_WINDOW)
    is_plain = reduce(np.maximum, cv2.split(contrast)) < PLAIN_CONTRAST
    credible = fan.sampled(result.confidence) > CREDIBLE_CONFIDENCE
    beyond_right_view = (fan.columns < shift + 1) | (fan.columns - shift > rig.camera.width - 2)
    screened = ~(valid | too_near | blind | beyond_right_view | (is_plain & credible))
    screened |= _doubted_as_a_whole(is_plain & ~(valid | too_near | blind), screened)
    screened |= beyond_right_view & ~blind & _goes_on_sideways(screened)
    ends = np.where(valid & (disparity > -LEAST_DISPARITY), nearest, np.float32(np.nan))
    screened &= ~span_bars(fan, nearest, ends, unknown=~(valid | too_near | blind))
    middle = len(shift) // 2
    least_ranges = fan.along_floor[middle] * rig.depth_at(np.maximum(fan.columns[middle] - rig.principal_shift, 1))
    return Sight(fan, mounting.height, ends, nearest, blind, Matching(screened, credible, is_plain, least_ranges))


def _doubted_as_a_whole(unmatched: np.ndarray, screened: np.ndarray) -> np.ndarray:
    """One plain surface has one source for its guess. If that fails on a part, it is no good for the rest."""
    count, labels = cv2.connectedComponents(unmatched.view(np.uint8), connectivity=4)
    doubted, sizes = (np.bincount(labels[rays], minlength=count) for rays in (unmatched & screened, unmatched))
    return (doubted > np.maximum(DOUBTED_SHARE * sizes, FEWEST_DOUBTED))[labels]


def _goes_on_sideways(screened: np.ndarray) -> np.ndarray:
    wide = cv2.morphologyEx(screened.view(np.uint8), cv2.MORPH_OPEN, WIDE_SCREEN)
    return cv2.dilate(wide, WIDEST_MARGIN).view(bool)
