"""Fits the ROS wheels to the venv that they are in. `make` runs it; a ROS distribution has no need of it."""

import argparse
import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

VENV, SITE = Path(sys.prefix), Path(sysconfig.get_path("purelib"))


def mend_cmake_exports(wheels: Path) -> None:
    """They name the Python and NumPy headers of the machine that built the wheels."""
    includes = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for export in wheels.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = export.read_text()
        if (mended := re.sub(r'"/opt/python/[^"]*"', lambda _: includes, text)) != text:
            export.write_text(mended)


def keep_includes_private(wheels: Path) -> None:
    """As upstream's generator does. CMake refuses to export NumPy's headers from a venv in the source tree."""
    generator = wheels / "share/rosidl_generator_py/cmake/rosidl_generator_py_generate_interfaces.cmake"
    text = generator.read_text()
    if (mended := text.replace("PUBLIC ${Python3_INCLUDE_DIRS}", "PRIVATE ${Python3_INCLUDE_DIRS}")) != text:
        generator.write_text(mended)


def link_workspace(prefix: Path) -> None:
    """Lets the executables in the venv find the built messages, with nothing sourced."""
    links = {SITE / prefix.name: next(prefix.glob(f"**/*-packages/{prefix.name}"))}
    links |= {VENV / "lib" / library.name: library for library in prefix.glob("lib/*.so")}
    for link, target in links.items():
        link.unlink(missing_ok=True)
        link.symlink_to(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", nargs="*", type=Path, help="Built packages, to link into the venv instead.")
    parser.add_argument("--wheels", type=Path, default=VENV, help="Their prefix, if it is not the venv.")
    options = parser.parse_args()
    for prefix in options.built:
        link_workspace(prefix.resolve())
    if not options.built:
        mend_cmake_exports(options.wheels)
        keep_includes_private(options.wheels)
