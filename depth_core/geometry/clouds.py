"""Organised, coloured point clouds."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.lib.recfunctions import repack_fields
from torch import Tensor

from ..devices import CPU, to_device, to_host
from ..settings import CloudSettings
from .cameras import Camera, pixel_rays

POINT = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("rgb", "<f4")])
RGB_BYTES = np.s_[14:11:-1]  # of a `POINT`, whose last four are blue, green, red and zero
WITHOUT_ALPHA = 0xFFFFFF
KEEP_ALL = CloudSettings.checked()
CACHED_POINTS = 1 << 17  # A CPU works on this many at a time, so that they stay in its cache.
PLY_VERTEX = np.dtype([("position", "<f4", 3), ("colour", "u1", 3)])
PLY_HEADER = """\
ply
format binary_little_endian 1.0
element vertex {count}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


def organised_cloud(
    camera: Camera,
    distance: np.ndarray,
    rgb: np.ndarray,
    rotation: np.ndarray | None = None,
    kept: CloudSettings = KEEP_ALL,
    device: torch.device = CPU,
) -> np.ndarray:
    """H×W of `POINT`, computed on `device`, with NaN wherever the distance is not finite or is cut."""
    thinned = np.s_[:: kept.cloud_stride, :: kept.cloud_stride]
    hashable_rotation = None if rotation is None else tuple(rotation.ravel())
    rays = _rays(camera, kept.cloud_stride, hashable_rotation, device)
    distances = to_device(distance[thinned], device)
    colours = to_device(cv2.cvtColor(rgb[thinned], cv2.COLOR_RGB2BGRA), device).view(torch.int32)[..., 0]
    height, width = distances.shape
    if device == CPU:
        cloud = torch.from_numpy(np.empty((height, width, 4), "<f4"))
        rows_at_once = CACHED_POINTS // width + 1
    else:
        cloud = distances.new_empty(height, width, 4)
        rows_at_once = height
    for top in range(0, height, rows_at_once):
        rows = slice(top, top + rows_at_once)
        finite = distances[rows].nan_to_num(nan=np.nan, posinf=np.nan, neginf=np.nan)
        finite = _within_range(finite, [ray[rows] for ray in rays], kept)
        for axis, ray in enumerate(rays):
            torch.mul(ray[rows], finite, out=cloud[rows, :, axis])
        # An alpha of 255 would turn some colours into NaN, and readers would skip those points.
        torch.bitwise_and(colours[rows], WITHOUT_ALPHA, out=cloud.view(torch.int32)[rows, :, 3])
    points = to_host(cloud)[0].view(POINT)[..., 0]
    return points if kept.use_color else repack_fields(points[["x", "y", "z"]])


def _within_range(distance: Tensor, rays: list[Tensor], kept: CloudSettings) -> Tensor:
    if not (kept.cloud_min_range or kept.cloud_max_range):
        return distance
    radial = distance * (rays[0].square() + rays[1].square() + rays[2].square()).sqrt()
    farthest = kept.cloud_max_range or np.inf
    return distance.masked_fill((radial < kept.cloud_min_range) | (radial > farthest), np.nan)


@lru_cache(maxsize=2)
def _rays(camera: Camera, stride: int, rotation: tuple[float, ...] | None, device: torch.device) -> list[Tensor]:
    """x, y and z of each pixel's ray, each H×W. `rotation` is a flat 3×3 matrix."""
    if rotation is None:
        components = camera.ray_components(stride)
    else:
        components = list(np.moveaxis(pixel_rays(camera, stride) @ np.reshape(rotation, (3, 3)).T, 2, 0))
    shape = np.broadcast_shapes(*(component.shape for component in components))
    return [to_device(component.astype(np.float32), device).expand(shape) for component in components]


def points_and_colours(cloud: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The known points, as N×3 metres and N×3 RGB."""
    known = cloud[np.isfinite(cloud["z"])]
    return known.view("<f4").reshape(-1, 4)[:, :3], known.view(np.uint8).reshape(-1, POINT.itemsize)[:, RGB_BYTES]


def write_ply(path: Path, cloud: np.ndarray) -> None:
    points, colours = points_and_colours(cloud)
    vertices = np.empty(len(points), PLY_VERTEX)
    vertices["position"] = points
    vertices["colour"] = colours
    with path.open("wb") as file:
        file.write(PLY_HEADER.format(count=len(points)).encode())
        vertices.tofile(file)
