"""Range, surface classes and planes from one equirectangular panorama."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from depth_core.cameras import UP
from depth_core.errors import InputError
from depth_core.estimator import Estimator
from depth_core.pictures import as_rgb, is_blank, read_picture
from depth_core.plane_fitting import PlaneFitter, sampled
from depth_core.planes import Planes

from .geometry import CAMERA, HEAD_CAMERA, NormalClass
from .instances import plane_seeds
from .lite import PanoLite
from .program import PanoVariant
from .resnet import PanoResNet50
from .settings import PanoSettings

PLANE_TOLERANCE = 0.06
DARKEST_SCENE = 6  # grey levels


@dataclass(frozen=True)
class PanoResult:
    """Every map is 512×1024. Points have x towards the centre column, y left and z up."""

    range: np.ndarray  # float32, dense, metres from the camera's centre; +Inf for sky
    confidence: np.ndarray  # float32, 0 to 1
    valid: np.ndarray  # bool: the surfaces that range images and clouds keep
    sky: np.ndarray  # bool: confidently +Inf
    normal_class: np.ndarray  # uint8, a NormalClass
    camera_height: float
    centres: np.ndarray = field(repr=False)  # the plane head's own outputs
    offsets: np.ndarray = field(repr=False)

    @cached_property
    def kept_range(self) -> np.ndarray:
        """The range, with NaN wherever it is neither valid nor sky."""
        return np.where(self.valid | self.sky, self.range, np.float32(np.nan))

    @cached_property
    def planes(self) -> Planes:
        """Decoded when first asked for."""
        fitter = PlaneFitter(HEAD_CAMERA, sampled(self.kept_range, HEAD_CAMERA), PLANE_TOLERANCE)
        classes = cv2.resize(
            self.normal_class, (HEAD_CAMERA.width, HEAD_CAMERA.height), interpolation=cv2.INTER_NEAREST_EXACT
        )
        fitter.assume_level(classes == NormalClass.HORIZONTAL, UP)
        fitter.grow_from(plane_seeds(self.centres, self.offsets, classes))
        fitter.grow_from_tiles()
        return fitter.planes(self.kept_range, UP, self.camera_height)


class PanoEstimator(Estimator[PanoSettings]):
    """Takes the fields of `PanoSettings` as keywords. `camera_height` is required."""

    settings_type = PanoSettings
    shipped_weights = Path(__file__).parent / "weights" / "pano-lite.safetensors"
    architectures = {"pano-lite": PanoLite, "pano-resnet50": PanoResNet50}

    def __init__(self, camera_height: float | None = None, **settings: Any) -> None:
        super().__init__(camera_height=camera_height, **settings)
        self._hidden = _read_mask(Path(self.settings.mask).expanduser()) if self.settings.mask else None

    def __call__(self, rgb: np.ndarray) -> PanoResult:
        """`rgb` is an upright, 2:1 equirectangular picture of any size."""
        (rgb,), network = as_rgb(rgb), self.engine.network
        if self.engine.device.type == "cpu":  # One compiled size then serves every camera.
            rgb = cv2.resize(rgb, network.input_size[::-1], interpolation=cv2.INTER_AREA)
        ratio, confidence, normal_class, centres, offsets = self.engine.run(PanoVariant(network.input_size), rgb)
        confidence[_black_poles(rgb)] = 0
        if self._hidden is not None:
            confidence[self._hidden] = 0
        if is_blank(rgb):
            confidence[:] = 0
        confident, sky, height = confidence > self.settings.min_confidence, np.isinf(ratio), self.settings.camera_height
        return PanoResult(
            ratio * np.float32(height if network.normalised else 1),
            confidence,
            confident & ~sky,
            confident & sky,
            normal_class,
            height,
            centres,
            offsets,
        )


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
