"""Organised, coloured point clouds."""

from pathlib import Path

import cv2
import numpy as np
from numpy.lib.recfunctions import repack_fields

from .cameras import Camera, pixel_rays

POINT = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("rgb", "<f4")])


def organised_cloud(
    camera: Camera, distance: np.ndarray, rgb: np.ndarray, rotation: np.ndarray | None = None
) -> np.ndarray:
    """H×W of `POINT`, with NaN wherever the distance is not finite."""
    rays = pixel_rays(camera) if rotation is None else cv2.transform(pixel_rays(camera), rotation)
    finite = np.where(np.isfinite(distance), distance, np.float32(np.nan))
    cloud = np.empty(distance.shape, POINT)
    for axis, name in enumerate("xyz"):
        np.multiply(rays[..., axis], finite, out=cloud[name])
    # An alpha of 255 would turn some colours into NaN, and readers would skip those points.
    np.bitwise_and(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA).view("<u4")[..., 0], 0xFFFFFF, out=cloud["rgb"].view("<u4"))
    return cloud


def without_colour(cloud: np.ndarray) -> np.ndarray:
    return repack_fields(cloud[["x", "y", "z"]])


def points_and_colours(cloud: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The known points, as N×3 metres and N×3 RGB."""
    known = cloud[np.isfinite(cloud["z"])]
    return known.view("<f4").reshape(-1, 4)[:, :3], known.view(np.uint8).reshape(-1, POINT.itemsize)[:, 14:11:-1]


def write_ply(path: Path, cloud: np.ndarray) -> None:
    points, colours = points_and_colours(cloud)
    vertices = np.empty(len(points), [("position", "<f4", 3), ("colour", "u1", 3)])
    vertices["position"], vertices["colour"] = points, colours
    properties = [f"property float {axis}" for axis in "xyz"] + [
        f"property uchar {name}" for name in ("red", "green", "blue")
    ]
    with path.open("wb") as file:
        file.write(
            "\n".join(
                ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}", *properties, "end_header\n"]
            ).encode()
        )
        vertices.tofile(file)
