"""Shots as rectified pairs, by the options that `psdepth stereo` and `convert` share."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from depth_core.errors import InputError
from hsm_stereo_ros.rig.calibration_files import CalibrationFile
from hsm_stereo_ros.rig.pair import StereoPair
from hsm_stereo_ros.rig.rectifier import Rectifier
from hsm_stereo_ros.settings import StereoNodeSettings

from ..arguments.settings import given_settings
from .layouts import layout_of, own_calibration
from .shots import Shot

TAKEN_AS_BOTH = "A lone picture is taken as both views side by side: if it is only the left, give the right too"


class PairMaker:
    def __init__(self, paths: Sequence[Path], options: Namespace) -> None:
        """One folder may bring its own calibration, and a calibration its own search range."""
        self._name = str(paths[0])
        layout = layout_of(paths[0]) if len(paths) == 1 else None
        files = options.calib or (own_calibration(paths[0]) if len(paths) == 1 else [])
        self.calibration = CalibrationFile(files, layout.colour if layout else None) if files else None
        given = given_settings(options, StereoNodeSettings)
        if self.calibration:
            given.setdefault("max_disparity", self.calibration.max_disparity)
        self.settings = StereoNodeSettings.checked(**given)
        self._rectifier = Rectifier()

    def pair(self, shot: Shot, pictures: Sequence[np.ndarray]) -> StereoPair:
        name = str(shot.sources[0]) if isinstance(shot.sources[0], Path) else self._name
        try:
            return self._rectifier.pair(pictures, self.calibration, self.settings, name, shot.stamp)
        except InputError as error:
            if len(pictures) == 2:
                raise
            raise InputError(f"{error}. {TAKEN_AS_BOTH}") from error
