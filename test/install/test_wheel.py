"""The wheel, built from the tracked files and installed where the checkout cannot be seen."""

import ast
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from checkout import PACKAGES, ROOT, differences, documented_steps, export_tracked, package_files
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from photographs import Photographs
from user import Shell, bare_environment, run_readme_command

COMMANDS = [step for step in documented_steps(ROOT / "README.md", "**Without ROS") if step.startswith("psdepth")]


def required(distribution, extras=("",)):
    requirements = map(Requirement, distribution.requires or [])
    return {
        canonicalize_name(requirement.name)
        for requirement in requirements
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in extras)
    }


def link_libraries(names, site):
    """These, and what they require, from this venv: far quicker than installing them."""
    pending, linked = set(names), set()
    while pending:
        linked.add(name := pending.pop())
        library = metadata.distribution(name)
        pending |= required(library) - linked
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(library.locate_file(top))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return export_tracked(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def site(source, tmp_path_factory):
    """Of a new venv, with the wheel and its base dependencies alone."""
    prefix = tmp_path_factory.mktemp("venv")
    venv.create(prefix, symlinks=True)
    leftover = source / "build/lib/depth_core/deleted_since.py"
    leftover.parent.mkdir(parents=True)
    leftover.touch()
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", prefix, source], check=True)
    python = prefix / "bin/python"
    install = [*pip, "--python", python, "install", "--no-deps", *prefix.glob("*.whl")]
    subprocess.run(install, env=bare_environment(prefix / "home", python.parent), check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    link_libraries(required(own_metadata(site)), site)
    return site


def own_metadata(site):
    return next(iter(metadata.distributions(name="pano_stereo_depth", path=[str(site)])))


@pytest.fixture(scope="module")
def shell(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    return Shell(folder, bare_environment(folder / "home", site.parents[2] / "bin"))


@pytest.fixture(scope="module")
def photographs(shell):
    photographs = Photographs(shell.folder)
    for command in photographs.CONVERSIONS:
        shell.run(command)
    photographs.join_bags()
    return photographs


def test_it_holds_every_tracked_file_of_the_packages_and_no_leftover(source, site):
    assert differences(source, site) == []
    assert {name.partition("/")[0] for name in package_files(site)} == set(PACKAGES)
    tracked = {
        path.parent.name for pattern in ("*/__init__.py", "training/*/__init__.py") for path in source.glob(pattern)
    }
    assert tracked - {"test"} == set(PACKAGES)


def test_the_weights_are_small_enough_to_ship(site):
    sizes = [len(data) for name, data in package_files(site).items() if name.endswith(".safetensors")]
    assert len(sizes) >= 2 and max(sizes) <= 25e6


def test_neither_ros_nor_an_extra_can_be_seen(shell):
    names = ["rclpy", "onnx", "numba", "trimesh", "accelerate", "torch"]
    question = f"from importlib.util import find_spec; print(*filter(find_spec, {names}))"
    assert shell.run(f'python3 -c "{question}"').split() == ["torch"]


@pytest.mark.parametrize("name", ["stereo", "pano", "bag"])
def test_the_readmes_command_gives_metres_on_the_fast_path(shell, photographs, site, name):
    (command,) = (command for command in COMMANDS if command.split()[1] == name)
    assert "off" in run_readme_command(shell, command, photographs, site)


def imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_library_is_declared(site):
    """For pip, or else in package.xml. The packages that a robot runs may not lean on an extra."""
    own, providers = own_metadata(site), metadata.packages_distributions()
    from_ros = (ROOT / "package.xml").read_text()
    undeclared = set()
    for name, code in package_files(site).items():
        offline = name.startswith(("psdepth_training", "depth_tools"))
        declared = required(own, ("train", "export") if offline else ("",))
        for module in set(imported_by(code) if name.endswith(".py") else ()) - {*sys.stdlib_module_names, *PACKAGES}:
            if (
                not declared & set(map(canonicalize_name, providers.get(module, [module])))
                and f">{module}<" not in from_ros
            ):
                undeclared.add((name, module))
    assert undeclared == set()
