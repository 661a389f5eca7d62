"""What a stereo result tells the scan."""

import cv2
import numpy as np

from depth_core.obstacles.fan import Fan
from depth_core.obstacles.sight import Mounting, Sight

from .estimator import StereoResult
from .rig.pair import StereoPair

LEAST_DISPARITY = 1.0  # Below this, matching noise alone could halve or double the depth.
CREDIBLE_CONFIDENCE = 0.1
PLAIN_CONTRAST = 12  # grey levels within the window
# In rays of the fan.
PLAIN_WINDOW = np.ones((7, 7), np.uint8)
WIDE_SCREEN = np.ones((5, 9), np.uint8)
WIDEST_MARGIN = np.ones((1, 61), np.uint8)  # that only the left camera sees
BAR = np.ones((3, 9), np.uint8)
SHORTEST_BAR, THICKEST_BAR = 24, 20
MARGIN = 6  # beyond a bar, within which its posts are found

MOST_BARS = 16
BEHIND = 1.25  # times as far as a bar's ends, which is what must show above and below it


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

    grey = cv2.blur(cv2.cvtColor(fan.sampled(pair.left), cv2.COLOR_RGB2GRAY), (3, 3))
    is_plain = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, PLAIN_WINDOW) < PLAIN_CONTRAST
    credible = fan.sampled(result.confidence) > CREDIBLE_CONFIDENCE
    beyond_right_view = (fan.columns < shift + 1) | (fan.columns - shift > rig.camera.width - 2)
    screened = ~(valid | too_near | blind | beyond_right_view | (is_plain & credible))
    screened |= beyond_right_view & ~blind & _goes_on_sideways(screened)
    ends = np.where(valid & (disparity > -LEAST_DISPARITY), nearest, np.float32(np.nan))
    _span_bars(fan, nearest, screened, ends)
    return Sight(fan, mounting.height, ends, nearest, blind, screened, credible)


def _goes_on_sideways(screened: np.ndarray) -> np.ndarray:
    wide = cv2.morphologyEx(screened.view(np.uint8), cv2.MORPH_OPEN, WIDE_SCREEN)
    return cv2.dilate(wide, WIDEST_MARGIN).view(bool)


def _span_bars(fan: Fan, nearest: np.ndarray, screened: np.ndarray, ends: np.ndarray) -> None:
    """A level bar has no match of its own. Between two posts that stand out from the background, it takes theirs."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(screened.view(np.uint8), cv2.MORPH_OPEN, BAR)
    )
    _, _, lengths, _, areas = boxes.T
    is_bar = (lengths >= SHORTEST_BAR) & (areas < THICKEST_BAR * lengths)
    for label in np.flatnonzero(is_bar[1:])[:MOST_BARS] + 1:
        start, bottom, length, height, _ = boxes[label]
        box = np.s_[
            max(bottom - MARGIN, 0) : bottom + height + MARGIN, max(start - MARGIN, 0) : start + length + MARGIN
        ]
        bar = labels[box] == label
        around = cv2.dilate(bar.view(np.uint8), np.ones((2 * MARGIN + 1,) * 2, np.uint8)).view(bool)
        known = np.fmin.reduce(np.where(around, ends[box], np.nan), 0)
        posts = np.array([np.fmin.reduce(known[: 2 * MARGIN]), np.fmin.reduce(known[-2 * MARGIN :])])
        if np.mean(known > BEHIND * posts.max()) > 0.5 and posts.min() > 0:
            bearings = fan.bearings[box[1]]
            directions = np.column_stack([np.cos(bearings), np.sin(bearings)])
            line = np.linalg.solve(directions[[MARGIN, -MARGIN]], 1 / posts)  # One over the range is linear in these.
            np.copyto(nearest[box], 1 / (directions @ line), where=around & np.isnan(ends[box]), casting="same_kind")
            screened[box] &= ~around
