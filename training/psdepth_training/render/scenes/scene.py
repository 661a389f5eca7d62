"""A scene under construction: triangles, materials and lights, in metres with z up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ..assets.furniture import Model
from ..assets.library import Assets
from ..assets.textures import colour, neutral

Vector = Sequence[float] | np.ndarray

_QUAD = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]], np.float32)
_CUBE = np.concatenate([np.insert(_QUAD, axis, side, axis=2) for axis in range(3) for side in (0, 1)])


class Material(NamedTuple):
    red: float
    green: float
    blue: float
    texture: int  # in the atlas, or -1
    tile: float  # metres per repeat, or 0 to use the triangles' own coordinates
    glow: float
    gloss: float
    grain_texture: int
    grain: float
    cut_out: bool  # whether the texture's alpha makes holes


class Lamp(NamedTuple):
    position: Vector
    power: Vector  # RGB irradiance at 1 m
    axis: Vector  # where it shines; zero for all round
    radius: float


def about_z(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


@dataclass
class Scene:
    assets: Assets
    rng: Generator
    ambient: np.ndarray = field(default_factory=lambda: np.ones(3))
    sun_direction: np.ndarray = field(default_factory=UP.copy)
    sun_power: np.ndarray = field(default_factory=lambda: np.zeros(3))
    horizon_colour: np.ndarray = field(default_factory=lambda: np.ones(3))
    zenith_colour: np.ndarray = field(default_factory=lambda: np.ones(3))
    cloud_cover: float = 0
    lamps: list[Lamp] = field(default_factory=list)
    spots: list[np.ndarray] = field(default_factory=list)  # free places on the ground for cameras
    sightlines: list[np.ndarray] = field(default_factory=list)  # from each spot, a long view across the ground
    sights: list[np.ndarray] = field(default_factory=list)  # places on the ground that are worth turning to
    headroom: float = np.inf
    materials: list[Material] = field(default_factory=list)
    panes: list[int] = field(default_factory=list)  # the materials that are glass
    _pieces: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def paint(self, tint: Vector, *, glow: float = 0, gloss: float = 0) -> int:
        return self._material(tint, -1, 0, glow, gloss)

    def textured(self, kinds: str, tile: float = 0, *, glow: float = 0, gloss: float = 0) -> int:
        tint = self.rng.uniform(0.85, 1.05) * self.rng.uniform(0.96, 1.04, 3)
        return self._material(
            tint, self.assets.texture(self.rng, kinds), tile * self.rng.uniform(0.7, 1.4), glow, gloss
        )

    def glass(self, daylight: float) -> int:
        """It lights the room, and what lies behind it looks brighter by the factor `daylight`."""
        self.panes.append(self.paint(np.full(3, 0.8), glow=daylight))
        return self.panes[-1]

    def any_material(self) -> int:
        gloss = self.rng.uniform(0, 0.15) * (self.rng.random() < 0.25)
        if self.rng.random() < 0.3:
            return self.paint(colour(self.rng) if self.rng.random() < 0.5 else neutral(self.rng, 0.1), gloss=gloss)
        kinds = "photo photo collage collage wood wood carpet wallpaper plaster tiles planks"
        return self.textured(kinds, 2 ** self.rng.uniform(-2, 0.7), gloss=gloss)

    def quad(self, corner: Vector, across: Vector, along: Vector, material: int) -> None:
        self._add(np.asarray(corner) + _QUAD @ np.array([across, along]), material, uv=_QUAD * [1, -1])

    def block(self, corner: Vector, edges: Sequence[Vector] | np.ndarray, material: int) -> None:
        """The parallelepiped that three edges span from a corner."""
        self._add(np.asarray(corner) + _CUBE @ np.array(edges), material, uv=np.tile(_QUAD, (6, 1, 1)))

    def box(self, base: Vector, size: Vector, yaw: float, material: int) -> None:
        """An upright box, by the centre of its underside."""
        edges = (about_z(yaw) * size).T
        self.block(np.asarray(base) - (edges[0] + edges[1]) / 2, edges, material)

    def column(self, base: Vector, radius: float, axis: Vector, material: int, sides: int = 12) -> None:
        """A capped cylinder."""
        rim = np.linalg.svd(np.array([axis], float))[2][1:]
        angle = (np.arange(sides)[:, None, None] + _QUAD[..., 0]).reshape(-1, 3) * 2 * np.pi / sides
        normals = np.stack([np.cos(angle), np.sin(angle)], -1) @ rim
        corners = np.asarray(base) + radius * normals + np.tile(_QUAD[..., 1], (sides, 1))[..., None] * axis
        self._add(corners, material, normals)
        cap = np.concatenate([corners[::2, :2], np.broadcast_to(base, (sides, 1, 3))], 1)
        self._add(np.concatenate([cap, cap + axis]), material)

    def place(self, model: Model, base: Vector, transform: np.ndarray, restyle: float = 0.3, glow: float = 0) -> None:
        """Add a model. Each of its parts gets a random material with probability `restyle`."""
        mesh, first_picture = model.mesh, self.assets.first_picture[model]
        gloss = self.rng.uniform(0.05, 0.3) * model.label.startswith("vehicles")
        others = [self.any_material() for _ in range(2)]
        materials = np.array(
            [
                others[part % 2]
                if self.rng.random() < restyle
                else self._material(tint, -1, 0, glow, gloss)
                if picture < 0
                else self._material(np.ones(3), first_picture + picture, 0, glow, 0, cut_out=True)
                for part, (tint, picture) in enumerate(zip(mesh["colour"], mesh["picture"], strict=True))
            ]
        )
        corners, normals = (
            mesh[name].reshape(-1, 3) @ transform.T.astype(np.float32) for name in ("corners", "normals")
        )
        corners += np.asarray(base, np.float32)
        self._add(corners.reshape(-1, 3, 3), materials[mesh["part"]], normals.reshape(-1, 3, 3), mesh["uv"])

    def triangles(self) -> tuple[np.ndarray, ...]:
        """Corners, corner normals (zero where flat), texture coordinates and material of every triangle."""
        types = (np.float32, np.float32, np.float32, np.int32)
        return tuple(
            np.concatenate(arrays, dtype=kind)
            for arrays, kind in zip(zip(*self._pieces, strict=True), types, strict=True)
        )

    def _material(
        self, tint: Vector, texture: int, tile: float, glow: float, gloss: float, cut_out: bool = False
    ) -> int:
        grain_texture, grain = self.assets.texture(self.rng, "detail"), 0.5 * self.rng.random() ** 3
        red, green, blue = tint
        self.materials.append(Material(red, green, blue, texture, tile, glow, gloss, grain_texture, grain, cut_out))
        return len(self.materials) - 1

    def _add(
        self,
        corners: np.ndarray,
        material: int | np.ndarray,
        normals: np.ndarray | None = None,
        uv: np.ndarray | None = None,
    ) -> None:
        normals = np.zeros_like(corners) if normals is None else normals
        uv = np.zeros((len(corners), 3, 2)) if uv is None else uv
        self._pieces.append((corners, normals, uv, np.full(len(corners), material)))
