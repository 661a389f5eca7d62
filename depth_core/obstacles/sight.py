"""What a camera knows along each ray of a fan, which is all that a scan is made from."""

from dataclasses import dataclass

import numpy as np

from .fan import Fan


@dataclass(frozen=True)
class Mounting:
    height: float  # metres above the floor; 0 if unknown
    to_level: np.ndarray  # turns the camera model's axes to x ahead and z up


@dataclass(frozen=True)
class Matching:
    """What a stereo pair adds. Its rays have no distance unless they have a match."""

    screened: np.ndarray  # bool: it meets something of unknown distance, which may hide anything
    credible: np.ndarray  # bool: the guess there rests on some evidence
    plain: np.ndarray  # bool: it shows nothing to match
    least_ranges: np.ndarray  # for each column: what is nearer there, only one of the two cameras sees


@dataclass(frozen=True)
class Sight:
    """Distances are along the floor. +Inf is beyond any range, -Inf too near, and NaN unknown."""

    fan: Fan
    height: float  # above the floor, by the mounting
    ends: np.ndarray  # where the ray is known to meet a surface
    nearest: np.ndarray  # how near that could plausibly be; where it is not known, a guess
    blind: np.ndarray  # bool: it shows nothing of the scene, since it is out of view or meets the robot itself
    matching: Matching | None = None
