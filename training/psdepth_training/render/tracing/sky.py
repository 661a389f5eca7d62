"""The radiance of the sky: a gradient, clouds and the sun's glare."""

import numpy as np

from depth_core.geometry.cameras import UP

from ..scenes.scene import Scene

HAZE_POWER = 4  # The higher, the closer the horizon's colour keeps to the horizon.
GLARE_SHARPNESS = 60
HORIZON_LIFT = 0.15  # Keeps the clouds at the horizon a finite way off.
CLOUD_SHIFT = 50  # times the sun's direction, so that each scene sees another part of the pattern
CLOUD_BRIGHTNESS, CLOUD_SHADING = 1.1, 0.15  # relative to the horizon; and its fall as a cloud thickens
# Clouds are a sum of warped waves. Each is turned, finer and fainter than the last, by these steps.
OCTAVES = 7
OCTAVE_TURN, OCTAVE_FREQUENCY, OCTAVE_FADING = 2.4, 1.5, 1.3
WARP, WARP_FREQUENCY = 1.5, 1.4
BILLOW_REACH = 2  # A cover of 0 lowers the waves' sum by this much, and a cover of 1 raises it as much.


def sky_radiance(scene: Scene, rays: np.ndarray) -> np.ndarray:
    height = np.abs(rays @ UP)[:, None]
    clear = scene.zenith_colour + (scene.horizon_colour - scene.zenith_colour) * (1 - height) ** HAZE_POWER
    billows = _billows(rays[:, :2] / (height + HORIZON_LIFT) + CLOUD_SHIFT * scene.sun_direction[:2])[:, None]
    opacity = np.clip(billows + 2 * BILLOW_REACH * scene.cloud_cover - BILLOW_REACH, 0, 1)
    cloud = scene.horizon_colour.mean() * (CLOUD_BRIGHTNESS - CLOUD_SHADING * billows)
    glare = np.exp(GLARE_SHARPNESS * (rays @ scene.sun_direction - 1))[:, None] * scene.sun_power
    return clear + opacity * (cloud - clear) + glare


def _billows(overhead: np.ndarray) -> np.ndarray:
    """The clouds' thickness at N×2 places in their layer."""
    thickness = np.zeros(len(overhead))
    for octave in range(1, OCTAVES + 1):
        direction = [np.cos(OCTAVE_TURN * octave), np.sin(OCTAVE_TURN * octave)]
        phase = overhead @ direction * OCTAVE_FREQUENCY**octave
        warp = WARP * np.sin(overhead[:, octave % 2] * WARP_FREQUENCY**octave)
        thickness += np.sin(phase + warp) / OCTAVE_FADING**octave
    return thickness
