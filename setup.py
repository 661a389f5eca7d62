"""For pip. colcon builds through CMakeLists.txt, since messages need ament_cmake."""

import sys
from tempfile import TemporaryDirectory

import setuptools

# Ubuntu 22.04's pip builds with the system's setuptools, which would install "UNKNOWN" without its libraries.
if int(setuptools.__version__.partition(".")[0]) < 61:
    sys.exit(f"error: setuptools {setuptools.__version__} is too old. Run `pip install --upgrade pip`, and try again")

FOLDERS = {name: name for name in ("depth_core", "depth_tools", "hsm_stereo_ros", "pano_depth_ros")}
FOLDERS["psdepth_training"] = "training/psdepth_training"
PACKAGES = [f"{name}.{inner}" for name, folder in FOLDERS.items() for inner in setuptools.find_packages(folder)]

# setuptools never empties build/lib, so a module that was deleted since an earlier build would be in the wheel.
with TemporaryDirectory() as scratch:
    setuptools.setup(
        packages=[*FOLDERS, *PACKAGES],
        package_dir=FOLDERS,
        package_data={name: ["**/*"] for name in FOLDERS},
        exclude_package_data={"": ["*.pyc"]},
        include_package_data=False,
        options={"build": {"build_base": scratch}},
    )
