"""One face of a wall, with its doorways, windows, trim and hangings."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP
from psdepth_training.render.assets.textures import colour, neutral

from ..scene import Lamp, Scene

HALF_THICKNESS = 0.06


@dataclass(frozen=True)
class Opening:
    start: float
    end: float
    bottom: float
    top: float


@dataclass
class Wall:
    """Positions on it are (along, out into the room, up) from `origin`."""

    scene: Scene
    origin: np.ndarray
    along: np.ndarray
    inward: np.ndarray
    length: float
    height: float
    material: int
    trim: int
    exterior: bool
    openings: list[Opening] = field(default_factory=list)
    taken: list[Opening] = field(default_factory=list)

    def point(self, along: float, out: float, up: float) -> np.ndarray:
        return self.origin + along * self.along + out * self.inward + up * UP

    def slab(
        self, start: float, end: float, bottom: float, top: float, depth: float, material: int, out: float = 0
    ) -> None:
        edges = [(end - start) * self.along, depth * self.inward, (top - bottom) * UP]
        self.scene.block(self.point(start, out, bottom), edges, material)

    def panel(self, area: Opening, out: float, material: int) -> None:
        corner = self.point(area.start, out, area.bottom)
        self.scene.quad(corner, (area.end - area.start) * self.along, (area.top - area.bottom) * UP, material)

    def reserve(self, width: float, bottom: float, top: float) -> Opening | None:
        """Claim a free stretch of the wall, if a few tries find one."""
        if width < self.length - 0.1 and top < self.height:
            for start in self.scene.rng.uniform(0.05, self.length - width - 0.05, 4):
                others = self.openings + self.taken
                if all(
                    start > o.end + 0.08 or start + width < o.start - 0.08 or bottom > o.top or top < o.bottom
                    for o in others
                ):
                    self.taken.append(Opening(start, start + width, bottom, top))
                    return self.taken[-1]
        return None

    def frame(self, area: Opening, width: float, material: int, depth: float = 0.02, out: float = 0) -> None:
        self.slab(area.start - width, area.start + 0.005, area.bottom, area.top, depth, material, out)
        self.slab(area.end - 0.005, area.end + width, area.bottom, area.top, depth, material, out)
        self.slab(area.start - width, area.end + width, area.top - 0.005, area.top + width, depth, material, out)
        if area.bottom > 0.1:
            self.slab(
                area.start - width, area.end + width, area.bottom - width, area.bottom + 0.005, depth, material, out
            )

    def add_window(self, daylight: float, curtain: int | None) -> None:
        scene, rng = self.scene, self.scene.rng
        bottom = rng.choice([0.05, rng.uniform(0.5, 1.3)], p=[0.3, 0.7])
        top = min(rng.uniform(2, 2.3) if rng.random() < 0.75 else self.height, self.height - 0.15)
        area = self.reserve(rng.uniform(0.7, 2.6), bottom, top)
        if area is None:
            return
        self.openings.append(area)
        self.panel(area, -HALF_THICKNESS, scene.textured("view view view view photo", glow=daylight))
        self.frame(area, rng.uniform(0.02, 0.09), self.trim, 0.08, -HALF_THICKNESS)
        bar = rng.uniform(0.01, 0.035)
        for along in np.linspace(area.start, area.end, rng.integers(2, 6))[1:-1]:
            self.slab(along - bar, along + bar, bottom, top, 0.03, self.trim, -HALF_THICKNESS)
        for up in np.linspace(bottom, top, rng.choice([2, 2, 3, 4, 5, 22]))[1:-1]:
            self.slab(area.start, area.end, up - bar / 2, up + bar / 2, 0.025, self.trim, -HALF_THICKNESS)
        self.let_in(area, daylight, curtain)

    def let_in(self, area: Opening, daylight: float, curtain: int | None) -> None:
        """Light the room through an opening, and hang curtains beside it."""
        scene, rng, bottom, top = self.scene, self.scene.rng, area.bottom, area.top
        power = 0.25 * daylight * (area.end - area.start) * (top - bottom) * np.array([rng.uniform(0.75, 1), 0.95, 1])
        scene.lamps.append(
            Lamp(self.point((area.start + area.end) / 2, 0.1, (bottom + top) / 2), power, 0.9 * self.inward, 0.4)
        )
        if curtain is not None:
            drawn = rng.uniform(0.15, 0.5) * (area.end - area.start)
            for start in (area.start - 0.2, area.end + 0.2 - drawn):
                folds = [
                    self.point(along, 0.09 + 0.06 * (i % 2), 0.05)
                    for i, along in enumerate(np.arange(start, start + drawn, 0.06))
                ]
                for near, far in pairwise(folds):
                    scene.quad(near, far - near, (top + 0.08) * UP, curtain)

    def add_closed_door(self, material: int) -> None:
        rng = self.scene.rng
        leaves = rng.choice([1, 1, 1, 2])
        area = self.reserve(leaves * rng.uniform(0.7, 0.95), 0, rng.uniform(2, 2.15))
        if area is None:
            return
        self.frame(area, 0.07, self.trim, 0.03)
        panelled = rng.random() < 0.5
        for start, end in pairwise(np.linspace(area.start, area.end, leaves + 1)):
            self.slab(start + 0.008, end - 0.008, 0.01, area.top, 0.02, material)
            self.slab(start + 0.05, start + 0.13, 0.98, 1.02, 0.07, self.scene.paint(neutral(rng, 0.1)))
            for bottom, top in ((0.2, 0.85), (1.1, 1.85)) if panelled else ():
                self.frame(Opening(start + 0.17, end - 0.17, bottom, top), 0.025, material, 0.035)

    def add_picture(self) -> None:
        scene, rng = self.scene, self.scene.rng
        height, middle = rng.uniform(0.3, 1.1), rng.uniform(1.4, 1.8)
        area = self.reserve(height * rng.uniform(0.6, 1.8), middle - height / 2, middle + height / 2)
        if area is not None:
            kind = rng.random()
            face = (
                scene.paint(np.ones(3), gloss=1)
                if kind < 0.12
                else scene.paint(np.full(3, 0.08), gloss=0.05)
                if kind < 0.25
                else scene.textured("collage photo view")
            )
            self.panel(area, 0.015, face)
            self.frame(area, rng.uniform(0.01, 0.08), scene.paint(colour(rng, 0.5)), 0.03)

    def build(self, mouldings: list[tuple[float, float, float, int]]) -> None:
        """Add the face itself, around its openings. Each moulding is a bottom, top, depth and material."""
        position = 0.0
        for area in [*sorted(self.openings, key=lambda o: o.start), Opening(self.length, self.length, 0, self.height)]:
            solid = [
                Opening(position, area.start, 0, self.height),
                Opening(area.start, area.end, 0, area.bottom),
                Opening(area.start, area.end, area.top, self.height),
            ]
            for piece in solid:
                if piece.end > piece.start and piece.top > piece.bottom:
                    # Ends reach into the corner, so that no crack shows where two walls meet.
                    start = piece.start - HALF_THICKNESS * (piece.start == 0)
                    end = piece.end + HALF_THICKNESS * (piece.end == self.length)
                    self.slab(start, end, piece.bottom, piece.top, -HALF_THICKNESS, self.material)
                    for bottom, top, depth, material in mouldings:
                        if piece.bottom <= bottom and top <= piece.top:
                            self.slab(piece.start, piece.end, bottom, top, depth, material)
            position = area.end
