"""One face of a wall, which keeps track of its openings and its free space."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from depth_core.geometry.cameras import UP

from ..scene import Scene
from ..vectors import heading

HALF_THICKNESS = 0.06
PLACING_TRIES = 4
CORNER_GAP, NEIGHBOUR_GAP = 0.05, 0.08  # left free beside a reserved patch
FRAME_LIP = 0.005  # how far a frame reaches over what it surrounds
LOWEST_SILL = 0.1  # A frame that starts any lower has no bottom bar.


@dataclass(frozen=True)
class Patch:
    """A rectangle on a wall."""

    start: float
    end: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.end - self.start

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def is_clear_of(self, other: "Patch") -> bool:
        beside = self.start > other.end + NEIGHBOUR_GAP or self.end < other.start - NEIGHBOUR_GAP
        return beside or self.bottom > other.top or self.top < other.bottom


class Moulding(NamedTuple):
    bottom: float
    top: float
    depth: float
    material: int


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
    openings: list[Patch] = field(default_factory=list)
    taken: list[Patch] = field(default_factory=list)

    @property
    def yaw(self) -> float:
        return heading(self.along)

    def point(self, along: float, out: float, up: float) -> np.ndarray:
        return self.origin + along * self.along + out * self.inward + up * UP

    def slab(
        self, start: float, end: float, bottom: float, top: float, depth: float, material: int, out: float = 0
    ) -> None:
        """A box whose back is `out` from the wall. A negative depth leads away from the room."""
        edges = [(end - start) * self.along, depth * self.inward, (top - bottom) * UP]
        self.scene.block(self.point(start, out, bottom), edges, material)

    def panel(self, area: Patch, out: float, material: int) -> None:
        self.scene.quad(self.point(area.start, out, area.bottom), area.width * self.along, area.height * UP, material)

    def reserve(self, width: float, bottom: float, top: float) -> Patch | None:
        """Claim a free stretch of the wall, if a few tries find one."""
        if width >= self.length - 2 * CORNER_GAP or top >= self.height:
            return None
        for start in self.scene.rng.uniform(CORNER_GAP, self.length - width - CORNER_GAP, PLACING_TRIES):
            area = Patch(start, start + width, bottom, top)
            if all(area.is_clear_of(other) for other in self.openings + self.taken):
                self.taken.append(area)
                return area
        return None

    def frame(self, area: Patch, width: float, material: int, depth: float = 0.02, out: float = 0) -> None:
        start, end = area.start - width, area.end + width
        self.slab(start, area.start + FRAME_LIP, area.bottom, area.top, depth, material, out)
        self.slab(area.end - FRAME_LIP, end, area.bottom, area.top, depth, material, out)
        self.slab(start, end, area.top - FRAME_LIP, area.top + width, depth, material, out)
        if area.bottom > LOWEST_SILL:
            self.slab(start, end, area.bottom - width, area.bottom + FRAME_LIP, depth, material, out)

    def build(self, mouldings: list[Moulding]) -> None:
        """Add the face itself, around its openings."""
        for piece in self._solid_pieces():
            # Ends reach into the corner, so that no crack shows where two walls meet.
            start = piece.start - HALF_THICKNESS if piece.start == 0 else piece.start
            end = piece.end + HALF_THICKNESS if piece.end == self.length else piece.end
            self.slab(start, end, piece.bottom, piece.top, -HALF_THICKNESS, self.material)
            for bottom, top, depth, material in mouldings:
                if piece.bottom <= bottom and top <= piece.top:
                    self.slab(piece.start, piece.end, bottom, top, depth, material)

    def _solid_pieces(self) -> list[Patch]:
        pieces = []
        position = 0.0
        for opening in sorted(self.openings, key=lambda opening: opening.start):
            before = Patch(position, opening.start, 0, self.height)
            below = Patch(opening.start, opening.end, 0, opening.bottom)
            above = Patch(opening.start, opening.end, opening.top, self.height)
            pieces += [before, below, above]
            position = opening.end
        pieces.append(Patch(position, self.length, 0, self.height))
        return [piece for piece in pieces if piece.width > 0 and piece.height > 0]
