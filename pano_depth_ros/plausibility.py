"""Whether a picture shows a scene all round at all. A network would make a room out of anything."""

import cv2
import numpy as np

from depth_core.pictures.arrays import BLANK_CONTRAST

from .masks import DARKEST_SCENE

LEAST_WIDTH = 128
COARSE_SIZE = (64, 32)  # at which noise has averaged out, and a scene has not
CONTRAST_QUANTILES = (0.02, 0.98)  # A few lit pixels give no contrast.
LEAST_COARSE_SHARE = 0.4  # of the picture's standard deviation. Scenes keep over 0.8 of it, and noise 0.13.
DIM_WHITE, USUAL_WHITE = 64, 200  # grey levels of a picture's brightest parts

# A flat photo's sides do not meet, and its top and bottom rows are not one point each.
FLAT_PHOTO = "the picture does not close round the camera: give a full equirectangular panorama, not a flat photo"
SEAM_WINDOW = 9  # rows
ROUGHNESS_STEP = 16  # columns
LEAST_STEP = 0.5  # grey levels, so that nothing is divided by zero
BROKEN_SEAM = 3  # times the step between other columns
ROUGH_POLE = 0.9  # The plainer the break, the less rough a pole need be: this, over the break's square root.


def too_small(rgb: np.ndarray) -> str:
    width = rgb.shape[1]
    return f"the picture is only {width} pixels wide: give at least {LEAST_WIDTH}" if width < LEAST_WIDTH else ""


def implausibility(rgb: np.ndarray, may_be_flat: bool) -> str:
    """Why no range can be had from a picture of the network's size, or nothing."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    coarse = cv2.resize(cv2.medianBlur(grey, 3), COARSE_SIZE, interpolation=cv2.INTER_AREA)
    if np.ptp(np.quantile(coarse, CONTRAST_QUANTILES)) < BLANK_CONTRAST:
        return "the picture is dark or blank: check the lens caps, the exposure and the light"
    if coarse.std() < LEAST_COARSE_SHARE * grey.std():
        return "the picture is noise: check the camera's gain, and the image's encoding"
    if may_be_flat and _is_flat(grey.astype(np.float32)):
        return FLAT_PHOTO
    return ""


def brightened(rgb: np.ndarray) -> np.ndarray:
    """A dim picture, as a camera's own gain would have given it."""
    white = np.quantile(cv2.resize(rgb, COARSE_SIZE, interpolation=cv2.INTER_AREA), CONTRAST_QUANTILES[1])
    return cv2.convertScaleAbs(rgb, alpha=USUAL_WHITE / max(white, 1)) if white < DIM_WHITE else rgb


def _is_flat(grey: np.ndarray) -> bool:
    lit = grey[grey.max(1) >= DARKEST_SCENE]
    steps = np.diff(cv2.blur(lit[:, [-2, -1, 0, 1]], (1, SEAM_WINDOW)), axis=1)
    before, across, after = np.abs(steps - np.median(steps, 0)).mean(0)  # Two lenses may differ in exposure.
    seam_break = across / ((before + after) / 2 + LEAST_STEP)
    roughness = np.abs(grey - np.roll(grey, ROUGHNESS_STEP, 1)).mean(1)
    pole_roughness = roughness[[0, -1]].max() / (roughness[len(grey) // 4 : -len(grey) // 4].mean() + LEAST_STEP)
    return bool(seam_break > BROKEN_SEAM and pole_roughness > ROUGH_POLE / np.sqrt(seam_break))
