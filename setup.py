"""For pip. colcon builds through CMakeLists.txt, since messages need ament_cmake."""

from setuptools import find_packages, setup

RUNTIME = find_packages(include=["depth_*", "hsm_stereo_ros", "pano_depth_ros"])

setup(
    packages=[*RUNTIME, *find_packages("training")],
    package_dir={"psdepth_training": "training/psdepth_training"} | {name: name for name in RUNTIME if "." not in name},
    package_data={"": ["weights/*.safetensors", "recipes/*.yaml", "templates/*.html", "msg/*.msg"]},
    include_package_data=False,
)
