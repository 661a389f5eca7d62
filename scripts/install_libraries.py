"""Installs this package's libraries in a venv, beside a ROS distribution. Run it with that venv's Python.

The package itself stays out of the venv, so that the colcon workspace holds the only copy.
"""

import argparse
import subprocess
import sys
import sysconfig
from ast import literal_eval
from importlib import import_module, invalidate_caches, metadata
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
VENV_SITE = sysconfig.get_path("purelib")
SYSTEM_PYTHON = Path(sys.base_prefix) / f"bin/python{sysconfig.get_python_version()}"


def pip(*arguments: str, failure: str = "pip failed: see above") -> None:
    if subprocess.run([sys.executable, "-m", "pip", *arguments]).returncode:
        sys.exit(f"error: {failure}")


def read_project() -> dict[str, Any]:
    reader = "tomllib" if sys.version_info >= (3, 11) else "tomli"
    if reader == "tomli":
        pip("install", "--quiet", reader)
        invalidate_caches()
    return import_module(reader).loads(PROJECT.read_text(encoding="utf-8"))["project"]


def system_version(library: str) -> str:
    """Outside the venv. Empty if the system has none."""
    question = f"from importlib.metadata import version; print(version({library!r}))"
    return subprocess.run([SYSTEM_PYTHON, "-I", "-c", question], capture_output=True, text=True).stdout.strip()


def held_numpy() -> list[str]:
    """cv_bridge, matplotlib and NVIDIA's PyTorch fail to import under a newer major NumPy than they were built on."""
    if not (version := system_version("numpy")):
        return []
    limit, file = f"numpy<{int(version.partition('.')[0]) + 1}", Path(sys.prefix) / "system-numpy.txt"
    file.write_text(f"{limit}\n")
    # As the venv's own setting, it also holds for whatever the user installs later.
    pip("config", "--site", "set", "install.constraint", " ".join(dict.fromkeys([*own_constraints(), file.as_uri()])))
    return [limit]


def own_constraints() -> list[str]:
    """The files that the user's pip already follows, which the venv's setting would otherwise replace."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    settings = dict(line.partition("=")[::2] for line in listed.splitlines())
    return literal_eval(settings.get("install.constraint") or settings.get("global.constraint", "''")).split()


def held_pytorch() -> list[str]:
    """A PyTorch that is already there may be the only one that can use the GPU, as on a Jetson."""
    try:
        version = metadata.version("torch")
    except metadata.PackageNotFoundError:
        return []
    if (hidden := system_version("torch")) not in ("", version):
        print(
            f"warning: this venv's PyTorch {version} hides the system's {hidden}. "
            f"To use the system's, run: {sys.executable} -m pip uninstall torch",
            file=sys.stderr,
        )
    return [f"torch=={version}"]


def remove_copies() -> None:
    """By their files, since an old pip installed this package under the name UNKNOWN."""
    for installed in list(metadata.distributions(path=[VENV_SITE])):
        if "depth_core" in (installed.read_text("top_level.txt") or "").split():
            pip("uninstall", "--yes", installed.metadata["Name"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help="`train` or `export`, to add their libraries.")
    extras = parser.parse_args().extras
    if sys.prefix == sys.base_prefix:
        sys.exit(f"error: {sys.executable} is the system's Python: run this with a venv's, as the README shows")
    project = read_project()
    optional = project["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in optional]:
        parser.error(f"there is no extra {unknown[0]}: choose from {', '.join(optional)}")
    libraries = [*project["dependencies"], *(library for extra in extras for library in optional[extra])]

    pip("install", "--quiet", "pip>=24")  # Ubuntu 22.04's builds with the system's setuptools, which is too old.
    numpy, pytorch = held_numpy(), held_pytorch()
    advice = f". If it found a conflict with {pytorch[0]}, first install a PyTorch that it allows" if pytorch else ""
    pip("install", *libraries, *numpy, *pytorch, failure=f"pip failed: see above{advice}")
    remove_copies()


if __name__ == "__main__":
    main()
