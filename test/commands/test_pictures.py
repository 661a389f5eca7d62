"""However a picture is stored or sent, it gives the clean picture."""

import io
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rosbags.image import image_to_cvimage
from scenes import texture

from depth_core.errors import InputError
from depth_core.messages.decoding import decode
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import encoded, read_picture

RGB = cv2.GaussianBlur(texture(96, 128, 0), (0, 0), 2)
GREY = np.repeat(RGB[..., 1:2], 3, 2)


def deep(picture, bits):
    return np.round(picture * ((2**bits - 1) / 255)).astype(np.uint16)


def with_alpha(picture):
    return np.dstack([picture, np.full(picture.shape[:2], 0xFFFF, np.uint16)])


def by_opencv(path, picture):
    order = [2, 1, 0, 3][: picture.shape[2]] if picture.ndim == 3 else slice(None)
    cv2.imwrite(str(path), picture[..., order])


CONTAINERS = {
    "colour.png": (RGB, by_opencv),
    "alpha.png": (RGB, lambda path, rgb: by_opencv(path, with_alpha(rgb))),
    "grey.png": (GREY, lambda path, rgb: by_opencv(path, rgb[..., 0])),
    "colour.tif": (RGB, by_opencv),
    "big-endian.tif": (RGB, lambda path, rgb: tifffile.imwrite(path, rgb, byteorder=">")),
    "big-endian-grey.tif": (GREY, lambda path, rgb: tifffile.imwrite(path, rgb[..., 0], byteorder=">")),
    "deflated.tif": (GREY, lambda path, rgb: tifffile.imwrite(path, rgb[..., 0], byteorder=">", compression="zlib")),
    "colour.ppm": (RGB, by_opencv),
    "grey.pgm": (GREY, lambda path, rgb: by_opencv(path, rgb[..., 0])),
    "colour.jp2": (
        RGB,
        lambda path, rgb: cv2.imwrite(str(path), rgb[..., ::-1], [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000]),
    ),
}


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("name", CONTAINERS)
def test_sixteen_bits_in_any_container_give_the_clean_picture(tmp_path, capfd, name, bits):
    clean, save = CONTAINERS[name]
    save(tmp_path / name, deep(clean, bits))
    assert np.array_equal(as_rgb(read_picture(tmp_path / name))[0], clean)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_cut_file_is_refused(tmp_path, name):
    clean, save = CONTAINERS[name]
    save(tmp_path / name, deep(clean, 16))
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:3000])
    with pytest.raises(InputError, match=f"^cannot read the picture .*{name}: .*$"):
        read_picture(tmp_path / name)


def test_a_deep_picture_is_turned_upright(tmp_path):
    tifffile.imwrite(tmp_path / "turned.tif", deep(RGB, 12)[::-1, ::-1], extratags=[(274, "H", 1, 3, True)])
    assert np.array_equal(as_rgb(read_picture(tmp_path / "turned.tif"))[0], RGB)


@given(st.sampled_from([8, 10, 12, 14]), st.integers(0, 0xFFFF), st.integers(0, 95), st.integers(0, 127))
def test_a_hot_pixel_changes_no_other(bits, value, row, column):
    frame = deep(RGB[..., 1], bits)
    frame[row, column] = value
    assert np.count_nonzero(as_rgb(frame)[0][..., 0] != RGB[..., 1]) <= 1


def test_alpha_says_nothing_of_the_bit_depth():
    assert np.array_equal(as_rgb(with_alpha(deep(RGB, 10)))[0], RGB)


def decoded(encoding, rows, height=96, step=None):
    data = np.ascontiguousarray(rows).view(np.uint8).ravel()
    fields = {"width": 128, "height": height, "step": step or len(data) // len(rows), "is_bigendian": False}
    return as_rgb(decode(SimpleNamespace(encoding=encoding, data=data, **fields), image_to_cvimage))[0]


@pytest.mark.parametrize(("encoding", "order"), [("nv12", [0, 1]), ("NV21", [1, 0])])
def test_two_planes_give_the_clean_picture_by_each_drivers_step(encoding, order):
    planes = cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_I420)
    rows = np.vstack([planes[:96], planes[96:].reshape(2, -1)[order].T.reshape(48, 128)])
    padded = np.pad(rows, ((0, 0), (0, 64)))
    for picture in (decoded(encoding, rows), decoded(encoding, padded), decoded(encoding, rows, step=192)):
        assert np.abs(picture - RGB.astype(int)).mean() < 3.5
    with pytest.raises(InputError, match="truncated"):
        decoded(encoding, rows[:96])


@pytest.mark.parametrize("encoding", ["8UC4", "16UC3", "16UC4"])
def test_opencvs_own_types_are_blue_first(encoding):
    bgr = RGB[..., ::-1] if encoding == "8UC4" else deep(RGB[..., ::-1], 12)
    assert np.array_equal(decoded(encoding, with_alpha(bgr).astype(bgr.dtype) if "C4" in encoding else bgr), RGB)


def decompressed(format_, pixels, suffix=".png"):
    data = cv2.imencode(suffix, pixels)[1].tobytes()
    return as_rgb(decode(SimpleNamespace(format=format_, data=data), None))[0]


def test_image_transports_formats_give_the_clean_picture():
    mosaic = np.take_along_axis(RGB, np.tile([[0, 1], [1, 2]], (48, 64))[..., None], 2)
    assert np.abs(decompressed("bayer_rggb8; png compressed ", mosaic) - RGB.astype(int)).mean() < 1.5
    assert np.array_equal(decompressed("bayer_rggb8; jpeg compressed mono8", RGB[..., 1]), GREY)
    assert np.array_equal(decompressed("rgb16; png compressed bgr16", deep(RGB[..., ::-1], 10)), RGB)
    assert np.array_equal(decompressed("rgb8; tiff compressed ", RGB, ".tiff"), RGB)
    assert np.array_equal(decompressed("bgr8; tiff compressed ", RGB[..., ::-1], ".tiff"), RGB)


@pytest.mark.parametrize("size", [(8, 60000), (100000, 8), (8000, 8000)])
def test_a_file_above_the_limits_is_refused_by_its_header(size):
    file = io.BytesIO()
    Image.new("1", size).save(file, "PNG")
    with pytest.raises(InputError, match="above the limit"):
        read_picture(io.BytesIO(file.getvalue()[:100]))


@given(st.sampled_from([".png", ".jpg", ".tiff", ".webp"]), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_corrupt_header_is_read_or_refused(suffix, position, noise):
    data = encoded(RGB, suffix)
    try:
        assert read_picture(io.BytesIO(data[:position] + noise + data[position + len(noise) :])).ndim in (2, 3)
    except InputError as error:
        assert "\n" not in str(error)
