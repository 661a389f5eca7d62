"""The package in a colcon workspace, built as on a ROS distribution."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from checkout import differences, export_tracked, package_files
from user import Shell, bare_environment

VENV = Path(sys.prefix)
pytestmark = pytest.mark.skipif(
    not (find_spec("colcon_core") and (VENV / "share/rosidl_generator_py").is_dir()),
    reason="the ROS wheels are not installed: run `make test`",
)
OLD_FILES = ("depth_core/old/module.py", "training/psdepth_training/old.py", "launch/old.launch.py")


def test_the_message_generator_keeps_its_includes_private_as_upstreams_does():
    generator = (VENV / "share/rosidl_generator_py/cmake/rosidl_generator_py_generate_interfaces.cmake").read_text()
    assert "PRIVATE ${Python3_INCLUDE_DIRS}" in generator and "PUBLIC ${Python3_INCLUDE_DIRS}" not in generator


@pytest.mark.parametrize("options", ["", "--symlink-install --merge-install"])
def test_an_upgrade_leaves_only_the_new_code(tmp_path, options):
    source = export_tracked(tmp_path / "src/pano_stereo_depth")
    ros = {"AMENT_PREFIX_PATH": str(VENV), "CMAKE_PREFIX_PATH": str(VENV)}
    shell = Shell(tmp_path, bare_environment(tmp_path / "home", VENV / "bin") | ros)
    for name in OLD_FILES:
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).touch()
    shell.run(f"colcon build {options}")
    prefix = tmp_path / "install" / ("" if options else "pano_stereo_depth")
    (site,) = prefix.glob("lib/python3*/site-packages")
    assert "depth_core/old/module.py" in package_files(site)

    (site / "neighbour.py").touch()
    shutil.rmtree(source / "depth_core/old")
    for name in OLD_FILES[1:]:
        (source / name).unlink()
    sources = package_files(source, source / "training")
    shell.run(f"colcon build {options}")
    assert package_files(source, source / "training") == sources and differences(source, site) == []
    assert not list(prefix.rglob("old*")) and (site / "neighbour.py").exists()
    assert (prefix / "share/pano_stereo_depth/launch/both.launch.py").is_file()

    # The venv has the checkout's copy too, as it has for those who also ran `pip install`.
    shell.run("source install/setup.bash")
    assert shell.run("command -v psdepth").strip() == str(prefix / "bin/psdepth")
    assert str(source if options else site) in "".join(shell.run("psdepth --version").split())
    # A spawned worker imports the script, which must not then run the command again.
    assert shell.run(f"python3 -c 'import runpy; runpy.run_path(\"{prefix}/bin/psdepth\")'") == ""
    assert shell.run("python3 -c 'import depth_core; print(depth_core.__file__)'").startswith(str(site))
    script = """
from pano_stereo_depth.msg import Plane
from rclpy.serialization import deserialize_message, serialize_message
print(deserialize_message(serialize_message(Plane(area=2.5)), Plane).area)
"""
    assert shell.run(f"python3 -c '{script}'").strip() == "2.5"
