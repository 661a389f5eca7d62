"""Picture and map files."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError
from .arrays import check_size


def read_picture(source: Path | BinaryIO, turn_upright: bool = True, transparent_as_black: bool = False) -> np.ndarray:
    """RGB or grey, in the file's own bit depth."""
    try:
        with Image.open(source) as picture:
            check_size(*picture.size)
            if turn_upright:
                ImageOps.exif_transpose(picture, in_place=True)
            if transparent_as_black and picture.has_transparency_data:
                rgba = np.asarray(picture.convert("RGBA"))
                return rgba[..., :3] * (rgba[..., 3:] > 127)
            return np.asarray(picture if picture.mode in ("RGB", "L", "I;16", "I", "F") else picture.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        name = source if isinstance(source, Path) else "in the message"
        raise InputError(f"cannot read the picture {name}: {error}") from error


def encoded(rgb: np.ndarray, suffix: str, options: Sequence[int] = ()) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def write_picture(path: Path, rgb: np.ndarray, options: Sequence[int] = ()) -> None:
    path.write_bytes(encoded(rgb, path.suffix, options))


def write_pfm(path: Path, values: np.ndarray) -> None:
    path.write_bytes(cv2.imencode(".pfm", values)[1].tobytes())
