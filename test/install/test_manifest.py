"""package.xml, from which rosdep installs what the launch files need."""

import ast
import re
from xml.etree import ElementTree

from checkout import PACKAGES, ROOT

MANIFEST = ElementTree.parse(ROOT / "package.xml").getroot()
AT_RUN_TIME = {element.text for element in MANIFEST if element.tag in ("depend", "exec_depend")}


def launch_code():
    """The launch files, and the modules that hold their shared parts."""
    modules = [path for name in PACKAGES for path in (ROOT / name).rglob("*.py")]
    texts = [path.read_text() for path in (*ROOT.glob("launch/*.py"), *modules)]
    return [ast.parse(text) for text in texts if re.search(r"^(from|import) launch(_ros)?\b", text, re.MULTILINE)]


def test_every_package_that_a_launch_file_starts_is_declared():
    started = {
        node.value.value
        for code in launch_code()
        for node in ast.walk(code)
        if isinstance(node, ast.keyword) and node.arg == "package" and isinstance(node.value, ast.Constant)
    }
    assert "rviz2" in started and started | {"ros2launch"} <= AT_RUN_TIME


def test_rvizs_plugins_are_declared():
    plugins = set(re.findall(r"Class: (\w+)/", (ROOT / "config/depth.rviz").read_text()))
    assert plugins and plugins <= AT_RUN_TIME


def test_pip_and_ros_give_one_version():
    assert f'\nversion = "{MANIFEST.findtext("version")}"\n' in (ROOT / "pyproject.toml").read_text()
