"""Calibrations after users' bug reports, through the command. They lie beside the real data."""

import cv2
import pytest
from field_cases import assert_metres

from depth_tools.__main__ import main

# A case's refusal, the options that its advice names, and then the wall's metres.
CASES = {
    "baseline-in-centimetres": ("centimetres.*set baseline", ["--baseline", "0.075"], 1.5),
    "positive-tx-advice-loop": (r"negate p\[3\].*set baseline", ["--baseline", "0.1"], 2),
    "gazebo-default-intrinsics": ("principal point.*far off the centre", [], None),
    "zed-conf": ("raw cameras at 672×376.*give raw images", [], None),
    "kalibr-camchain": ("", [], 2),
    "opencv-extrinsics": ("", [], 2),
    "rtabmap-yaml-header": ("", [], 2),
}


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_wall_or_advice_that_does(real_data, tmp_path, name):
    folder, (refusal, options, metres) = real_data.parent / "cases" / name, CASES[name]
    if not folder.is_dir():
        pytest.skip("there is no cases folder beside PSDEPTH_DATA")
    calibrations = [f"--calib={path}" for path in sorted(folder.iterdir()) if path.suffix not in (".png", ".md")]
    command = ["stereo", str(folder / "left.png"), str(folder / "right.png"), *calibrations, "-o", str(tmp_path)]
    if refusal:
        with pytest.raises(SystemExit, match=f"^error: .*{refusal}.*$"):
            main(command)
    if metres:
        main([*command, *options])
        assert_metres(cv2.imread(str(tmp_path / "depth.pfm"), cv2.IMREAD_UNCHANGED), metres)
