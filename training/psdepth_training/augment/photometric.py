"""What real cameras do to a picture, for augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator


@dataclass(frozen=True)
class Response:
    """A camera's colour response."""

    gain: np.ndarray  # for each channel
    gamma: float
    black: float

    @classmethod
    def random(cls, rng: Generator) -> "Response":
        return cls(
            np.exp(rng.normal(-0.08, 0.22) + rng.normal(0, 0.06, 3)),
            np.exp(rng.normal(0.08, 0.22)),
            rng.normal(0, 0.03),
        )

    def perturbed(self, rng: Generator, amount: float) -> "Response":
        gain = self.gain * np.exp(amount * (rng.normal(0, 0.25) + rng.normal(0, 0.04, 3)))
        return Response(
            gain, self.gamma * np.exp(amount * rng.normal(0, 0.12)), self.black + amount * rng.normal(0, 0.02)
        )

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        table = self.black + self.gain * np.linspace(0, 1, 256)[:, None] ** self.gamma
        return cv2.LUT(rgb, (255 * table.clip(0, 1)).round().astype(np.uint8)[None])


def saturated(rgb: np.ndarray, amount: float) -> np.ndarray:
    """0 is grey, and 1 is unchanged."""
    return cv2.transform(rgb, amount * np.eye(3) + (1 - amount) * np.array([0.3, 0.59, 0.11]))


def softened(rgb: np.ndarray, sigma: float) -> np.ndarray:
    """Blur, or sharpen when `sigma` is negative."""
    if abs(sigma) < 0.3:
        return rgb
    blurred = cv2.GaussianBlur(rgb, (0, 0), abs(sigma))
    return blurred if sigma > 0 else cv2.addWeighted(rgb, 2, blurred, -1, 0)


def noisy(rng: Generator, rgb: np.ndarray, sigma: float, shading: float = 0, coloured: bool = True) -> np.ndarray:
    """Add sensor noise, after uneven lighting of about `shading`."""
    height, width = rgb.shape[:2]
    light = cv2.resize(
        1 + shading * rng.standard_normal((3, 5), np.float32), (width, height), interpolation=cv2.INTER_CUBIC
    )
    noise = rng.standard_normal((height, width, 3 if coloured else 1), np.float32)
    return (rgb * light[..., None] + (np.float32(sigma) * noise + 0.5)).clip(0, 255).astype(np.uint8)


def shadowed(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Lay patches of light and shade, with soft or hard edges, over a picture."""
    field = cv2.resize(
        rng.standard_normal(rng.integers(3, 12, 2), np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    light = np.exp(rng.uniform(0.1, 0.45) * np.tanh(field * 2 ** rng.uniform(-0.5, 4)) - 0.15)
    return (rgb * light[..., None]).clip(0, 255).astype(np.uint8)


def compressed(rgb: np.ndarray, quality: int) -> np.ndarray:
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR))


def jittered(rng: Generator, rgb: np.ndarray, brightness: tuple[float, float] = (0.5, 2)) -> np.ndarray:
    """Random brightness, gamma and contrast, in the ranges of the HSM paper."""
    rgb = Response(np.full(3, rng.uniform(*brightness)), 1, 0)(rgb)
    rgb = Response(np.ones(3), rng.uniform(0.8, 1.2), 0)(rgb)
    contrast = rng.uniform(0.8, 1.2)
    return Response(np.full(3, contrast), 1, (1 - contrast) * float(rgb.mean()) / 255)(rgb)
