"""Videos, through the FFmpeg that OpenCV comes with."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.pictures.arrays import check_size

from .shots import FIRST_STAMP, USUAL_RATE, Footage, Shot
from .tally import warn

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mts", ".ts", ".h264", ".mjpeg", ".insv")
SAME_MOMENT = 0.25  # of the time between two frames of the faster video
MISCOUNT = 0.02  # Some containers give only a duration, which the sound may lengthen.


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.open("rb").close()  # OpenCV would not say why it cannot.
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise InputError(self._unreadable())
        check_size(*(round(self._capture.get(side)) for side in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)))
        self.promised = max(round(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.period = round(1e9 / (rate if rate > 0 else USUAL_RATE))  # nanoseconds
        self.number = -1  # of the current frame
        self.time = -self.period  # nanoseconds from the start

    def advance(self) -> bool:
        if not self._capture.grab():
            if self.number < 0:
                raise InputError(self._unreadable())
            if self.promised - (self.number + 1) > max(MISCOUNT * self.promised, 1):
                warn(f"{self.path} ends after {self.number + 1} of the {self.promised} frames that it promises")
            return False
        self.number += 1
        time = round(self._capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        self.time = time if time > self.time else self.time + self.period  # A bare stream has no times.
        return True

    def picture(self) -> np.ndarray:
        is_decoded, bgr = self._capture.retrieve()
        if not is_decoded:
            raise InputError(self._unreadable())
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def _unreadable(self) -> str:
        return f"cannot read the video {self.path}: copy it again if it is cut short, or else export it as H.264"


def video_footage(paths: Sequence[Path], stride: int) -> Footage:
    """Of one video, or of a left and a right one that start together."""
    videos = [Video(path) for path in paths]
    shots = (
        Shot(f"{videos[0].number:06}", FIRST_STAMP + videos[0].time, tuple(video.picture() for video in videos))
        for _ in islice(_moments(videos), 0, None, stride)
    )
    return Footage(shots, math.ceil(videos[0].promised / stride), paths, is_video=True)


def _moments(videos: Sequence[Video]) -> Iterator[None]:
    """Stops wherever all the videos show the same time."""
    tolerance = SAME_MOMENT * min(video.period for video in videos)
    running, behind, moments = list(videos), list(videos), 0
    while running:
        ended = [video for video in behind if not video.advance()]
        running = [video for video in running if video not in ended]
        earliest = min((video.time for video in running), default=0)
        behind = [video for video in running if video.time <= earliest + tolerance]
        if len(behind) == len(videos):
            moments += 1
            yield
    for video in videos:
        if alone := video.number + 1 - moments:
            warn(f"{alone} frames of {video.path} are left out, since the other video has none at their times")
