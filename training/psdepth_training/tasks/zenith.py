"""Tilted panoramas, from which pano-lite learns which way is up."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional as F

from depth_core.geometry.cameras import UP
from pano_depth_ros.levelling.turning import turned
from pano_depth_ros.networks.conventions import CLASS_TOLERANCE

from ..augment.choices import happens
from ..augment.pano import photographed
from ..datasets.samples import PanoSample

ANY_TILT_CHANCE = 0.45
USUAL_TILT = np.radians(9)  # the standard deviation of the others' pitch and roll
FLAWS_TURN_CHANCE = 0.5  # that hidden poles turn with the scene, as after a camera's own levelling
VOTE_WEIGHT = 0.5  # of each patch's error, beside that of their mean


def tilted(rng: Generator, sample: PanoSample, recolour: bool) -> tuple[np.ndarray, np.ndarray]:
    """A picture, and the zenith in its axes."""
    if happens(rng, ANY_TILT_CHANCE):
        turn = Rotation.from_quat(rng.normal(size=4))
    else:
        turn = Rotation.from_euler("ZYX", [rng.uniform(0, 2 * np.pi), *rng.normal(0, USUAL_TILT, 2)])
    flaws_turn = happens(rng, FLAWS_TURN_CHANCE)
    rgb = turned(photographed(rng, sample.rgb) if recolour and flaws_turn else sample.rgb, turn.as_matrix())
    return photographed(rng, rgb) if recolour and not flaws_turn else rgb, turn.apply(_own_zenith(sample))


def _own_zenith(sample: PanoSample) -> np.ndarray:
    """A camera that counts as level is a little askew, and its floor shows by how much."""
    normals = sample.truth.normals
    assert normals is not None
    total = UP + normals[normals[..., 2] > np.cos(CLASS_TOLERANCE)].sum(0, dtype=float)
    return total / np.linalg.norm(total)


def zenith_loss(zenith: tuple[Tensor, Tensor], truth: Tensor) -> Tensor:
    mean, votes = zenith
    error = (F.normalize(mean) - truth).norm(dim=1).mean()
    return error + VOTE_WEIGHT * (votes - truth[:, None]).square().sum(2).mean()
