"""A level bar has no match of its own. Between two posts that stand out, it takes their distance."""

import cv2
import numpy as np

from depth_core.obstacles.fan import Fan

# In rays of the fan.
PIECE = np.ones((3, 9), np.uint8)  # of a bar. The rim of an edge is thinner.
SHORTEST, THICKEST = 24, 20
MARGIN = 6  # beyond a bar, within which its posts are found
POST_SUPPORT = 8

MOST_BARS = 16
BEHIND = 1.25  # times as far as the posts, which is what must show above and below most of the bar


def span_bars(fan: Fan, nearest: np.ndarray, ends: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Puts the bars into `nearest`, and returns the rays that meet them."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(unknown.view(np.uint8), cv2.MORPH_OPEN, PIECE)
    )
    _, _, lengths, _, areas = boxes.T
    is_bar = (lengths >= SHORTEST) & (areas < THICKEST * lengths)
    spanned = np.zeros_like(unknown)
    for label in np.flatnonzero(is_bar[1:])[:MOST_BARS] + 1:
        start, bottom, length, height, _ = boxes[label]
        rows = slice(max(bottom - MARGIN, 0), bottom + height + MARGIN)
        columns = slice(max(start - MARGIN, 0), start + length + MARGIN)
        bar = (labels[rows, columns] == label).view(np.uint8)
        around = cv2.dilate(bar, np.ones((2 * MARGIN + 1,) * 2, np.uint8)).view(bool)
        known = np.where(around, ends[rows, columns], np.nan)
        posts = np.array(
            [np.sort(end, None)[POST_SUPPORT] for end in (known[:, : 2 * MARGIN], known[:, -2 * MARGIN :])]
        )
        if np.mean(np.fmin.reduce(known, 0) > BEHIND * posts.max()) > 0.5:
            directions = np.column_stack([np.cos(fan.bearings[columns]), np.sin(fan.bearings[columns])])
            line = np.linalg.solve(directions[[MARGIN, -MARGIN]], 1 / posts)  # One over the range is linear in these.
            on_bar = around & unknown[rows, columns]
            np.copyto(nearest[rows, columns], 1 / (directions @ line), where=on_bar)
            spanned[rows, columns] |= on_bar
    return spanned
