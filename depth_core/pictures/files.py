"""Picture and map files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, PLANAR_CONFIGURATION, TiffImageFile

from ..errors import InputError
from .arrays import check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".pgm", ".ppm", ".pnm", ".jp2")
PLAIN_MODES = ("RGB", "L", "I;16", "I;16B", "I;16L", "I", "F")  # Pillow's, that NumPy takes as they are


def read_picture(source: Path | BinaryIO, turn_upright: bool = True, transparent_as_black: bool = False) -> np.ndarray:
    """RGB or grey, in the file's own bit depth."""
    with opened_picture(source) as picture:
        if _loses_bits_in_pillow(picture) and not (transparent_as_black and picture.has_transparency_data):
            return _read_by_opencv(source, picture, turn_upright)
        if turn_upright:
            ImageOps.exif_transpose(picture, in_place=True)
        if transparent_as_black and picture.has_transparency_data:
            rgba = np.asarray(picture.convert("RGBA"))
            return rgba[..., :3] * (rgba[..., 3:] > 127)
        pixels = np.asarray(picture if picture.mode in PLAIN_MODES else picture.convert("RGB"))
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


@contextmanager
def opened_picture(source: Path | BinaryIO) -> Iterator[ImageFile.ImageFile]:
    """Only its header has been read, and its size is within the limits."""
    try:
        with Image.open(source) as picture:
            check_size(*picture.size)
            yield picture
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        name = source if isinstance(source, Path) else "in the message"
        cause = "it is not a JPEG, PNG, TIFF or WebP file" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"cannot read the picture {name}: {cause}") from error


def _loses_bits_in_pillow(picture: ImageFile.ImageFile) -> bool:
    """Of 16-bit colour it keeps the upper 8, in which a 10-bit picture is all but black."""
    if picture.mode not in ("RGB", "RGBA", "LA"):
        return False
    if isinstance(picture, TiffImageFile):
        return 16 in picture.tag_v2.get(BITSPERSAMPLE, ())
    return picture.format in ("PPM", "JPEG2000") or (picture.format == "PNG" and ";16" in str(picture.tile))


def _read_by_opencv(source: Path | BinaryIO, picture: ImageFile.ImageFile, turn_upright: bool) -> np.ndarray:
    if isinstance(picture, TiffImageFile) and picture.tag_v2.get(PLANAR_CONFIGURATION) == 2:
        raise ValueError("its 16-bit colours lie in separate planes: save it with interleaved pixels, or as PNG")
    if not isinstance(source, Path):
        source.seek(0)
    data = np.frombuffer(source.read_bytes() if isinstance(source, Path) else source.read(), np.uint8)
    picture.verify()  # libpng would print its own complaint.
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR | (0 if turn_upright else cv2.IMREAD_IGNORE_ORIENTATION)
    if (bgr := cv2.imdecode(data, flags)) is None:
        raise ValueError("it is truncated or corrupt")
    return np.ascontiguousarray(bgr[..., ::-1])


def encoded(rgb: np.ndarray, suffix: str, options: Sequence[int] = ()) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def write_picture(path: Path, rgb: np.ndarray, options: Sequence[int] = ()) -> None:
    path.write_bytes(encoded(rgb, path.suffix, options))


def write_pfm(path: Path, values: np.ndarray) -> None:
    path.write_bytes(cv2.imencode(".pfm", values)[1].tobytes())
