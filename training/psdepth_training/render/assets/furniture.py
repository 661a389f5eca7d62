"""Sweet Home 3D's furniture libraries as triangle arrays, in metres, with z up and the front towards -y."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import trimesh
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.disk_cache import GIGABYTE, DiskCache

from .textures import TEXTURE_SIZE

DEBIAN_FOLDER = Path("/usr/share/sweethome3d/furniture")
LARGEST_MODEL_BYTES = 3_000_000  # Larger meshes cost more to trace than they teach.
Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
CENTIMETRES_PER_METRE = 100
GLASS_OPACITY = 0.6  # A part that is less opaque is left out.
DEFAULT_COLOUR = (180, 180, 180)
NO_PICTURE = -1


@dataclass(frozen=True, eq=False)
class Model:
    label: str  # "category/name", in lower case
    size: np.ndarray  # width, depth, height
    elevation: float  # above the floor, for things that hang
    top: float  # the height at which things may be put on it, or 0
    mesh: dict[str, np.ndarray]  # per triangle corners, normals, uv and part; per part colour and picture; pictures


def asset_cache() -> DiskCache:
    return DiskCache.of_user("assets", 3 * GIGABYTE)


def load_furniture(folder: Path) -> list[Model]:
    """List the models in a folder of .sh3f libraries. Each is converted once, and cached."""
    libraries = sorted(folder.glob("*.sh3f"))
    if not libraries:
        raise InputError(f"no .sh3f furniture libraries in {folder}: run `apt install sweethome3d-furniture`")
    code_checksum = zlib.crc32(Path(__file__).read_bytes())
    models = []
    for library in libraries:
        with zipfile.ZipFile(library) as archive:
            for entry in tqdm(_catalogue(archive), library.stem, delay=2, disable=None):
                member = entry["model"].lstrip("/")
                if archive.getinfo(member).file_size > LARGEST_MODEL_BYTES:
                    continue
                size = np.array([float(entry[side]) / CENTIMETRES_PER_METRE for side in ("width", "depth", "height")])
                key = (code_checksum, entry, archive.getinfo(member).CRC)
                mesh = asset_cache().arrays(key, partial(_convert, archive, member, entry, size))
                label = f"{entry['category']}/{entry['name']}".lower()
                elevation = float(entry.get("elevation", 0)) / CENTIMETRES_PER_METRE
                top = float(entry.get("dropOnTopElevation", 0)) / CENTIMETRES_PER_METRE
                models.append(Model(label, size, elevation, top, mesh))
    return models


def _catalogue(archive: zipfile.ZipFile) -> list[dict[str, str]]:
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    text = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*)$", text, re.MULTILINE):
        entries[number][key] = value.strip()
    return list(entries.values())


def _convert(archive: zipfile.ZipFile, member: str, entry: dict[str, str], size: np.ndarray) -> dict[str, np.ndarray]:
    folder = PurePosixPath(member).parent
    files = {PurePosixPath(n).name: archive.read(n) for n in archive.namelist() if PurePosixPath(n).parent == folder}
    loaded = trimesh.load_scene(io.BytesIO(archive.read(member)), "obj", resolver=files, process=False)
    parts = [part for part in loaded.geometry.values() if isinstance(part, trimesh.Trimesh)]
    rotation = Y_UP_TO_Z_UP @ np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(3, 3)
    vertices = np.concatenate([part.vertices for part in parts]) @ rotation.T
    low, high = vertices.min(0), vertices.max(0)
    origin = np.array([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]])
    scale = size / np.maximum(high - low, 1e-9)

    arrays: dict[str, list[np.ndarray]] = defaultdict(list)
    pictures: list[np.ndarray] = []
    for index, part in enumerate([part for part in parts if not _is_glass(part)] or parts):
        material = getattr(part.visual, "material", None)
        uv = getattr(part.visual, "uv", None)
        image = getattr(material, "image", None) if uv is not None else None
        textured = image is not None and min(image.size) > 2
        if image is not None and textured:
            pictures.append(np.asarray(image.convert("RGBA").resize((TEXTURE_SIZE, TEXTURE_SIZE))))
        arrays["corners"].append((part.triangles @ rotation.T - origin) * scale)
        arrays["normals"].append(part.vertex_normals[part.faces] @ rotation.T)
        arrays["uv"].append(np.zeros((len(part.faces), 3, 2)) if uv is None else uv[part.faces] * [1, -1])
        arrays["part"].append(np.full(len(part.faces), index))
        arrays["colour"].append(np.array([getattr(material, "diffuse", DEFAULT_COLOUR)[:3]]) / 255)
        arrays["picture"].append(np.array([len(pictures) - 1 if textured else NO_PICTURE]))
    joined = {name: np.concatenate(pieces) for name, pieces in arrays.items()}
    compact = {
        name: array.astype(np.float32 if array.dtype.kind == "f" else np.int32) for name, array in joined.items()
    }
    return compact | {"pictures": np.array(pictures, np.uint8).reshape(-1, TEXTURE_SIZE, TEXTURE_SIZE, 4)}


def _is_glass(part: trimesh.Trimesh) -> bool:
    opacity = getattr(getattr(part.visual, "material", None), "kwargs", {}).get("d", 1)
    return float(np.ravel(opacity)[0]) < GLASS_OPACITY
