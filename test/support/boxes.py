"""Worlds of boxes, seen exactly or photographed. x is ahead, y left and z up, from the floor under the camera."""

from typing import NamedTuple

import cv2
import numpy as np
from scenes import texture

from depth_core.geometry.cameras import Equirectangular, Pinhole, pixel_rays
from depth_core.obstacles.fan import Fan
from depth_core.obstacles.sight import Sight
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.pair import StereoPair

RIG = StereoRig(Pinhole(512, 384, 380.0, 380.0, 255.5, 191.5), 0.1, 0)
TEXTURE = texture(512, 512, 3)


class Box(NamedTuple):
    low: tuple
    high: tuple
    paint: tuple | None = None  # a plain colour, in place of the texture
    density: float = 40  # texels a metre


def hall(floor_ends=40):
    walls = [Box((8, -9, -2), (9, 9, 4)), Box((-9, -9, -2), (-8, 9, 4))]
    walls += [Box((-9, y, -2), (9, y + 1, 4)) for y in (7, -8)]
    return [Box((-40, -40, -1), (floor_ends, 40, 0)), Box((-40, -40, -2), (40, 40, -1)), *walls]


def _hits(boxes, origin, rays):
    """The distance along each ray, and the box that it meets."""
    entries, slowness = [], 1 / (np.ascontiguousarray(np.moveaxis(rays, 2, 0)) + np.float32(1e-9))
    for box in boxes:
        first, second = ((np.float32(corner) - origin)[:, None, None] * slowness for corner in box[:2])
        enters, leaves = np.minimum(first, second).max(0), np.maximum(first, second).min(0)
        entries.append(np.where((enters > 0) & (enters <= leaves), enters, np.inf))
    return np.min(entries, 0), np.argmin(entries, 0)


def true_distance(boxes, camera, mounting):
    rays = pixel_rays(camera) @ mounting.to_level.T.astype(np.float32)
    return _hits(boxes, np.float32([0, 0, mounting.height]), rays)[0]


def exact_sight(boxes, camera, mounting, told=None):
    """`told` is the mounting that the scan is given, if that is wrong."""
    told = told or mounting
    fan = Fan.of(camera, told.to_level)
    ends = fan.sampled(true_distance(boxes, camera, mounting)) * fan.along_floor
    return Sight(fan, told.height, ends, ends.copy(), ~fan.in_view)


def photographed(boxes, mounting, rig=RIG):
    to_level = mounting.to_level.astype(np.float32)
    rays = pixel_rays(rig.camera) @ to_level.T
    views, rng = [], np.random.default_rng(0)
    for offset in (0, rig.baseline):
        origin = np.float32([0, 0, mounting.height]) + np.float32(offset) * to_level[:, 0]
        distance, which = _hits(boxes, origin, rays)
        x, y, z = np.moveaxis(origin + rays * distance.clip(0, 99)[..., None], 2, 0)
        density = np.float32([box.density for box in boxes])[which]
        view = cv2.remap(TEXTURE, density * (y + 0.3 * x) % 511, density * (z + 0.7 * x) % 511, cv2.INTER_LINEAR)
        for index, box in enumerate(boxes):
            if box.paint:
                view[which == index] = box.paint
        view[np.isinf(distance)] = (170, 200, 240)
        views.append((cv2.GaussianBlur(view, (0, 0), 0.6) + rng.normal(0, 1.5, view.shape)).clip(0, 255).astype("u1"))
    return StereoPair(*views, rig)


def ahead(scan, degrees=5):
    """How far along x the beams near the middle end."""
    middle = np.abs(scan.bearings) <= np.radians(degrees)
    return (scan.ranges * np.cos(scan.bearings))[middle]


def room():
    """Its walls are light and its floor dark, with a lower floor beneath."""
    walls = [Box((4, -5, -1), (5, 5, 3)), Box((-5, -5, -1), (-4, 5, 3))]
    walls += [Box((-5, y, -1), (5, y + 1, 3)) for y in (3, -4)]
    return [Box((-9, -9, -0.5), (9, 9, 0)), Box((-9, -9, -1), (9, 9, -0.5)), Box((-9, -9, 2.6), (9, 9, 3)), *walls]


def panorama(boxes, x, y=0, height=1.2, turn=None, rides=()):
    """The picture and the true range from above x and y. Each of the boxes in `rides` is moved along x by so much."""
    rays = pixel_rays(Equirectangular(1024, 512))
    rays = rays if turn is None else rays @ turn.T.astype(np.float32)
    shifts = np.float32([[shift, 0, 0] for shift in [0] * len(boxes) + [shift for _, shift in rides]])
    boxes = [*boxes, *(box for box, _ in rides)]
    placed = [Box(box.low + shift, box.high + shift) for box, shift in zip(boxes, shifts, strict=True)]
    origin = np.float32([x, y, height])
    distance, which = _hits(placed, origin, rays)
    x, y, z = np.moveaxis(origin + rays * distance[..., None] - shifts[which], 2, 0)
    density = np.float32([box.density for box in boxes])[which]
    is_level = (np.abs(z[..., None] - np.float32([(box.low[2], box.high[2]) for box in boxes])[which]) < 1e-4).any(2)
    places = density * np.where(is_level, x + 9, x + y + 9), density * np.where(is_level, y, z)
    grain = cv2.remap(TEXTURE, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    tints = [
        box.paint or ((90, 75, 60) if box.high[2] <= 0 else (190, 185 - 5 * n, 170)) for n, box in enumerate(boxes)
    ]
    rgb = np.float32(tints)[which] * (0.6 + grain[..., 1:2] / np.float32(320))
    return cv2.GaussianBlur(rgb, (0, 0), 0.6).clip(0, 255).astype("u1"), distance.astype("f4")
