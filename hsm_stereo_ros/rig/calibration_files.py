"""Calibration files as people have them, each told by its structure."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from depth_core.errors import InputError

from .calibration import Calibration
from .formats import benchmarks, camera_info, kalibr, opencv, zed
from .formats.fields import Fields
from .formats.syntax import UnreadableError, read_ini, read_lines, read_tree

LARGEST_FILE = 1 << 20  # bytes
KNOWN = (
    "ROS's camera_info YAML, saved or echoed; OpenCV's FileStorage; Kalibr's camchain; EuRoC's sensor.yaml; "
    "a ZED's SN*.conf; Middlebury's and KITTI's calib.txt"
)
GIVE_BOTH = "give --calib twice, or two files in the calibration parameter, the left and then the right"

# From the pictures' size, if that is known, and whether they have colour.
Choice = Callable[[tuple[int, int] | None, bool], Calibration]


class CalibrationFile:
    """One file, or two that belong together. `colour` picks one of KITTI's rigs, where the pictures should not."""

    def __init__(self, paths: Sequence[Path], colour: bool | None = None) -> None:
        if len(paths) not in (1, 2):
            raise InputError("give one calibration file, or the left and then the right one")
        self._choose = lru_cache(maxsize=4)(_choice(paths))
        self._colour = colour
        self.max_disparity = self.for_pictures(None, True).max_disparity

    def for_pictures(self, size: tuple[int, int] | None, colour: bool) -> Calibration:
        return self._choose(size, colour if self._colour is None else self._colour)


def read_calibration(paths: Sequence[Path], colour: bool) -> Calibration:
    """For a data set's rectified pairs."""
    return CalibrationFile(paths).for_pictures(None, colour)


def _choice(paths: Sequence[Path]) -> Choice:
    texts = [_text(path) for path in paths]
    if len(paths) == 1:
        if zed.is_zed(texts[0]):
            sections = read_ini(paths[0], texts[0])
            return lambda size, _: zed.zed(sections, size)
        lines = read_lines(paths[0], texts[0])
        if benchmarks.is_middlebury(lines):
            return lambda *_: benchmarks.middlebury(lines)
        if benchmarks.is_kitti(lines):
            return lambda _, colour: benchmarks.kitti(lines, colour)
    calibration = _from_trees([_tree(path, text) for path, text in zip(paths, texts, strict=True)])
    return lambda *_: calibration


def _from_trees(files: Sequence[Fields]) -> Calibration:
    if all(map(opencv.is_opencv, files)):
        return opencv.opencv(files)
    if len(files) == 1:
        if kalibr.is_camchain(files[0]):
            return kalibr.camchain(files[0])
        raise InputError(f"{files[0].path} describes one camera: {GIVE_BOTH}")
    left, right = files
    if all(map(camera_info.is_camera_info, files)):
        return Calibration(camera_info.camera_info(left), camera_info.camera_info(right))
    if all(map(kalibr.is_euroc, files)):
        return kalibr.euroc(left, right)
    raise InputError(
        f"{left.path} and {right.path} are not two halves of one calibration: give one file that holds both cameras, "
        "or two of one kind"
    )


def _tree(path: Path, text: str) -> Fields:
    lines = read_lines(path, text)
    if zed.is_zed(text) or benchmarks.is_middlebury(lines) or benchmarks.is_kitti(lines):
        raise InputError(f"{path} holds both cameras: give it alone")
    try:
        fields = read_tree(path, text)
    except UnreadableError as error:
        mend = " (indent it with spaces, not tabs)" if "\n\t" in text else ""
        raise InputError(f"{path} is not a known calibration, since {error}{mend}. These are known: {KNOWN}") from error
    tests = camera_info.is_camera_info, opencv.is_opencv, kalibr.is_camchain, kalibr.is_euroc
    if not any(test(fields) for test in tests):
        raise InputError(f"{path} is not a known stereo calibration. These are known: {KNOWN}")
    return fields


def _text(path: Path) -> str:
    """In lower case, with plain line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read the calibration {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as that, in one of these forms: {KNOWN}") from error
    if len(text) > LARGEST_FILE:
        raise InputError(f"{path} is too large to be a calibration file: save it without maps or pictures")
    return text.lower().replace("\N{NO-BREAK SPACE}", " ")
