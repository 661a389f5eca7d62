"""Labels a depth panorama as the paper does: normals, their classes, planes, and the camera's height."""

import hashlib
from dataclasses import dataclass

import cv2
import numpy as np

from depth_core.files.disk_cache import GIGABYTE, DiskCache
from depth_core.geometry.cameras import UP, Equirectangular, pixel_rays
from depth_core.geometry.plane_fitting import PlaneFitter
from depth_core.geometry.planes import PlaneKind, Planes
from depth_core.inference.source_digest import source_digest

from .samples import PanoTruth

CAMERA = Equirectangular(512, 256)
FITTING_CAMERA = Equirectangular(256, 128)
CACHE_LIMIT = 50 * GIGABYTE  # Matterport3D and 3D60 together need about 40.
SAME_SURFACE = 0.06  # the share by which an interpolated range may differ from the nearest
GAPS_PER_HEIGHT = 80  # The widest gap that is filled is this part of the height, or about two degrees.
WINDOW = 5  # pixels on a side, to which a normal is fitted
LEAST_SUPPORT = 0.4  # the share of them that must be known
PLANE_TOLERANCE = 0.02  # of the range
SMALLEST_FLOOR = 0.01  # of the sphere
DEEPEST_STEP, MOST_BELOW = 0.2, 0.04  # A floor has at most this share of the sphere more than these metres below it.


@dataclass(frozen=True)
class Annotation:
    """Maps are 256×512, with x towards the centre column, y left and z up."""

    range: np.ndarray  # metres, with small gaps filled; NaN where unknown
    normals: np.ndarray  # unit, towards the camera; zero where unknown
    planes: np.ndarray  # instance labels from 1; 0 is none
    equations: np.ndarray  # a, b, c, d of each plane
    camera_height: float | None  # None if no floor is visible

    @property
    def points(self) -> np.ndarray:
        return pixel_rays(CAMERA) * self.range[..., None]


def resized_range(distance: np.ndarray, camera: Equirectangular) -> np.ndarray:
    """Interpolates on surfaces, but never across an edge or into the unknown."""
    if distance.shape == (camera.height, camera.width):
        return distance
    size = camera.width, camera.height
    nearest = cv2.resize(distance, size, interpolation=cv2.INTER_NEAREST_EXACT)
    with np.errstate(invalid="ignore", divide="ignore"):
        smooth = 1 / cv2.resize(1 / distance, size, interpolation=cv2.INTER_LINEAR)  # Its inverse is linear on a plane.
        return np.where(np.abs(smooth / nearest - 1) < SAME_SURFACE, smooth, nearest)


def annotate(distance: np.ndarray) -> Annotation:
    distance = resized_range(_densified(distance), CAMERA)
    fitter = PlaneFitter(FITTING_CAMERA, resized_range(distance, FITTING_CAMERA), PLANE_TOLERANCE)
    fitter.grow_from_tiles()
    planes = fitter.planes(distance, UP, None)
    equations = np.array([plane.equation for plane in planes]).reshape(-1, 4)
    return Annotation(
        distance, _normals(distance), planes.instance_map.astype(np.uint8), equations, _camera_height(distance, planes)
    )


def cached_annotation(distance: np.ndarray) -> Annotation:
    """Annotations are kept by the content of the depth and of the code, so none is ever stale."""
    depth_digest = hashlib.sha256(np.ascontiguousarray(distance, np.float32).data).hexdigest()

    def compute() -> dict[str, np.ndarray]:
        fresh = annotate(distance)
        compact = {"normals": fresh.normals.astype(np.float16), "camera_height": np.array(fresh.camera_height or 0)}
        return vars(fresh) | compact

    stored = DiskCache.of_user("labels", CACHE_LIMIT).arrays((depth_digest, source_digest(__name__)), compute)
    normals = stored["normals"].astype(np.float32)
    height = float(stored["camera_height"]) or None
    return Annotation(stored["range"], normals, stored["planes"], stored["equations"], height)


def completed(truth: PanoTruth) -> PanoTruth:
    """With normals and planes, and with a camera height if it was given or a floor is visible."""
    if truth.normals is not None and truth.planes is not None:
        return truth
    labels = cached_annotation(truth.range)
    return PanoTruth(truth.range, labels.normals, labels.planes, truth.camera_height or labels.camera_height)


def _densified(distance: np.ndarray) -> np.ndarray:
    """Fills gaps of up to about two degrees, such as those between a LiDAR's lines. Sky becomes unknown."""
    known = np.isfinite(distance) & (distance > 0)
    inverse = np.divide(1, distance, np.zeros(distance.shape, np.float32), where=known)
    odd_side = len(distance) // GAPS_PER_HEIGHT | 1
    window = odd_side, odd_side
    enclosed = cv2.morphologyEx(known.view(np.uint8), cv2.MORPH_CLOSE, np.ones(window, np.uint8))
    with np.errstate(invalid="ignore", divide="ignore"):
        between = cv2.blur(known.astype(np.float32), window) / cv2.blur(inverse, window)
    return np.where(known, distance, np.where(enclosed, between, np.nan)).astype(np.float32)


def _normals(distance: np.ndarray) -> np.ndarray:
    """From the plane that best fits each pixel's neighbourhood."""
    known = np.isfinite(distance)
    margin = WINDOW // 2

    def local_sum(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values, ((0, 0), (margin, margin), (0, 0)), "wrap")
        return cv2.boxFilter(padded, -1, (WINDOW, WINDOW), normalize=False)[:, margin:-margin]

    points = pixel_rays(CAMERA) * np.where(known, distance, 0).astype(float)[..., None]
    moments = np.stack([local_sum(points * points[..., axis, None]) for axis in range(3)], 2)
    # The ridge keeps a window with too few known points solvable.
    ridge = 1e-12 * np.eye(3) * (1 + moments.trace(axis1=2, axis2=3)[..., None, None])
    towards = -np.linalg.solve(moments + ridge, local_sum(points)[..., None])[..., 0]
    supported = known & (cv2.blur(known.astype(np.float32), (WINDOW, WINDOW)) > LEAST_SUPPORT)
    normals = towards / (np.linalg.norm(towards, axis=2, keepdims=True) + 1e-30)
    return (normals * supported[..., None]).astype(np.float32)


def _camera_height(distance: np.ndarray, planes: Planes) -> float | None:
    """The distance of the largest level plane that the scene stands on. A table has walls and legs below it."""
    rays = pixel_rays(CAMERA)
    share = CAMERA.pixel_shares()
    sizes = np.bincount(planes.instance_map.ravel(), share.ravel(), len(planes) + 1)
    for plane in sorted(planes, key=lambda plane: -sizes[plane.id]):
        if plane.kind == PlaneKind.HORIZONTAL and sizes[plane.id] > SMALLEST_FLOOR:
            heights = (rays @ plane.normal) * distance + plane.distance
            if share[heights < -DEEPEST_STEP].sum() < min(MOST_BELOW, sizes[plane.id] / 4):
                return plane.distance
    return None
