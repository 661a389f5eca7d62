"""What real cameras do to a picture, for augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

LUMA = np.array([0.3, 0.59, 0.11])  # each channel's share of grey
LEAST_BLUR = 0.3  # pixels. A smaller one changes next to nothing.
SHADING_GRID = (3, 5)  # rows and columns of random light, smoothed over the picture
# The ranges of the HSM paper.
HSM_BRIGHTNESS = (0.5, 2)
HSM_GAMMA = (0.8, 1.2)
HSM_CONTRAST = (0.8, 1.2)


@dataclass(frozen=True)
class Response:
    """A camera's colour response."""

    gain: np.ndarray  # for each channel
    gamma: float
    black: float

    @classmethod
    def neutral(cls) -> "Response":
        return cls(gain=np.ones(3), gamma=1, black=0)

    @classmethod
    def random(cls, rng: Generator) -> "Response":
        """Any camera's, a little dark on average. Exposure, white balance and gamma are drawn as logarithms."""
        exposure = rng.normal(-0.08, 0.22)
        white_balance = rng.normal(0, 0.06, 3)
        gamma = rng.normal(0.08, 0.22)
        return cls(np.exp(exposure + white_balance), np.exp(gamma), black=rng.normal(0, 0.03))

    def perturbed(self, rng: Generator, amount: float) -> "Response":
        """Another camera's. At an `amount` of 1, their exposures differ by about a quarter."""
        exposure = rng.normal(0, 0.25)
        white_balance = rng.normal(0, 0.04, 3)
        gain = self.gain * np.exp(amount * (exposure + white_balance))
        gamma = self.gamma * np.exp(amount * rng.normal(0, 0.12))
        black = self.black + amount * rng.normal(0, 0.02)
        return Response(gain, gamma, black)

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        table = self.black + self.gain * np.linspace(0, 1, 256)[:, None] ** self.gamma
        return cv2.LUT(rgb, (255 * table.clip(0, 1)).round().astype(np.uint8)[None])


def saturated(rgb: np.ndarray, amount: float) -> np.ndarray:
    """0 is grey, and 1 is unchanged."""
    return cv2.transform(rgb, amount * np.eye(3) + (1 - amount) * LUMA)


def softened(rgb: np.ndarray, sigma: float) -> np.ndarray:
    """Blur, or sharpen when `sigma` is negative."""
    if abs(sigma) < LEAST_BLUR:
        return rgb
    blurred = cv2.GaussianBlur(rgb, (0, 0), abs(sigma))
    return blurred if sigma > 0 else cv2.addWeighted(rgb, 2, blurred, -1, 0)


def noisy(rng: Generator, rgb: np.ndarray, sigma: float, shading: float = 0, coloured: bool = True) -> np.ndarray:
    """Add sensor noise, after uneven lighting of about `shading`."""
    height, width = rgb.shape[:2]
    coarse_light = 1 + shading * rng.standard_normal(SHADING_GRID, np.float32)
    light = cv2.resize(coarse_light, (width, height), interpolation=cv2.INTER_CUBIC)
    noise = rng.standard_normal((height, width, 3 if coloured else 1), np.float32)
    return (rgb * light[..., None] + (np.float32(sigma) * noise + 0.5)).clip(0, 255).astype(np.uint8)


def shadowed(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Lay patches of light and shade, with soft or hard edges, over a picture."""
    patches = rng.standard_normal(rng.integers(3, 12, 2), np.float32)
    field = cv2.resize(patches, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    contrast = rng.uniform(0.1, 0.45)
    hardness = 2 ** rng.uniform(-0.5, 4)
    light = np.exp(contrast * np.tanh(field * hardness) - 0.15)  # more shade than light, so that less is clipped
    return (rgb * light[..., None]).clip(0, 255).astype(np.uint8)


def compressed(rgb: np.ndarray, quality: int) -> np.ndarray:
    _, jpeg = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def jittered(rng: Generator, rgb: np.ndarray, brightness: tuple[float, float] = HSM_BRIGHTNESS) -> np.ndarray:
    """Random brightness, gamma and contrast."""
    rgb = Response(np.full(3, rng.uniform(*brightness)), 1, 0)(rgb)
    rgb = Response(np.ones(3), rng.uniform(*HSM_GAMMA), 0)(rgb)
    contrast = rng.uniform(*HSM_CONTRAST)
    return Response(np.full(3, contrast), 1, (1 - contrast) * float(rgb.mean()) / 255)(rgb)
