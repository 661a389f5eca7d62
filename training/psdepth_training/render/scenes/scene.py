"""A scene under construction: triangles, materials and lights, in metres with z up."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ..assets.furniture import NO_PICTURE, Model
from ..assets.library import Assets
from ..assets.textures import colour, neutral
from .vectors import about_z

Vector = Sequence[float] | np.ndarray

NO_TEXTURE = -1
STRONGEST_GRAIN = 0.5
RESTYLE_CHANCE = 0.3  # that a model's part gets a random material, unless the caller says otherwise
# What `any_material` gives.
GLOSSY_CHANCE = 0.25
PAINTED_CHANCE = 0.3
COLOURED_PAINT_CHANCE = 0.5
ANY_TEXTURE = (
    "photo",
    "photo",
    "collage",
    "collage",
    "wood",
    "wood",
    "carpet",
    "wallpaper",
    "plaster",
    "tiles",
    "planks",
)

_QUAD = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]], np.float32)
_CUBE = np.concatenate([np.insert(_QUAD, axis, side, axis=2) for axis in range(3) for side in (0, 1)])


class Material(NamedTuple):
    red: float
    green: float
    blue: float
    texture: int  # in the atlas, or NO_TEXTURE
    tile: float  # metres per repeat, or 0 to use the triangles' own coordinates
    glow: float  # Above 0, it shines this brightly and is not lit.
    gloss: float  # from 0 for matt to 1 for a mirror
    grain_texture: int
    grain: float  # how strongly that texture modulates the colour
    cut_out: bool  # whether the texture's alpha makes holes


class Lamp(NamedTuple):
    position: Vector
    power: Vector  # RGB irradiance at 1 m
    axis: Vector  # where it shines; zero for all round
    radius: float


class Triangles(NamedTuple):
    corners: np.ndarray  # N×3×3
    normals: np.ndarray  # N×3×3, at the corners; zero where the surface is flat
    uv: np.ndarray  # N×3×2 texture coordinates
    materials: np.ndarray  # N indices into the scene's materials


@dataclass
class Scene:
    """A material is passed around as its index in `materials`."""

    assets: Assets
    rng: Generator
    outdoors: bool = False
    shadows: bool = True
    ambient: np.ndarray = field(default_factory=lambda: np.ones(3))
    sun_direction: np.ndarray = field(default_factory=UP.copy)
    sun_power: np.ndarray = field(default_factory=lambda: np.zeros(3))
    horizon_colour: np.ndarray = field(default_factory=lambda: np.ones(3))
    zenith_colour: np.ndarray = field(default_factory=lambda: np.ones(3))
    cloud_cover: float = 0
    lamps: list[Lamp] = field(default_factory=list)
    spots: list[np.ndarray] = field(default_factory=list)  # free places on the ground for cameras
    sightlines: list[np.ndarray] = field(default_factory=list)  # from each spot, a long view across the ground
    landmarks: list[np.ndarray] = field(default_factory=list)  # places on the ground that are worth turning to
    road_spots: int = 0  # So many of the first spots have space for a vehicle along x.
    headroom: float = np.inf  # the ceiling's height
    materials: list[Material] = field(default_factory=list)
    panes: list[int] = field(default_factory=list)  # the materials that are glass
    _pieces: list[Triangles] = field(default_factory=list)

    def paint(self, tint: Vector, *, glow: float = 0, gloss: float = 0) -> int:
        return self._material(tint, NO_TEXTURE, 0, glow, gloss)

    def textured(self, *kinds: str, tile: float = 0, glow: float = 0, gloss: float = 0) -> int:
        """One of the kinds of texture, repeating about every `tile` metres. A kind named twice is twice as likely."""
        tint = self.rng.uniform(0.85, 1.05) * self.rng.uniform(0.96, 1.04, 3)
        texture = self.assets.texture(self.rng, kinds)
        return self._material(tint, texture, tile * self.rng.uniform(0.7, 1.4), glow, gloss)

    def glass(self, daylight: float) -> int:
        """It lights the room, and what lies behind it looks brighter by the factor `daylight`."""
        self.panes.append(self.paint(np.full(3, 0.8), glow=daylight))
        return self.panes[-1]

    def any_material(self) -> int:
        rng = self.rng
        sheen = rng.uniform(0, 0.15)
        gloss = sheen if rng.random() < GLOSSY_CHANCE else 0
        if rng.random() < PAINTED_CHANCE:
            return self.paint(colour(rng) if rng.random() < COLOURED_PAINT_CHANCE else neutral(rng, 0.1), gloss=gloss)
        return self.textured(*ANY_TEXTURE, tile=2 ** rng.uniform(-2, 0.7), gloss=gloss)

    def quad(self, corner: Vector, across: Vector, along: Vector, material: int) -> None:
        self.add(np.asarray(corner) + _QUAD @ np.array([across, along]), material, uv=_QUAD * [1, -1])

    def block(self, corner: Vector, edges: Sequence[Vector] | np.ndarray, material: int) -> None:
        """The parallelepiped that three edges span from a corner."""
        self.add(np.asarray(corner) + _CUBE @ np.array(edges), material, uv=np.tile(_QUAD, (6, 1, 1)))

    def box(self, base: Vector, size: Vector, yaw: float, material: int) -> None:
        """An upright box, by the centre of its underside."""
        edges = (about_z(yaw) * size).T
        self.block(np.asarray(base) - (edges[0] + edges[1]) / 2, edges, material)

    def column(self, base: Vector, radius: float, axis: Vector, material: int, sides: int = 12) -> None:
        """A capped cylinder."""
        rim = np.linalg.svd(np.array([axis], float))[2][1:]  # two unit vectors across the axis
        angle = (np.arange(sides)[:, None, None] + _QUAD[..., 0]).reshape(-1, 3) * 2 * np.pi / sides
        normals = np.stack([np.cos(angle), np.sin(angle)], -1) @ rim
        corners = np.asarray(base) + radius * normals + np.tile(_QUAD[..., 1], (sides, 1))[..., None] * axis
        self.add(corners, material, normals)
        cap = np.concatenate([corners[::2, :2], np.broadcast_to(base, (sides, 1, 3))], 1)
        self.add(np.concatenate([cap, cap + axis]), material)

    def place(
        self,
        model: Model,
        base: Vector,
        transform: np.ndarray,
        restyle: float = RESTYLE_CHANCE,
        glow: float = 0,
        repaint: bool = False,
    ) -> None:
        """Add a model. Each part gets a random material with probability `restyle`; `repaint` sprays the largest."""
        mesh = model.mesh
        materials = self._part_materials(model, restyle, glow)
        if repaint:
            materials[_largest_part(model)] = self.paint(colour(self.rng, self.rng.random(), 0.05), gloss=0.2)
        to_world = transform.T.astype(np.float32)
        corners = mesh["corners"].reshape(-1, 3) @ to_world
        corners += np.asarray(base, np.float32)
        normals = mesh["normals"].reshape(-1, 3) @ to_world
        self.add(corners.reshape(-1, 3, 3), materials[mesh["part"]], normals.reshape(-1, 3, 3), mesh["uv"])

    def add(
        self,
        corners: np.ndarray,
        material: int | np.ndarray,
        normals: np.ndarray | None = None,
        uv: np.ndarray | None = None,
    ) -> None:
        normals = np.zeros_like(corners) if normals is None else normals
        uv = np.zeros((len(corners), 3, 2)) if uv is None else uv
        self._pieces.append(Triangles(corners, normals, uv, np.full(len(corners), material)))

    def without_triangles(self, rng: Generator) -> "Scene":
        """It shares this one's lights and materials."""
        return replace(self, rng=rng, _pieces=[])

    def triangles(self) -> Triangles:
        return Triangles(
            corners=np.concatenate([piece.corners for piece in self._pieces], dtype=np.float32),
            normals=np.concatenate([piece.normals for piece in self._pieces], dtype=np.float32),
            uv=np.concatenate([piece.uv for piece in self._pieces], dtype=np.float32),
            materials=np.concatenate([piece.materials for piece in self._pieces], dtype=np.int32),
        )

    def _part_materials(self, model: Model, restyle: float, glow: float) -> np.ndarray:
        car_gloss = self.rng.uniform(0.05, 0.3)
        gloss = car_gloss if model.label.startswith("vehicles") else 0
        replacements = [self.any_material() for _ in range(2)]
        materials = []
        for part, (tint, picture) in enumerate(zip(model.mesh["colour"], model.mesh["picture"], strict=True)):
            if self.rng.random() < restyle:
                materials.append(replacements[part % 2])
            elif picture == NO_PICTURE:
                materials.append(self.paint(tint, glow=glow, gloss=gloss))
            else:
                texture = self.assets.first_picture[model] + picture
                materials.append(self._material(np.ones(3), texture, tile=0, glow=glow, gloss=0, cut_out=True))
        return np.array(materials)

    def _material(
        self, tint: Vector, texture: int, tile: float, glow: float, gloss: float, cut_out: bool = False
    ) -> int:
        grain_texture = self.assets.texture(self.rng, ["detail"])
        grain = STRONGEST_GRAIN * self.rng.random() ** 3  # mostly faint
        red, green, blue = tint
        self.materials.append(Material(red, green, blue, texture, tile, glow, gloss, grain_texture, grain, cut_out))
        return len(self.materials) - 1


@cache
def _largest_part(model: Model) -> int:
    first, second, third = model.mesh["corners"].swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    return int(np.bincount(model.mesh["part"], areas).argmax())
