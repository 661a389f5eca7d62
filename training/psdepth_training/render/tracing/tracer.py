"""Casts rays into a finished scene."""

from dataclasses import dataclass, fields

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from ..scenes.scene import Scene
from . import kernels

FOLIAGE_LAYERS = 4  # how many holes and panes a ray may pass through
HOLE_OPACITY = 0.5  # A cut-out texture has a hole where it is less opaque.
BLUR_BEHIND_HOLES = 4  # A ray that goes on from a hole widens so many times faster.
LIFT = 0.003  # Keeps a ray from hitting the surface that it leaves.


@dataclass
class Hits:
    """One row per ray. A ray that reaches the sky has infinite distance, and zero normals and albedo."""

    distance: np.ndarray
    points: np.ndarray
    albedo: np.ndarray
    opacity: np.ndarray
    normals: np.ndarray
    smooth_normals: np.ndarray
    glow: np.ndarray
    gloss: np.ndarray


class Tracer:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._triangles = scene.triangles()
        self._materials = np.array(scene.materials, np.float32)
        # Each triangle's.
        self._glow = self._materials[self._triangles.materials, kernels.GLOW]
        self._gloss = self._materials[self._triangles.materials, kernels.GLOSS]
        self._glass = np.isin(self._triangles.materials, scene.panes)
        self._embree = EmbreeScene()
        TriangleMesh(self._embree, self._triangles.corners)

    def cast(
        self,
        origins: np.ndarray,
        rays: np.ndarray,
        pixel_angle: float,
        layers: int = FOLIAGE_LAYERS,
        through_glass: bool = False,
    ) -> Hits:
        """Follow unit rays, through up to `layers` holes in cut-out textures. Glass stops a robot, but not light."""
        rays = np.ascontiguousarray(rays, np.float32)
        origins = np.ascontiguousarray(np.broadcast_to(origins, rays.shape), np.float32)
        found = self._embree.run(origins, rays, output=1)
        triangle = found["primID"]
        struck = triangle >= 0
        distance = np.where(struck, found["tfar"], 0)
        points = origins + rays * distance[:, None]
        albedo, opacity, normals, smooth_normals = kernels.surfaces(
            *self._triangles,
            self._materials,
            self.scene.assets.atlas,
            triangle,
            found["u"],
            found["v"],
            points,
            rays,
            distance * np.float32(pixel_angle),
        )
        hits = Hits(
            distance=np.where(struck, distance, np.inf),
            points=points,
            albedo=albedo,
            opacity=opacity,
            normals=normals,
            smooth_normals=smooth_normals,
            glow=np.where(struck, self._glow[triangle], 0),
            gloss=np.where(struck, self._gloss[triangle], 0),
        )
        glazed = self._glass[triangle] & struck & through_glass
        holes = np.flatnonzero((hits.opacity < HOLE_OPACITY) | glazed)
        if layers and len(holes):
            beyond = points[holes] + LIFT * rays[holes]
            behind = self.cast(beyond, rays[holes], BLUR_BEHIND_HOLES * pixel_angle, layers - 1, through_glass)
            behind.albedo *= np.where(glazed, hits.glow, 1)[holes, None]
            behind.distance += distance[holes] + LIFT
            for member in fields(Hits):
                getattr(hits, member.name)[holes] = getattr(behind, member.name)
        return hits

    def reaches(self, origins: np.ndarray, rays: np.ndarray, distance: np.ndarray | float) -> np.ndarray:
        """Whether light from `distance` along each ray arrives. Glowing things, such as windows, let it in."""
        found = self._embree.run(
            np.ascontiguousarray(origins, np.float32), np.ascontiguousarray(rays, np.float32), output=1
        )
        return (found["primID"] < 0) | (found["tfar"] > distance) | (self._glow[found["primID"]] > 0)
