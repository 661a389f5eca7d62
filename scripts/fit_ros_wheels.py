"""Fits the ROS wheels to the venv that they are in. `make` runs it; a ROS distribution has no need of it."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

PACKAGE = "pano_stereo_depth"
VENV, SITE = Path(sys.prefix), Path(sysconfig.get_path("purelib"))


def mend_cmake_exports() -> None:
    """They name the Python and NumPy headers of the machine that built the wheels."""
    includes = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for export in VENV.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = export.read_text()
        if (mended := re.sub(r'"/opt/python/[^"]*"', lambda _: includes, text)) != text:
            export.write_text(mended)


def link_workspace(prefix: Path) -> None:
    """Lets the executables in the venv find the built messages, with nothing sourced."""
    links = {SITE / PACKAGE: next(prefix.glob(f"**/*-packages/{PACKAGE}"))}
    links |= {VENV / "lib" / library.name: library for library in prefix.glob("lib/*.so")}
    for link, target in links.items():
        link.unlink(missing_ok=True)
        link.symlink_to(target)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        link_workspace(Path(sys.argv[1]).resolve())
    else:
        mend_cmake_exports()
