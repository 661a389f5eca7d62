"""Which copy of the code is running."""

from pathlib import Path

VERSION = "0.2.0"


def running_copy() -> str:
    return f"pano_stereo_depth {VERSION} in {Path(__file__).resolve().parents[1]}"
