"""The per-ray loops of the renderer, compiled by Numba. Vectors are tuples, which cost it no allocation."""

import numpy as np
from numba import njit

from ..assets.library import MIP_LEVELS
from ..assets.textures import TEXTURE_SIZE
from ..scenes.scene import Material

# Columns of the table of materials. Green and blue follow red.
RED = Material._fields.index("red")
TEXTURE = Material._fields.index("texture")
TILE = Material._fields.index("tile")
GLOW = Material._fields.index("glow")
GLOSS = Material._fields.index("gloss")
GRAIN_TEXTURE = Material._fields.index("grain_texture")
GRAIN = Material._fields.index("grain")
CUT_OUT = Material._fields.index("cut_out")

GRAIN_TILE = 0.6  # metres per repeat
FAINTEST_GRAIN = 0.01  # Any fainter is not looked up.
DARKEST_ALBEDO = 0.008
CREASE_COSINE = 0.85  # A smoothed normal that agrees less with the true one is replaced by it.
GRAZING_COSINE = 0.02  # Textures blur no further at flatter angles.
LEVEL_TEXTURE_COSINE = 0.7  # A surface whose normal is nearer the vertical is tiled from above.
LAMP_SOFTENING = 0.5  # square metres added to the squared distance, which bounds the light beside a lamp

GRID_SLOTS = 1 << 18
GRID_HASH = 2654435761  # Knuth's multiplier
LEVEL_GRID_COSINE = 0.65  # A surface whose normal is nearer the vertical counts as facing up or down.

Triple = tuple[float, float, float]
kernel = njit(cache=True, fastmath=True, error_model="numpy")


@kernel
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _row(array: np.ndarray, index: int) -> Triple:
    return float(array[index, 0]), float(array[index, 1]), float(array[index, 2])


@kernel
def _edge(corners: np.ndarray, triangle: int, end: int) -> Triple:
    start, tip = _row(corners[triangle], 0), _row(corners[triangle], end)
    return tip[0] - start[0], tip[1] - start[1], tip[2] - start[2]


@kernel
def _sample(atlas: np.ndarray, texture: int, u: float, v: float, footprint: float) -> tuple[float, float, float, float]:
    """Trilinear RGBA, 0 to 1, averaged over `footprint` of the texture's side."""
    level = min(np.log2(max(footprint * TEXTURE_SIZE, 1.0)), MIP_LEVELS - 1.001)
    red = green = blue = alpha = 0.0
    blended_levels = 2 if level > 0 else 1
    for mip in range(int(level), int(level) + blended_levels):
        side = TEXTURE_SIZE >> mip
        start = (TEXTURE_SIZE**2 - side**2) * 4 // 3  # the texels of all finer levels
        x, y = u * side - 0.5, v * side - 0.5
        left, top = int(np.floor(x)), int(np.floor(y))
        for row in range(top, top + 2):
            for column in range(left, left + 2):
                weight = (1 - abs(level - mip)) * (1 - abs(x - column)) * (1 - abs(y - row)) / 255
                texel = start + (row & (side - 1)) * side + (column & (side - 1))  # wrapping round
                red += weight * atlas[texture, texel, 0]
                green += weight * atlas[texture, texel, 1]
                blue += weight * atlas[texture, texel, 2]
                alpha += weight * atlas[texture, texel, 3]
    return red, green, blue, alpha


@kernel
def _tiling_coordinates(point: Triple, normal: Triple, normal_length: float) -> tuple[float, float]:
    """Metres across and down the world's plane that the surface is most nearly parallel to."""
    x, y, z = point
    if abs(normal[2]) > LEVEL_TEXTURE_COSINE * normal_length:
        return x, y
    if abs(normal[0]) > abs(normal[1]):
        return y, -z
    return x, -z


