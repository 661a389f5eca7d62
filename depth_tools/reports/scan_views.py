"""Pictures of a scan: from above, and over what the camera saw."""

import cv2
import numpy as np

from depth_core.geometry.cameras import Camera
from depth_core.obstacles.fan import BEAM
from depth_core.obstacles.scan import Scan
from depth_core.obstacles.sight import Mounting

from .scene_views import BACKGROUND

WIDTH, HEIGHT = 768, 480
MARGIN = 22  # pixels
SUBPIXEL_BITS = 4
FREE, UNKNOWN, OBSTACLE, TRUTH, RINGS = (44, 104, 70), (112, 92, 40), (255, 70, 70), (255, 255, 255), (150, 155, 165)
MOST_RINGS = 6
POST_HEIGHT = 0.15  # metres, of the marks in the picture
ABOVE_CAPTION = "Scan from above: green is free, red an obstacle, and amber unknown"
TRUTH_CAPTION = "; white is the truth"
OVER_CAPTION = "Camera, with a red mark on the floor where each beam ends, and amber below where it is unknown"


def from_above(scan: Scan, truth: np.ndarray | None) -> np.ndarray:
    """Ahead is up."""
    is_all_round = np.ptp(scan.bearings) > np.pi
    origin = np.array([WIDTH / 2, HEIGHT / 2 if is_all_round else HEIGHT - MARGIN])
    scale = (origin[1] - MARGIN) / scan.reach

    def pixels(ranges: np.ndarray, turn: float = 0) -> np.ndarray:
        bearings = scan.bearings + turn
        places = origin - scale * ranges[:, None] * np.column_stack([np.sin(bearings), np.cos(bearings)])
        return (places * 2**SUBPIXEL_BITS).round().astype(np.int32)

    picture = np.full((HEIGHT, WIDTH, 3), BACKGROUND, np.uint8)
    ends = np.nan_to_num(scan.ranges, nan=scan.reach).clip(0, scan.reach)
    wedges = np.stack([pixels(0 * ends), pixels(ends, -BEAM / 2), pixels(ends, BEAM / 2)], 1)
    for wedge, is_unknown in zip(wedges, np.isnan(scan.ranges), strict=True):
        cv2.fillConvexPoly(picture, wedge, UNKNOWN if is_unknown else FREE, shift=SUBPIXEL_BITS)
    x, y = origin.round().astype(int).tolist()
    step = int(np.ceil(scan.reach / MOST_RINGS))
    for metres in range(step, int(scan.reach) + 1, step):
        radius = round(metres * scale)
        cv2.circle(picture, (x, y), radius, RINGS, 1, cv2.LINE_AA)
        cv2.putText(
            picture, f"{metres} m", (x + 4, y - radius - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.5, RINGS, 1, cv2.LINE_AA
        )
    for ranges, colour, radius in ((scan.ranges, OBSTACLE, 3), (truth, TRUTH, 1)):
        if ranges is not None:
            for point in pixels(np.nan_to_num(ranges).clip(0, scan.reach))[ranges <= scan.reach].tolist():
                cv2.circle(picture, point, radius << SUBPIXEL_BITS, colour, -1, cv2.LINE_AA, SUBPIXEL_BITS)
    return picture


def over_picture(rgb: np.ndarray, camera: Camera, scan: Scan, mounting: Mounting) -> np.ndarray:
    """A mark that is below the view stands at the picture's edge."""
    picture = rgb.copy()
    height, width = rgb.shape[:2]
    camera = camera.resized(width, height)
    ends = np.nan_to_num(scan.ranges, nan=scan.reach).clip(0.05, scan.reach)

    def pixels(above_floor: float, lowest_row: int) -> list[list[int]]:
        level = [ends * np.cos(scan.bearings), ends * np.sin(scan.bearings), 0 * ends + above_floor - mounting.height]
        column, row = camera.project(np.column_stack(level) @ mounting.to_level)
        return np.column_stack([column.clip(-1, width), row.clip(-1, lowest_row)]).round().astype(int).tolist()

    for distance, foot, top in zip(scan.ranges, pixels(0, height), pixels(POST_HEIGHT, height - 8), strict=True):
        if np.isnan(distance):
            cv2.line(picture, (foot[0], height), (foot[0], height - 12), (255, 196, 60), 3)
        elif distance <= scan.reach:
            cv2.line(picture, foot, top, OBSTACLE, 1 if camera.sees_all_round else 2, cv2.LINE_AA)
    return picture
