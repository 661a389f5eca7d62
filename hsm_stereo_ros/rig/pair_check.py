"""Looks for positive evidence that a pair cannot be matched as it is. Blank walls and darkness give none."""

import numpy as np

from .features import FEWEST_MATCHES, WORKING_WIDTH, feature_matches

LARGEST_DRIFT = 0.005  # of the width; views that are farther apart vertically are not rectified
MAJORITY = 0.7  # of the matches, that must show a fault
TURNED_SHARE, FEWEST_TURNED = 0.12, 20  # of the matches, beyond infinity. Near things never get there.
SAME_SHARE = 0.9  # of the matches, that do not shift at all
WIDEST_TURN = 0.01  # of the width. Matches that lie farther beyond infinity are of exchanged views.
SAME_PICTURE = "both topics carry the same camera's picture (nothing shifts between them): check the remapping"
EXCHANGED = "the left and right images are exchanged (features shift the wrong way): swap them"


def pair_fault(left: np.ndarray, right: np.ndarray, infinity_shift: float) -> str:
    """What is wrong and how to mend it, or nothing. `infinity_shift` is the least xL − xR that a real point has."""
    offsets = np.subtract(*feature_matches(left, right))
    if len(offsets) < FEWEST_MATCHES:
        return ""
    width = left.shape[1]
    across, down = offsets.T
    is_on_row = np.abs(down) <= LARGEST_DRIFT * width
    if np.mean(~is_on_row) > MAJORITY:
        return (
            f"the images are not rectified (features are {np.median(np.abs(down)):.0f} px apart vertically): "
            "give a stereo calibration of the raw cameras, with their distortion, and leave rectify at auto"
        )
    working_pixel = max(width / WORKING_WIDTH, 1)
    if np.mean(np.abs(offsets).max(1) < working_pixel / 2) > SAME_SHARE:
        return SAME_PICTURE
    beyond = infinity_shift - across[(across < infinity_shift - 1.5 * working_pixel) & is_on_row]
    if len(beyond) < max(TURNED_SHARE * len(across), FEWEST_TURNED):
        return ""
    if np.median(beyond) < WIDEST_TURN * width:
        return (
            f"the cameras have turned apart (far things lie {np.median(beyond):.0f} px beyond infinity, "
            "so every distance would be too far): recalibrate"
        )
    if len(beyond) > MAJORITY * len(across):
        return EXCHANGED
    return ""
