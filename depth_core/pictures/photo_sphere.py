"""A 360° photo's GPano tags, which say how it is tilted and what part of the sphere it shows."""

import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from ..errors import InputError
from .arrays import as_rgb
from .files import opened_picture, read_picture

NAMESPACE = "http://ns.google.com/photos/1.0/panorama/"
SIZE_TAGS = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
)
SHAPE_TOLERANCE = 0.01  # of a ratio of two sides, which writers round
WIDEST_SPHERE = 4096  # pixels, for the one that a part is placed on
# Degrees. The floor gives the scale, and with less of the scene the ranges are off by a quarter.
LEAST_WIDTH, LEAST_HEIGHT, LEAST_BELOW_HORIZON = 120, 90, 45
MEND = "correct them, or remove them if it is a whole panorama"


@dataclass(frozen=True)
class PhotoSphere:
    picture: np.ndarray  # the whole sphere, black where the photo has nothing
    up: np.ndarray | None = None  # the zenith: x is towards the centre column, y left and z up
    hidden: np.ndarray | None = None  # bool, of the picture's size: outside the photo


def read_photo_sphere(path: Path) -> PhotoSphere:
    picture, tags = read_picture(path), _tags_in(path)
    if (projection := tags.get("ProjectionType", "equirectangular")).lower() != "equirectangular":
        raise InputError(f"the GPano tags of {path} call it {projection}: export it as equirectangular")
    numbers = _numbers(path, tags)
    up = zenith_of(numbers.get("PosePitchDegrees", 0), numbers.get("PoseRollDegrees", 0))
    full_width, full_height, width, height = (numbers.get(name, 0) for name in SIZE_TAGS)
    if min(full_width, full_height, width, height) <= 0 or (width >= full_width - 1 and height >= full_height - 1):
        # Writers fill in zeros for a pose that they do not know, so those leave it to the picture.
        return PhotoSphere(picture, up if up[2] < 1 else None)

    top = numbers.get("CroppedAreaTopPixels", (full_height - height) / 2)
    left = numbers.get("CroppedAreaLeftPixels", (full_width - width) / 2)
    rows, columns = picture.shape[:2]
    if not _alike(width / height, columns / rows):
        raise InputError(f"{path} is {columns}×{rows}, but its GPano tags are for {width:g}×{height:g}: {MEND}")
    if not (_alike(full_width / full_height, 2) and width <= full_width + 1 and -1 <= top <= full_height - height + 1):
        raise InputError(
            f"the GPano tags of {path} put {width:g}×{height:g} pixels at row {top:g} "
            f"of {full_width:g}×{full_height:g}, which is not a part of a 2:1 sphere: {MEND}"
        )
    extent = np.round([360 * width / full_width, 180 * height / full_height, 180 * (top + height) / full_height - 90])
    if (extent < (LEAST_WIDTH, LEAST_HEIGHT, LEAST_BELOW_HORIZON)).any():
        raise InputError(
            f"by its GPano tags, {path} is a partial panorama of {extent[0]:g}°×{extent[1]:g}°, down to "
            f"{extent[2]:g}° below the horizon: give one of at least {LEAST_WIDTH}°×{LEAST_HEIGHT}°, "
            f"down to {LEAST_BELOW_HORIZON}°"
        )
    sphere, hidden = _placed(picture, left / full_width, top / full_height, width / full_width, height / full_height)
    return PhotoSphere(sphere, up, hidden)


def zenith_of(pitch: float, roll: float) -> np.ndarray:
    """From degrees. The pose is the roll about the forward axis, and then the pitch about the one to the right."""
    pitch, roll = np.radians([pitch, roll])
    return np.array([np.sin(pitch), np.cos(pitch) * np.sin(roll), np.cos(pitch) * np.cos(roll)])


def _tags_in(path: Path) -> dict[str, str]:
    """XMP allows a tag to be an attribute or an element."""
    with opened_picture(path) as picture:
        xmp = picture.info.get("xmp") or b""
    if NAMESPACE.encode() not in xmp:
        return {}
    try:
        elements = list(ElementTree.fromstring(xmp[xmp.index(b"<") : xmp.rindex(b">") + 1]).iter())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"the GPano tags of {path} are corrupt ({error}): {MEND}") from error
    pairs = (pair for element in elements for pair in ((element.tag, element.text or ""), *element.items()))
    prefix = f"{{{NAMESPACE}}}"
    return {name.removeprefix(prefix): text.strip() for name, text in pairs if name.startswith(prefix) and text.strip()}


def _numbers(path: Path, tags: dict[str, str]) -> dict[str, float]:
    numbers = {}
    for name in (name for name in tags if name.startswith(("PosePitch", "PoseRoll", "FullPano", "CroppedArea"))):
        try:
            numbers[name] = float(tags[name])
        except ValueError:
            numbers[name] = math.nan
        if not math.isfinite(numbers[name]):
            raise InputError(f"GPano:{name} of {path} is {tags[name]!r}: make it a number with a decimal point")
    return numbers


def _alike(ratio: float, other: float) -> bool:
    return abs(ratio / other - 1) <= SHAPE_TOLERANCE


def _placed(picture: np.ndarray, left: float, top: float, width: float, height: float) -> tuple[np.ndarray, np.ndarray]:
    """The sphere, and where it is empty. The place is in shares of its sides, since the photo may have been resized."""
    rows = max(round(min(picture.shape[1] / width, WIDEST_SPHERE) / 2), 1)
    size = min(max(round(width * 2 * rows), 1), 2 * rows), min(max(round(height * rows), 1), rows)
    first_row = min(max(round(top * rows), 0), rows - size[1])
    sphere, hidden = np.zeros((rows, 2 * rows, 3), np.uint8), np.ones((rows, 2 * rows), bool)
    part = np.s_[first_row : first_row + size[1], : size[0]]
    sphere[part] = cv2.resize(as_rgb(picture)[0], size, interpolation=cv2.INTER_AREA)
    hidden[part] = False
    turn = round(left % 1 * 2 * rows)  # A part may lie across the seam.
    return np.roll(sphere, turn, 1), np.roll(hidden, turn, 1)
