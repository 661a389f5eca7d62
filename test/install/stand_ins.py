"""Follows the README on stand-ins for the systems that users have, and tries the lowest versions that are allowed.

It takes a commit, and not the working tree. The environments are kept, so a second run is also an upgrade.
"""

import argparse
import re
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import tomllib
from checkout import differences, documented_steps, export_commit, package_files
from packaging.requirements import Requirement
from packaging.version import Version
from systems import HUMBLE, SYSTEMS, StandIn, conda_prefix
from trial import Record, Trial
from user import HERE, Shell, bare_environment

TARGETS = (*SYSTEMS, "pip", "lowest")


def check_copy(source: Path, copy: Path, *others: Path) -> None:
    assert not (wrong := differences(source, copy)), f"{copy} differs from the source in {wrong}"
    assert not package_files(*others), f"there is a second copy in {others}"


def on_a_distribution(record: Record, options: argparse.Namespace) -> None:
    stand_in = StandIn(SYSTEMS[record.name], options.folder / record.name)
    record.step("build the stand-in", stand_in.build, needed=True)
    workspace = stand_in.home / "workspace"
    source = export_commit(workspace / "src/pano_stereo_depth", options.commit)
    shell = Shell(workspace, stand_in.environment | {"UPSTREAM": options.upstream})
    *steps, launch = documented_steps(source / "README.md", "**On a ROS 2 distribution")
    for step in steps:
        if not step.startswith("rosdep "):  # It needs apt and ROS's index; the stand-in has what it would install.
            typed = re.sub(r"/opt/ros/\w+", str(stand_in.ros), step)
            typed = typed.replace("source install/", f"source {workspace}/install/")  # Later commands run elsewhere.
            record.step(step, shell.run, typed, needed=True)

    copy = workspace / "install/pano_stereo_depth" / stand_in.site
    venv_site = stand_in.home / "depth-venv" / stand_in.site
    record.step("the workspace holds the only copy", check_copy, source, copy, venv_site)
    trial = Trial(record, shell, stand_in.home / "trial", source, copy)
    trial.files_and_bags()
    ros2 = "python3 -c 'import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())'"
    launch = launch.replace("ros2", ros2.replace("python3", str(stand_in.python)), 1).replace(" rviz:=true", "")
    trial.nodes(launch if options.upstream else None)
    trial.commands("ros")
    for step in documented_steps(source / "docs/install.md", "## Training and export"):
        record.step(step, shell.run, step, needed=True)
    trial.commands("export", "train")
    for name, python in (("outside", stand_in.python), ("inside", "python3")):
        command = f"{python} {HERE / 'system_libraries.py'} {stand_in.usr / stand_in.site}"
        record.step(f"the system's libraries, {name} the venv", shell.run, command)


def without_ros(record: Record, options: argparse.Namespace) -> None:
    """Ubuntu 22.04's Python and pip, and the newest libraries that they can have."""
    stand_in, home = StandIn(HUMBLE, options.folder / HUMBLE.name), options.folder / "pip"
    record.step("build the stand-in", stand_in.build, needed=True)
    source = export_commit(home / "pano_stereo_depth", options.commit)
    shell = Shell(source, bare_environment(home, stand_in.usr / "bin"))
    for step in documented_steps(source / "README.md", "**Without ROS"):
        for part in step.split(" && ") if not step.startswith("psdepth") else ():
            record.step(part, shell.run, part, needed=True)
    copy = Path(shell.run("python3 -c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))'").strip())
    record.step("the copy is complete", check_copy, source, copy)
    Trial(record, shell, home / "trial", source, copy).files_and_bags()


def check_lowest(requirements: list[str], site: Path) -> None:
    """A bound that cannot be installed has not been tried."""
    untried = []
    for requirement in map(Requirement, requirements):
        bounds = [Version(bound.version) for bound in requirement.specifier if bound.operator == ">="]
        version = Version(next(iter(metadata.distributions(name=requirement.name, path=[str(site)]))).version)
        if bounds != [Version(version.base_version)]:
            untried.append(f"{requirement} gave {version}")
    assert not untried, ", ".join(untried)


def at_the_lowest(record: Record, options: argparse.Namespace) -> None:
    """The base libraries alone, and then with the extras, which raise some of their bounds."""
    home = options.folder / "lowest"
    source = export_commit(home / "pano_stereo_depth", options.commit)
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    python = project["requires-python"].removeprefix(">=")
    if not (usr := home / f"python{python}").exists():
        conda_prefix(usr, f"python={python}", "uv")
    extras = project["optional-dependencies"]
    for name, chosen in (("base", []), ("extras", list(extras))):
        shell, venv = Shell(source, bare_environment(home, usr / "bin")), home / name
        shell.run(f"uv venv --allow-existing --python {usr}/bin/python {venv}")
        shell.run(f"source {venv}/bin/activate")
        flags = "".join(f" --extra {extra}" for extra in chosen)
        for step in (
            f"uv pip compile pyproject.toml --quiet --resolution lowest-direct{flags} > ../{name}.txt",
            f"uv pip sync --quiet ../{name}.txt",
            "uv pip install --quiet --no-deps --reinstall .",
        ):
            record.step(step, shell.run, step, needed=True)
        copy = venv / f"lib/python{python}/site-packages"
        requirements = [library for extra in chosen for library in extras[extra]] or project["dependencies"]
        record.step(f"the {name} are at their bounds", check_lowest, requirements, copy)
        trial = Trial(record, shell, home / f"{name}-trial", source, copy)
        if chosen:
            trial.commands(*chosen)
        else:
            trial.files_and_bags()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"Of {', '.join(TARGETS)}. Default: all.")
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/psdepth-stand-ins")
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--upstream", default="", help="A folder with ROS's launch, cv_bridge and the like.")
    parser.add_argument("--only", default="", help="After installing, run only the steps that match this pattern.")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    options.folder = options.folder.resolve()
    options.upstream = options.upstream and str(Path(options.upstream).resolve())
    failures = []
    for name in options.targets or TARGETS:
        record = Record(name, options.only)
        with suppress(InterruptedError):
            {"pip": without_ros, "lowest": at_the_lowest}.get(name, on_a_distribution)(record, options)
        failures += record.failures
    if failures:
        sys.exit("\n".join(["These steps failed:", *failures]))
    print("Every step passed." if options.upstream else "Every step passed. cv_bridge and ros2 launch need --upstream.")


if __name__ == "__main__":
    main()
