"""Range, surface classes and planes from one equirectangular panorama."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP
from depth_core.geometry.plane_fitting import PlaneFitter, sampled
from depth_core.geometry.planes import Planes
from depth_core.inference.estimator import Estimator
from depth_core.pictures.arrays import as_rgb, is_blank, shrunk

from .levelling.turning import Levelling, tilt_of
from .masks import NOTHING_HIDDEN, black_poles, read_mask
from .networks.conventions import HEAD_CAMERA, NormalClass
from .networks.heads import PanoNetwork
from .networks.plane_instances import plane_seeds
from .networks.program import PanoVariant
from .networks.registry import NETWORKS
from .settings import PanoSettings

PLANE_TOLERANCE = 0.06  # of the range
HARMLESS_TILT = 0.5  # degrees


@dataclass(frozen=True)
class PanoResult:
    """Every map is 512×1024. Points have x towards the centre column, y left and z up."""

    range: np.ndarray  # float32, dense, metres from the camera's centre; +Inf for sky
    confidence: np.ndarray  # float32, 0 to 1
    valid: np.ndarray  # bool: the surfaces that range images and clouds keep
    sky: np.ndarray  # bool: confidently +Inf
    normal_class: np.ndarray  # uint8, a NormalClass
    camera_height: float
    seen: np.ndarray = field(repr=False)  # the upright picture that the network was given
    find_planes: Callable[["PanoResult"], Planes] = field(repr=False)

    @cached_property
    def kept_range(self) -> np.ndarray:
        """The range, with NaN wherever it is neither valid nor sky."""
        return np.where(self.valid | self.sky, self.range, np.float32(np.nan))

    @cached_property
    def planes(self) -> Planes:
        """Decoded when first asked for."""
        return self.find_planes(self)


class PanoEstimator(Estimator[PanoSettings, PanoNetwork]):
    """Takes the fields of `PanoSettings` as keywords. `camera_height` is required."""

    settings_type = PanoSettings
    networks = NETWORKS
    variant_type = PanoVariant
    shipped_weights = Path(__file__).parent / "weights" / "pano-lite.safetensors"

    def __init__(self, camera_height: float | None = None, **settings: object) -> None:
        super().__init__(camera_height=camera_height, **settings)
        self._masked = read_mask(Path(self.settings.mask).expanduser()) if self.settings.mask else NOTHING_HIDDEN

    def __call__(self, rgb: np.ndarray, up: ArrayLike = UP) -> PanoResult:
        """`rgb` is a 2:1 equirectangular picture of any size. If it is tilted, `up` is the zenith in its axes."""
        return self.estimate(rgb, up, self.settings)

    def estimate(self, rgb: np.ndarray, up: ArrayLike, settings: PanoSettings) -> PanoResult:
        """With other values for the settings that may change from frame to frame."""
        (rgb,) = as_rgb(rgb)
        up = np.asarray(up, float)
        if up.shape != (3,) or not np.isfinite(up).all() or not up.any():
            raise InputError(f"up must be a direction of three numbers, not {up.tolist()}")
        hidden = self._masked | black_poles(rgb)[:, None]
        if tilt_of(up) < HARMLESS_TILT:
            return self._upright(shrunk(rgb, self.network.input_size), hidden, settings)
        return self._tilted(rgb, hidden, Levelling(up, self.network.input_size), settings)

    def _upright(self, rgb: np.ndarray, hidden: np.ndarray, settings: PanoSettings) -> PanoResult:
        output, confidence, normal_class, centres, offsets = self.run(PanoVariant(self.network.input_size), rgb)
        confidence[hidden | is_blank(rgb)] = 0
        distance = output * np.float32(settings.camera_height if self.network.normalised else 1)
        return _result(distance, confidence, normal_class, rgb, partial(_fitted_planes, centres, offsets), settings)

    def _tilted(self, rgb: np.ndarray, hidden: np.ndarray, levelling: Levelling, settings: PanoSettings) -> PanoResult:
        """The network sees the picture upright, and its maps are turned back."""
        covered = levelling.upright(hidden.view(np.uint8))
        covered = cv2.resize(covered, hidden.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        level = self._upright(levelling.upright(rgb), covered, settings)
        distance, confidence, normal_class = map(levelling.tilted, (level.range, level.confidence, level.normal_class))
        confidence[hidden] = 0

        def find_planes(result: PanoResult) -> Planes:
            return levelling.tilted_planes(level.planes, result.valid)

        return _result(distance, confidence, normal_class, level.seen, find_planes, settings)


def _result(
    distance: np.ndarray,
    confidence: np.ndarray,
    normal_class: np.ndarray,
    seen: np.ndarray,
    find_planes: Callable[[PanoResult], Planes],
    settings: PanoSettings,
) -> PanoResult:
    confident = confidence > settings.min_confidence
    is_sky = np.isinf(distance)
    return PanoResult(
        range=distance,
        confidence=confidence,
        valid=confident & ~is_sky,
        sky=confident & is_sky,
        normal_class=normal_class,
        camera_height=settings.camera_height,
        seen=seen,
        find_planes=find_planes,
    )


def _fitted_planes(centres: np.ndarray, offsets: np.ndarray, result: PanoResult) -> Planes:
    fitter = PlaneFitter(HEAD_CAMERA, sampled(result.kept_range, HEAD_CAMERA), PLANE_TOLERANCE)
    classes = cv2.resize(result.normal_class, centres.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    fitter.assume_level(classes == NormalClass.HORIZONTAL, UP)
    fitter.grow_from(plane_seeds(centres, offsets, classes))
    fitter.grow_from_tiles()
    return fitter.planes(result.kept_range, UP, result.camera_height)
