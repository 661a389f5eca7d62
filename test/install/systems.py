"""Builds stand-ins for the systems that robots run: a Python with that system's libraries, and a ROS beside it."""

import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from checkout import ROOT
from user import bare_environment


@dataclass(frozen=True)
class System:
    name: str
    python: str
    installers: str
    libraries: str
    opencv: str
    from_conda: str = ""
    compiled_matplotlib: str = ""


JAZZY = System(
    "jazzy",
    python="3.12",
    installers="pip==24.0 setuptools==68.1.2",
    libraries="numpy==1.26.4 scipy==1.11.4 contourpy==1.1.1 pillow==10.2.0 pyyaml==6.0.1 psutil==5.9.8 jinja2==3.1.2 "
    "packaging==24.0 pyparsing==3.1.1 python-dateutil==2.8.2 sympy==1.12 lz4==4.3.3",
    opencv="4.6.0.66",
    compiled_matplotlib="3.6.3",
)
HUMBLE = System(
    "humble",
    python="3.10",
    installers="pip==22.0.2 setuptools==59.6.0",
    libraries="numpy==1.21.5 scipy==1.8.0 matplotlib==3.5.1 pillow==9.0.1 psutil==5.9.0 jinja2==3.0.3 "
    "packaging==21.3 pyparsing==2.4.7 python-dateutil==2.8.1 sympy==1.9 lz4==3.1.10",
    opencv="4.5.4.60",
    from_conda="pyyaml=5.4.1",
)
# This build of PyTorch, like NVIDIA's, works only with NumPy 1, and not with one as old as Ubuntu's.
JETSON = replace(
    HUMBLE,
    name="jetson",
    libraries=HUMBLE.libraries.replace("numpy==1.21.5", "numpy==1.24.4"),
    opencv="4.8.0.76",
    from_conda="pyyaml=5.4.1 numpy=1.24.4 pytorch=2.3.0=cpu_generic_py310h0ab6cb9_0",
)
SYSTEMS = {system.name: system for system in (JAZZY, HUMBLE, JETSON)}


def conda_prefix(prefix: Path, *packages: str) -> None:
    create = ["micromamba", "create", "--quiet", "--yes", "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, "--prefix", prefix, *packages], check=True)


class StandIn:
    """`usr` stands for Ubuntu's /usr, `ros` for /opt/ros/<distribution>, and `home` for the user's own folder."""

    def __init__(self, system: System, folder: Path) -> None:
        self.system, self.folder = system, folder
        self.usr, self.ros, self.home = folder / "usr", folder / "ros", folder / "home"
        self.python = self.usr / "bin/python3"
        self.site = f"lib/python{system.python}/site-packages"

    @property
    def environment(self) -> dict[str, str]:
        return bare_environment(self.home, self.usr / "bin")

    def build(self) -> None:
        """Does nothing if it was built from the same description."""
        wheels = re.findall(r"^\w\S+", (ROOT / "requirements/ros.txt").read_text(), re.MULTILINE)
        stamp, description = self.folder / "built-from.txt", f"{self.system}\n{wheels}\n"
        if stamp.exists() and stamp.read_text() == description:
            return
        for part in (self.usr, self.ros, self.home):
            shutil.rmtree(part, ignore_errors=True)
        self._install_python()
        self._install_libraries([wheel for wheel in wheels if not wheel.startswith("ros-")])
        self._install_ros([wheel for wheel in wheels if wheel.startswith("ros-")])
        stamp.write_text(description)

    def _pip(self, *arguments: str | Path, **variables: str) -> None:
        subprocess.run([self.python, "-m", "pip", "--quiet", *arguments], env=self.environment | variables, check=True)

    def _install_python(self) -> None:
        headers = ["freetype", "qhull", "pkg-config"] if self.system.compiled_matplotlib else []
        conda_prefix(self.usr, f"python={self.system.python}", "pip", *headers, *self.system.from_conda.split())
        # A new venv gets its pip from ensurepip, which on Ubuntu holds the system's version.
        ensurepip = self.usr / f"lib/python{self.system.python}/ensurepip"
        self._pip("download", "--no-deps", "--dest", ensurepip / "_bundled", *self.system.installers.split())
        text = (ensurepip / "__init__.py").read_text()
        for name, version in (pin.split("==") for pin in self.system.installers.split()):
            text = re.sub(rf'(_{name.upper()}_VERSION = )".*"', rf'\1"{version}"', text)
        (ensurepip / "__init__.py").unlink()  # It is a hard link into conda's cache.
        (ensurepip / "__init__.py").write_text(text)

    def _install_libraries(self, colcon: list[str]) -> None:
        system = self.system
        pins = [*system.installers.split(), *system.libraries.split(), f"opencv-python-headless=={system.opencv}"]
        self._pip("install", *pins, *colcon, "wheel==0.42.0", "lark==1.1.9")
        if system.compiled_matplotlib:  # There is no wheel of it for this Python.
            options = self.folder / "mplsetup.cfg"
            options.write_text("[libs]\nsystem_freetype = True\nsystem_qhull = True\nenable_lto = False\n")
            self._pip("install", *pins, "setuptools_scm==7.1.0", "certifi")
            self._pip(
                *("install", "--no-build-isolation", *pins, f"matplotlib=={system.compiled_matplotlib}"),
                MPLSETUPCFG=str(options),
                CFLAGS=f"-O0 -I{self.usr}/include",
            )
        # pip cannot see apt's OpenCV, which has no metadata.
        shutil.rmtree(next((self.usr / self.site).glob("opencv_python_headless-*.dist-info")))

    def _install_ros(self, wheels: list[str]) -> None:
        self._pip("install", "--no-warn-script-location", "--prefix", self.ros, *wheels)
        fit = [self.python, ROOT / "scripts/fit_ros_wheels.py", "--wheels", self.ros]
        subprocess.run(fit, env=self.environment, check=True)
        site = self.ros / self.site
        (site / "ros_wheels_bootstrapper.pth").unlink()
        libraries = ":".join(map(str, [self.ros / "lib", *site.glob("ros_*.libs")]))
        (self.ros / "setup.bash").write_text(
            f"export AMENT_PREFIX_PATH={self.ros} CMAKE_PREFIX_PATH={self.ros} LD_LIBRARY_PATH={libraries}\n"
            f"export PYTHONPATH={site}${{UPSTREAM:+:$UPSTREAM}} PATH={self.ros}/bin:$PATH\n"
        )
        build = self.folder / "tf2_msgs"
        options = f"-Wno-dev -DCMAKE_INSTALL_PREFIX={self.ros} -DPython3_EXECUTABLE={self.python}"
        configure = f"cmake -S {ROOT}/requirements/tf2_msgs -B {build} {options}"
        script = f"source {self.ros}/setup.bash && {configure} && cmake --build {build} --target install"
        subprocess.run(["bash", "-c", script], env=self.environment, check=True, stdout=subprocess.DEVNULL)
