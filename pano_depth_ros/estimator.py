"""Range, surface classes and planes from one equirectangular panorama."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from depth_core.cameras import UP
from depth_core.errors import InputError
from depth_core.estimator import Estimator
from depth_core.pictures import as_rgb, is_blank, read_picture, shrunk
from depth_core.plane_fitting import PlaneFitter, sampled
from depth_core.planes import Planes

from .geometry import CAMERA, HEAD_CAMERA, NormalClass
from .instances import plane_seeds
from .levelling import Levelling, tilt_of
from .lite import PanoLite
from .program import PanoVariant
from .resnet import PanoResNet50
from .settings import PanoSettings

PLANE_TOLERANCE = 0.06
DARKEST_SCENE = 6  # grey levels
HARMLESS_TILT = 0.5  # degrees
NOTHING_HIDDEN = np.zeros((CAMERA.height, CAMERA.width), bool)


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


class PanoEstimator(Estimator[PanoSettings]):
    """Takes the fields of `PanoSettings` as keywords. `camera_height` is required."""

    settings_type = PanoSettings
    shipped_weights = Path(__file__).parent / "weights" / "pano-lite.safetensors"
    architectures = {"pano-lite": PanoLite, "pano-resnet50": PanoResNet50}

    def __init__(self, camera_height: float | None = None, **settings: Any) -> None:
        super().__init__(camera_height=camera_height, **settings)
        self._hidden = _read_mask(Path(self.settings.mask).expanduser()) if self.settings.mask else NOTHING_HIDDEN

    def __call__(self, rgb: np.ndarray, up: ArrayLike = UP) -> PanoResult:
        """`rgb` is a 2:1 equirectangular picture of any size. If it is tilted, `up` is the zenith in its axes."""
        (rgb,), size, up = as_rgb(rgb), self.engine.network.input_size, np.asarray(up, float)
        if up.shape != (3,) or not np.isfinite(up).all() or not up.any():
            raise InputError(f"up must be a direction of three numbers, not {up.tolist()}")
        hidden = self._hidden | _black_poles(rgb)[:, None]
        if tilt_of(up) < HARMLESS_TILT:
            return self._upright(shrunk(rgb, size), hidden)
        levelling = Levelling(up, size)
        covered = levelling.upright(hidden.view(np.uint8))
        covered = cv2.resize(covered, hidden.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        level = self._upright(levelling.upright(rgb), covered)
        distance, confidence, normal_class = map(levelling.tilted, (level.range, level.confidence, level.normal_class))
        confidence[hidden] = 0
        return self._result(
            distance,
            confidence,
            normal_class,
            level.seen,
            lambda result: levelling.tilted_planes(level.planes, result.valid),
        )

    def _upright(self, rgb: np.ndarray, hidden: np.ndarray) -> PanoResult:
        network = self.engine.network
        ratio, confidence, normal_class, centres, offsets = self.run(PanoVariant(network.input_size), rgb)
        confidence[hidden | is_blank(rgb)] = 0
        distance = ratio * np.float32(self.settings.camera_height if network.normalised else 1)
        return self._result(distance, confidence, normal_class, rgb, partial(_fitted_planes, centres, offsets))

    def _result(
        self,
        distance: np.ndarray,
        confidence: np.ndarray,
        normal_class: np.ndarray,
        seen: np.ndarray,
        find_planes: Callable[[PanoResult], Planes],
    ) -> PanoResult:
        confident, sky, height = (
            confidence > self.settings.min_confidence,
            np.isinf(distance),
            self.settings.camera_height,
        )
        return PanoResult(
            distance, confidence, confident & ~sky, confident & sky, normal_class, height, seen, find_planes
        )


def _fitted_planes(centres: np.ndarray, offsets: np.ndarray, result: PanoResult) -> Planes:
    fitter = PlaneFitter(HEAD_CAMERA, sampled(result.kept_range, HEAD_CAMERA), PLANE_TOLERANCE)
    classes = cv2.resize(result.normal_class, centres.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    fitter.assume_level(classes == NormalClass.HORIZONTAL, UP)
    fitter.grow_from(plane_seeds(centres, offsets, classes))
    fitter.grow_from_tiles()
    return fitter.planes(result.kept_range, UP, result.camera_height)


def _black_poles(rgb: np.ndarray) -> np.ndarray:
    """The output rows, from either pole, that the camera left black all round."""
    rows = (np.arange(CAMERA.height) + 0.5) * len(rgb) // CAMERA.height
    black = rgb[:, :: max(rgb.shape[1] // 64, 1)].max((1, 2))[rows.astype(int)] < DARKEST_SCENE
    return np.logical_and.accumulate(black) | np.logical_and.accumulate(black[::-1])[::-1]


def _read_mask(path: Path) -> np.ndarray:
    picture = as_rgb(read_picture(path))[0].max(2)
    hidden = cv2.resize(picture, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA) <= picture.max() / 2
    if hidden.all():
        raise InputError(f"the mask {path} is all black, and would hide everything: paint the scene white")
    return hidden
