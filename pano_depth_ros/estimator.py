"""Range, surface classes and planes from one equirectangular panorama."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP
from depth_core.geometry.plane_fitting import PlaneFitter, sampled
from depth_core.geometry.planes import Planes
from depth_core.geometry.rotations import tilt_of
from depth_core.inference.estimator import Estimator
from depth_core.pictures.arrays import as_rgb, shrunk
from depth_core.pictures.masks import Mask

from .levelling.turning import Levelling
from .levelling.zenith import seen_zenith, surest_look
from .masks import black_poles
from .networks.conventions import CAMERA, HEAD_CAMERA, NormalClass
from .networks.heads import PanoNetwork
from .networks.output_format import Outputs
from .networks.plane_instances import plane_seeds
from .networks.program import PanoVariant
from .networks.registry import NETWORKS
from .plausibility import brightened, implausibility, too_small
from .settings import PanoSettings

PLANE_TOLERANCE = 0.06  # of the range
HARMLESS_TILT = 0.5  # degrees


@dataclass(frozen=True)
class PanoResult:
    """Every map is 512×1024. Points have x towards the centre column, y left and z up."""

    range: np.ndarray  # float32, dense, metres from the camera's centre; +Inf for sky
    nearest: np.ndarray  # as the range: how near the surface could plausibly be
    confidence: np.ndarray  # float32, 0 to 1
    normal_class: np.ndarray  # uint8, a NormalClass
    measured: np.ndarray  # bool: where the range comes from parallax or the stereo pair, and not from one picture
    up: np.ndarray  # the unit vector that the picture was levelled by
    fault: str  # why nothing is valid, if the picture is no panorama of a scene
    camera_height: float
    min_confidence: float
    seen: np.ndarray = field(repr=False)  # the upright picture that the network was given
    seen_zenith: np.ndarray = field(repr=False)  # in that picture, by the network; zero if it gives none
    hidden: np.ndarray = field(repr=False)  # bool: by the mask or a black pole
    find_planes: Callable[["PanoResult"], Planes] = field(repr=False)
    upright: "PanoResult | None" = field(default=None, repr=False)  # before a tilted one's maps were turned back
    levelling: Levelling | None = field(default=None, repr=False)  # that turns them

    @cached_property
    def valid(self) -> np.ndarray:
        """Bool: the surfaces that range images and clouds keep."""
        return (self.confidence > self.min_confidence) & np.isfinite(self.range)

    @cached_property
    def sky(self) -> np.ndarray:
        """Bool: confidently +Inf."""
        return (self.confidence > self.min_confidence) & np.isinf(self.range)

    @cached_property
    def kept_range(self) -> np.ndarray:
        """The range, with NaN wherever it is neither valid nor sky."""
        return np.where(self.valid | self.sky, self.range, np.float32(np.nan))

    @cached_property
    def planes(self) -> Planes:
        """Decoded when first asked for."""
        return self.find_planes(self)

    def hiding(self, hidden: np.ndarray) -> "PanoResult":
        return replace(self, confidence=self.confidence * ~hidden, hidden=self.hidden | hidden)

    def from_upright(self, level: "PanoResult") -> "PanoResult":
        """With the maps of another result for its upright picture."""
        if self.levelling is None:
            return level
        return self if level is self.upright else _turned_back(level, self.levelling, self.up, self.hidden)


class PanoEstimator(Estimator[PanoSettings, PanoNetwork]):
    """Takes the fields of `PanoSettings` as keywords. `camera_height` is required."""

    settings_type = PanoSettings
    networks = NETWORKS
    variant_type = PanoVariant
    shipped_weights = Path(__file__).parent / "weights" / "pano-lite.safetensors"

    def __init__(self, camera_height: float | None = None, **settings: object) -> None:
        super().__init__(camera_height=camera_height, **settings)
        self._masked = Mask(self.settings.mask).hidden(CAMERA.height, CAMERA.width)

    def __call__(self, rgb: np.ndarray, up: ArrayLike | None = None) -> PanoResult:
        """`rgb` is a 2:1 equirectangular picture of any size. `up`, the zenith in its axes, is otherwise seen in it."""
        return self.estimate(rgb, up, self.settings)

    def estimate(
        self, rgb: np.ndarray, up: ArrayLike | None, settings: PanoSettings, unseen: np.ndarray | None = None
    ) -> PanoResult:
        """With other values for the settings that may change from frame to frame. `unseen` adds to the mask."""
        (rgb,) = as_rgb(rgb)
        hidden = self._masked | black_poles(rgb)
        if unseen is not None:
            hidden |= cv2.resize(unseen.astype(np.uint8) * 255, hidden.shape[::-1], interpolation=cv2.INTER_AREA) > 0
        small = shrunk(rgb, self.network.input_size)
        fault = too_small(rgb) or implausibility(small, may_be_flat=settings.check_pictures)
        as_taken = cache(partial(self._outputs, small))
        if up is None:
            up = UP if fault else seen_zenith(small, as_taken(), self._one_pass)
        up = _direction(up)
        if tilt_of(up) < HARMLESS_TILT:
            return self._upright(small, as_taken(), hidden, fault, settings)
        return self._tilted(rgb, up, hidden, fault, settings)

    def _outputs(self, rgb: np.ndarray) -> Outputs:
        outputs = self._one_pass(rgb)
        return outputs._replace(zenith=surest_look(rgb, outputs.zenith, self._one_pass))

    def _one_pass(self, rgb: np.ndarray) -> Outputs:
        return Outputs(*self.run(PanoVariant(self.network.input_size), brightened(rgb)))

    def _upright(
        self, rgb: np.ndarray, outputs: Outputs, hidden: np.ndarray, fault: str, settings: PanoSettings
    ) -> PanoResult:
        outputs.confidence[hidden | bool(fault)] = 0
        unit = np.float32(settings.camera_height if self.network.normalised else 1)
        return PanoResult(
            range=outputs.range * unit,
            nearest=outputs.nearest * unit,
            confidence=outputs.confidence,
            normal_class=outputs.normal_class,
            measured=np.zeros_like(hidden),
            up=UP,
            fault=fault,
            camera_height=settings.camera_height,
            min_confidence=settings.min_confidence,
            seen=rgb,
            seen_zenith=outputs.zenith,
            hidden=hidden,
            find_planes=partial(_fitted_planes, outputs.centres, outputs.offsets),
        )

    def _tilted(
        self, rgb: np.ndarray, up: np.ndarray, hidden: np.ndarray, fault: str, settings: PanoSettings
    ) -> PanoResult:
        """The network sees the picture upright, and its maps are turned back."""
        levelling = Levelling(up, self.network.input_size)
        covered = levelling.upright(hidden.view(np.uint8))
        covered = cv2.resize(covered, hidden.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        upright = levelling.upright(rgb)
        level = self._upright(upright, self._outputs(upright), covered, fault, settings)
        return _turned_back(level, levelling, up, hidden)


def _turned_back(level: PanoResult, levelling: Levelling, up: np.ndarray, hidden: np.ndarray) -> PanoResult:
    return replace(
        level,
        range=levelling.tilted(level.range),
        nearest=levelling.tilted(level.nearest),
        confidence=levelling.tilted(level.confidence) * ~hidden,
        normal_class=levelling.tilted(level.normal_class),
        measured=levelling.tilted(level.measured.view(np.uint8)).view(bool) & ~hidden,
        up=up,
        hidden=hidden,
        upright=level,
        levelling=levelling,
        find_planes=lambda result: levelling.tilted_planes(level.planes, result.valid),
    )


def _direction(up: ArrayLike) -> np.ndarray:
    up = np.asarray(up, float)
    if up.shape != (3,) or not np.isfinite(up).all() or not up.any():
        raise InputError(f"up must be a direction of three numbers, not {up.tolist()}")
    return up / np.linalg.norm(up)


def _fitted_planes(centres: np.ndarray, offsets: np.ndarray, result: PanoResult) -> Planes:
    fitter = PlaneFitter(HEAD_CAMERA, sampled(result.kept_range, HEAD_CAMERA), PLANE_TOLERANCE)
    classes = cv2.resize(result.normal_class, centres.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    fitter.assume_level(classes == NormalClass.HORIZONTAL, UP)
    fitter.grow_from(plane_seeds(centres, offsets, classes))
    fitter.grow_from_tiles()
    return fitter.planes(result.kept_range, UP, result.camera_height)
