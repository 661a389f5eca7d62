"""A line on the ground, along which a wall or a row of buildings stands."""

from dataclasses import dataclass, replace

import numpy as np

from depth_core.geometry.cameras import UP

from .scene import Scene

Span = tuple[float, float]


@dataclass(frozen=True)
class Frontage:
    """Places on it are given as metres along it, out from it into the open, and up."""

    scene: Scene
    origin: np.ndarray
    along: np.ndarray
    out: np.ndarray
    length: float

    @classmethod
    def round_block(cls, scene: Scene, low: np.ndarray, high: np.ndarray, inward: bool = False) -> list["Frontage"]:
        """The four sides of a rectangle, which face away from it unless `inward`."""
        x, y, _ = np.eye(3)
        length, width = high - low
        first, last = np.append(low, 0), np.append(high, 0)
        sides = [(first, x, -y, length), (last, -x, y, length), (first, y, -x, width), (last, -y, x, width)]
        return [cls(scene, origin, along, -out if inward else out, size) for origin, along, out, size in sides]

    def point(self, along: float, out: float, up: float = 0) -> np.ndarray:
        return self.origin + along * self.along + out * self.out + up * UP

    def part(self, start: float, length: float, out: float = 0) -> "Frontage":
        return replace(self, origin=self.point(start, out), length=length)

    def slab(self, along: Span, out: Span, up: Span, material: int) -> None:
        edges = np.diff([along, out, up]) * [self.along, self.out, UP]
        self.scene.block(self.point(along[0], out[0], up[0]), edges, material)

    def band(self, out: Span, up: Span, material: int) -> None:
        self.slab((0, self.length), out, up, material)

    def every(self, spacing: float) -> list[float]:
        return np.arange(spacing / 2, self.length, spacing).tolist()

    def railing(self, out: float, level: float, material: int) -> None:
        rng = self.scene.rng
        for height in np.linspace(1.05, 0.2, rng.integers(1, 4)):
            self.band((out, out + 0.05), (level + height - 0.05, level + height), material)
        for along in self.every(rng.choice([0.3, 1.5, 2])):
            self.slab((along, along + 0.04), (out, out + 0.04), (level, level + 1), material)
