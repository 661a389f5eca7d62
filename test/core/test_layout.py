"""The packages' imports, read from their source. Those inside functions count too."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ["depth_core", "hsm_stereo_ros", "pano_depth_ros", "training/psdepth_training", "depth_tools"]  # lowest first
PACKAGES = [Path(folder).name for folder in FOLDERS]
ROS = re.compile(r"rclpy|rcl_\w+|ament_\w+|rosidl_\w+|launch(_\w+)?|\w+_msgs(_py)?|message_filters|cv_bridge|tf2_\w+")
MAY_IMPORT_ROS = (
    "depth_core.ros",
    "hsm_stereo_ros.node",
    "pano_depth_ros.node",
    "depth_tools.live.node_process",
    "depth_tools.commands.play",
)


def source_files():
    """By module name."""
    files = {}
    for folder in FOLDERS:
        for path in (ROOT / folder).rglob("*.py"):
            parts = path.relative_to((ROOT / folder).parent).with_suffix("").parts
            files[".".join(parts).removesuffix(".__init__")] = path
    return files


FILES = source_files()


def folder_of(module):
    return module if FILES[module].name == "__init__.py" else module.rpartition(".")[0]


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), folder_of(module))
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in FILES else source


@pytest.fixture(scope="module")
def imports():
    """Pairs of a module and what it imports."""
    pairs = {(module, imported) for module in FILES for imported in imported_by(module)}
    assert ("hsm_stereo_ros.pipeline", "hsm_stereo_ros.estimator") in pairs
    return sorted(pairs)


def cycle_in(edges):
    graph = defaultdict(set)
    for start, end in edges:
        if start != end:
            graph[start].add(end)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def package_of(module):
    return module.partition(".")[0]


def test_no_modules_import_each_other(imports):
    assert cycle_in(imports) is None


def test_no_folders_import_each_other(imports):
    """A loose module beside folders stands for itself: some are above those folders, and some below."""

    def part_of(module):
        return module if folder_of(module) in PACKAGES else folder_of(module)

    def top_part_of(module):
        return ".".join(module.split(".")[:2])

    own = [(module, imported) for module, imported in imports if imported in FILES]
    assert cycle_in((top_part_of(module), top_part_of(imported)) for module, imported in own) is None
    # A folder may both use and serve those inside it.
    parts = [(part_of(module), part_of(imported)) for module, imported in own]
    apart = [(a, b) for a, b in parts if not a.startswith(f"{b}.") and not b.startswith(f"{a}.")]
    assert cycle_in(apart) is None


def test_imports_point_one_way(imports):
    upwards = [
        (module, imported)
        for module, imported in imports
        if package_of(imported) in PACKAGES[PACKAGES.index(package_of(module)) + 1 :]
    ]
    assert upwards == []


def test_only_the_nodes_and_what_talks_to_them_import_ros(imports):
    users = {module for module, imported in imports if ROS.fullmatch(package_of(imported))}
    assert "depth_core.ros.node" in users
    assert {module for module in users if not module.startswith(MAY_IMPORT_ROS)} == set()


def test_files_and_bags_need_neither_ros_nor_training(imports):
    reached = set()
    pending = {f"depth_tools.{name}" for name in ("__main__", "commands.stills", "commands.bag", "commands.convert")}
    while pending:
        reached |= pending
        pending = {imported for module, imported in imports if module in pending} - reached
    libraries = set(map(package_of, reached))
    assert "torch" in libraries
    assert not any(map(ROS.fullmatch, libraries)) and "psdepth_training" not in libraries


def test_help_needs_no_pytorch():
    script = "import sys; sys.modules['torch'] = None; from depth_tools.__main__ import main; main(['--help'])"
    assert "stereo" in subprocess.check_output([sys.executable, "-c", script], text=True)