@kernel
def surfaces(
    corners: np.ndarray,
    corner_normals: np.ndarray,
    uv: np.ndarray,
    triangle_material: np.ndarray,
    materials: np.ndarray,
    atlas: np.ndarray,
    triangles: np.ndarray,
    weight1: np.ndarray,
    weight2: np.ndarray,
    points: np.ndarray,
    rays: np.ndarray,
    spread: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Linear albedo, opacity, and true and smoothed normals at each hit.

    The weights are barycentric, of a triangle's corners 1 and 2. `spread` is a ray's width in metres.
    """
    albedo = np.zeros_like(points)
    opacity = np.ones(len(points), np.float32)
    true_normals, smooth_normals = np.zeros_like(points), np.zeros_like(points)
    for hit in range(len(points)):
        triangle = triangles[hit]
        if triangle < 0:
            continue
        a, b = _edge(corners, triangle, 1), _edge(corners, triangle, 2)
        normal = (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])
        area = np.sqrt(_dot(normal, normal)) + 1e-20
        facing = _dot(normal, _row(rays, hit)) / area
        w1, w2 = weight1[hit], weight2[hit]
        for axis in range(3):
            true_normals[hit, axis] = normal[axis] / (area if facing < 0 else -area)
            n0 = corner_normals[triangle, 0, axis]
            n1 = corner_normals[triangle, 1, axis]
            n2 = corner_normals[triangle, 2, axis]
            smooth_normals[hit, axis] = n0 + w1 * (n1 - n0) + w2 * (n2 - n0)
        smooth = _row(smooth_normals, hit)
        length = np.sqrt(_dot(smooth, smooth)) + 1e-20
        agreement = _dot(smooth, _row(true_normals, hit)) / length
        for axis in range(3):
            creased = abs(agreement) < CREASE_COSINE
            smooth_normals[hit, axis] = (
                true_normals[hit, axis] if creased else smooth[axis] / length * np.sign(agreement)
            )

        flat_u, flat_v = _tiling_coordinates(_row(points, hit), normal, area)
        footprint = spread[hit] / np.sqrt(np.sqrt(max(abs(facing), GRAZING_COSINE)))
        index = triangle_material[triangle]
        texture = int(materials[index, TEXTURE])
        tile = materials[index, TILE]
        texel = (1.0, 1.0, 1.0, 1.0)
        if texture >= 0 and tile > 0:
            texel = _sample(atlas, texture, flat_u / tile, flat_v / tile, footprint / tile)
        elif texture >= 0:
            u0, v0 = uv[triangle, 0, 0], uv[triangle, 0, 1]
            u1, v1 = uv[triangle, 1, 0] - u0, uv[triangle, 1, 1] - v0
            u2, v2 = uv[triangle, 2, 0] - u0, uv[triangle, 2, 1] - v0
            density = np.sqrt(abs(u1 * v2 - u2 * v1) / area)  # texture sides per metre
            texel = _sample(atlas, texture, u0 + w1 * u1 + w2 * u2, v0 + w1 * v1 + w2 * v2, footprint * density)
            opacity[hit] = texel[3] if materials[index, CUT_OUT] else 1
        grain = 1.0
        if materials[index, GRAIN] > FAINTEST_GRAIN:
            specks = int(materials[index, GRAIN_TEXTURE])
            speck = _sample(atlas, specks, flat_u / GRAIN_TILE, flat_v / GRAIN_TILE, footprint / GRAIN_TILE)
            grain += materials[index, GRAIN] * (2 * speck[0] - 1)
        for channel in range(3):  # Colours have a gamma of 2.
            albedo[hit, channel] = (texel[channel] * materials[index, RED + channel] * grain) ** 2 + DARKEST_ALBEDO
    return albedo, opacity, true_normals, smooth_normals


@kernel
def lamp_light(
    points: np.ndarray,
    normals: np.ndarray,
    positions: np.ndarray,
    powers: np.ndarray,
    axes: np.ndarray,
    visibility: np.ndarray,
) -> np.ndarray:
    """Irradiance from lamps. `visibility` is point × lamp."""
    light = np.zeros_like(points)
    for hit in range(len(points)):
        for lamp in range(len(positions)):
            towards = (
                float(positions[lamp, 0] - points[hit, 0]),
                float(positions[lamp, 1] - points[hit, 1]),
                float(positions[lamp, 2] - points[hit, 2]),
            )
            distance = np.sqrt(_dot(towards, towards)) + 1e-6
            axis = _row(axes, lamp)
            lobe = max(1 - _dot(axis, axis) - _dot(towards, axis) / distance, 0.0)
            share = lobe * max(_dot(towards, _row(normals, hit)) / distance, 0.0) / (distance**2 + LAMP_SOFTENING)
            for channel in range(3):
                light[hit, channel] += share * visibility[hit, lamp] * powers[lamp, channel]
    return light


@kernel
def _facing_side(normal: Triple) -> int:
    """Which of the six axis directions a surface faces, from 0 to 5."""
    x, y, z = normal
    if abs(z) > LEVEL_GRID_COSINE:
        return 5 if z > 0 else 4
    if abs(x) > abs(y):
        return 1 if x > 0 else 0
    return 3 if y > 0 else 2


@kernel
def exchange_with_grid(
    keys: np.ndarray, sums: np.ndarray, cells: np.ndarray, normals: np.ndarray, values: np.ndarray, store: bool
) -> None:
    """Spread `values` trilinearly into a hashed grid, kept apart by the way a surface faces, or read them back."""
    for hit in range(len(cells)):
        side = _facing_side(_row(normals, hit))
        x, y, z = _row(cells, hit)
        for corner in range(8):
            i, j, k = int(x) + (corner & 1), int(y) + (corner >> 1 & 1), int(z) + (corner >> 2)
            key = 1 + side + (i << 3) + (j << 15) + (k << 27)  # 12 bits for each index; 0 marks a free slot
            slot = (key * GRID_HASH >> 20) % GRID_SLOTS
            while keys[slot] != key and keys[slot] != 0:
                slot = (slot + 1) % GRID_SLOTS
            weight = np.float32((1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k)))
            if store:
                keys[slot] = key
                for channel in range(values.shape[1]):
                    sums[slot, channel] += weight * values[hit, channel]
            else:
                for channel in range(values.shape[1]):
                    values[hit, channel] += weight * sums[slot, channel]
