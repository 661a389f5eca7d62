"""Image and CompressedImage messages as arrays."""

import io
from collections.abc import Callable
from types import SimpleNamespace

import cv2
import numpy as np

from ..errors import InputError
from ..pictures.arrays import check_size
from ..pictures.files import read_picture
from .types import Message

Passthrough = Callable[[Message], np.ndarray]
FILE_STARTS = (b"\xff\xd8", b"\x89P", b"II", b"MM")  # JPEG, PNG, and TIFF in either byte order

# Encoding: channels, and the conversion to RGB. OpenCV's own Bayer names start a row lower than ROS's.
COLOUR_LAYOUTS = {
    "mono": (1, None),
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2RGB),
}
# Encoding: bits, channels and conversion.
ENCODINGS = {f"{name}{bits}": (bits, *layout) for name, layout in COLOUR_LAYOUTS.items() for bits in (8, 16)}
ENCODINGS |= dict.fromkeys(("yuv422", "uyvy"), (8, 2, cv2.COLOR_YUV2RGB_UYVY))
ENCODINGS |= dict.fromkeys(("yuv422_yuy2", "yuyv"), (8, 2, cv2.COLOR_YUV2RGB_YUYV))
OPENCV_LAYOUTS = {1: "mono", 3: "bgr", 4: "bgra"}
ENCODINGS |= {
    f"{bits}uc{channels}": ENCODINGS[f"{name}{bits}"] for channels, name in OPENCV_LAYOUTS.items() for bits in (8, 16)
}
# Their rows of brightness are followed by half as many of colour, which the height does not count.
TWO_PLANES = {"nv12": (8, 1, cv2.COLOR_YUV2RGB_NV12), "nv21": (8, 1, cv2.COLOR_YUV2RGB_NV21)}
ENCODINGS |= TWO_PLANES


def decode(message: Message, passthrough: Passthrough) -> np.ndarray:
    """RGB or grey, in the message's own bit depth. `passthrough` is a library's view of plain image data."""
    if hasattr(message, "format"):
        return _decompress(message)
    if message.encoding.lower() not in ENCODINGS:
        known = "rgb8, bgr8, rgba8, bgra8, mono8, mono16, Bayer, YUV 4:2:2, NV12 or NV21"
        raise InputError(f"the image encoding {message.encoding!r} is unknown: set the camera to {known}")
    bits, channels, conversion = ENCODINGS[message.encoding.lower()]
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_size(width, height)
    row, rows = width * channels * bits // 8, height
    if message.encoding.lower() in TWO_PLANES:
        rows += height // 2
        if len(message.data) == step * height and 2 * step >= 3 * width:
            step = width  # The driver spread the colour over the step, since the size must be step × height.
    if step < row or len(message.data) < step * rows:
        raise InputError(
            f"the image is truncated: {len(message.data)} bytes with step {step} "
            f"cannot hold {width}×{height} {message.encoding}"
        )
    # The libraries ignore row padding, and some fail on big-endian data, so they get neither.
    data = np.ascontiguousarray(np.frombuffer(message.data, np.uint8, step * rows).reshape(rows, step)[:, :row])
    plain = SimpleNamespace(
        width=width, height=rows, step=row, encoding=f"{bits}UC{channels}", is_bigendian=False, data=data.ravel()
    )
    pixels = passthrough(plain)
    return _converted(pixels.byteswap() if message.is_bigendian else pixels, conversion)


def _decompress(message: Message) -> np.ndarray:
    """image_transport's format is "ORIGINAL; CODEC compressed CONVERTED", or ends earlier if it converted nothing."""
    if bytes(message.data[:2]) not in FILE_STARTS:
        raise InputError(
            f"the compressed image (format {message.format!r}) is not JPEG, PNG or TIFF: "
            "decode video such as H.264 first"
        )
    pixels = read_picture(io.BytesIO(message.data), turn_upright=False)
    original, _, packing = message.format.lower().partition(";")
    stored = packing.partition("compressed")[2].strip() or original
    if stored.startswith("bayer") and stored in ENCODINGS and pixels.ndim == 2:
        _, _, conversion = ENCODINGS[stored]
        return _converted(pixels, conversion)
    if stored.startswith("rgb") and "tiff" in packing and pixels.ndim == 3:
        return _converted(pixels, cv2.COLOR_BGR2RGB)  # OpenCV's encoder took the red for blue.
    return pixels


def _converted(pixels: np.ndarray, conversion: int | None) -> np.ndarray:
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise InputError(
            f"an image of {pixels.shape[1]}×{pixels.shape[0]} cannot have that encoding: {error.err}"
        ) from error
