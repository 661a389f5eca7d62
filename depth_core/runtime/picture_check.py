"""Refuses frames once their pictures have shown, often enough, that the camera is set up wrongly."""

from ..errors import InputError
from .frame import Frame

CONVINCING_FAULTS = 3  # frames in a row: a false refusal would blind a moving robot


class PictureCheck:
    def __init__(self, convincing_faults: int) -> None:
        self._convincing_faults = convincing_faults
        self._faults_in_a_row = 0

    @property
    def doubts_the_camera(self) -> bool:
        return self._faults_in_a_row > 0

    def inspect(self, frame: Frame) -> None:
        fault = frame.fault() if frame.settings.check_pictures else ""
        self._faults_in_a_row = self._faults_in_a_row + 1 if fault else 0
        if self._faults_in_a_row >= self._convincing_faults:
            raise InputError(f"{fault}. If that is mistaken, turn check_pictures off")
