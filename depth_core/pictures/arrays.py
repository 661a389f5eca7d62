"""Arrays of any bit depth, channel count or size, as the 8-bit RGB that the networks take."""

import cv2
import numpy as np

from ..errors import InputError

MAX_PIXELS = 8192 * 4096
LONGEST_SIDE = 8192  # A thin strip has few pixels, but padding it for a network would take gigabytes.
BRIGHTEST_UNIT_FLOAT = 2  # Floats from 0 to 1 may overshoot a little.
BIT_DEPTHS = (8, 10, 12, 14, 16, 24, 32, 64)
HOT_SHARE = 5e-4  # of a picture, that may be hot pixels
LARGEST_ENLARGEMENT = 1.25  # by which a picture may grow first, so that halving it lands on the size wanted
BLANK_CONTRAST = 6  # grey levels


def check_size(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    if width < 1 or height < 1:
        raise InputError(f"the image is empty ({width}×{height})")
    if width * height > limit:
        raise InputError(
            f"the image is {width}×{height}, above the limit of {limit / 1e6:.1f} megapixels: scale it down"
        )
    if max(width, height) > LONGEST_SIDE:
        raise InputError(
            f"the image is {width}×{height}, above the limit of {LONGEST_SIDE} pixels a side: scale it down"
        )


def as_rgb(*pictures: np.ndarray, limit: int = MAX_PIXELS) -> list[np.ndarray]:
    """From grey, RGB or RGBA, in 8 bits, up to 16 bits, or floats from 0 to 1 or to 255. All get the same scale."""
    arrays = [np.asarray(picture) for picture in pictures]
    for array in arrays:
        if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)) or array.dtype.kind not in "uif":
            raise InputError(f"expected an H×W×3 RGB or H×W grey image, not {array.dtype} of shape {array.shape}")
        check_size(array.shape[1], array.shape[0], limit)
    deep = [np.nan_to_num(np.atleast_3d(array)[..., :3], posinf=0) for array in arrays if array.dtype != np.uint8]
    if deep:
        gain = 255 / _white_level(deep)
        scaled = (cv2.convertScaleAbs(array.clip(0).astype(np.float32), alpha=gain) for array in deep)
        arrays = [array if array.dtype == np.uint8 else next(scaled) for array in arrays]
    return [_with_three_channels(array) for array in arrays]


def _white_level(arrays: list[np.ndarray]) -> int:
    """Drivers put 10 or 12 bits into 16 without saying so: the brightest pixels tell the depth, hot ones aside."""

    def fits(level: int) -> bool:
        return all(np.count_nonzero(array > level) <= HOT_SHARE * array.size for array in arrays)

    if arrays[0].dtype.kind == "f" and fits(BRIGHTEST_UNIT_FLOAT):
        return 1
    levels = [2**bits - 1 for bits in BIT_DEPTHS]
    return next(filter(fits, levels), levels[-1])


def _with_three_channels(array: np.ndarray) -> np.ndarray:
    channels = array.shape[2] if array.ndim == 3 else 1
    if channels == 3:
        return np.ascontiguousarray(array)
    return cv2.cvtColor(array, cv2.COLOR_RGBA2RGB if channels == 4 else cv2.COLOR_GRAY2RGB)


def shrunk(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """To a height and width, averaging the pixels. Exact halving is by far OpenCV's quickest way to do that."""
    target = size
    while (
        2 * target[0] <= LARGEST_ENLARGEMENT * image.shape[0] and 2 * target[1] <= LARGEST_ENLARGEMENT * image.shape[1]
    ):
        target = 2 * target[0], 2 * target[1]
    image = cv2.resize(image, target[::-1], interpolation=cv2.INTER_LINEAR)
    while image.shape[:2] != size:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def size_within(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """The width and height at which a picture of this shape just fits into a square."""
    height, width = shape[:2]
    longest = max(height, width)
    return max(round(side * width / longest), 1), max(round(side * height / longest), 1)


def is_blank(rgb: np.ndarray) -> bool:
    """Whether a frame is as flat as a capped or blinded lens makes it, sensor noise aside."""
    stride = max(max(rgb.shape) // 512, 1)
    coarse = cv2.blur(np.ascontiguousarray(rgb[::stride, ::stride, 1]), (7, 7))
    return int(coarse.max()) - int(coarse.min()) < BLANK_CONTRAST
