"""Types commands as a user would, in a shell that knows nothing of the checkout."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from checkout import ROOT
from photographs import Photographs

HERE = Path(__file__).parent
# What pip needs to reach its index. Nothing else of the caller's shell is passed on.
NETWORK_SETTINGS = re.compile(r"PIP_|UV_|HF_|SSL_|REQUESTS_|(https?|no)_proxy", re.IGNORECASE)


def bare_environment(home: Path, programs: Path) -> dict[str, str]:
    """A new user's, whose ROS processes stay on loopback."""
    home.mkdir(parents=True, exist_ok=True)
    return {
        "PIP_CACHE_DIR": str(Path.home() / ".cache/pip"),
        "UV_CACHE_DIR": str(Path.home() / ".cache/uv"),
        **{name: value for name, value in os.environ.items() if NETWORK_SETTINGS.match(name)},
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PATH": f"{programs}:/usr/bin:/bin",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(ROOT / "config/fastdds_loopback.xml"),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DOMAIN_ID": str(50 + os.getpid() % 49),
    }


@dataclass
class Shell:
    """What has been sourced stays in force for later commands."""

    folder: Path
    environment: dict[str, str]
    sourced: list[str] = field(default_factory=list)

    def script(self, command: str) -> list[str]:
        return ["bash", "-c", "\n".join([*self.sourced, command])]

    def run(self, command: str, timeout: float = 3600) -> str:
        done = subprocess.run(
            self.script(command),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == 0, f"`{command}` ended with {done.returncode}:\n{done.stdout[-4000:]}"
        if command.startswith("source "):
            self.sourced.append(command)
        return done.stdout


def run_readme_command(shell: Shell, command: str, photographs: Photographs, copy: Path) -> str:
    """It must give true metres, through OpenVINO, with no code but that in `copy`."""
    shell.run(f"python3 {HERE / 'observed.py'} {command}")
    observed = json.loads((shell.folder / "observed.json").read_text())
    strays = [file for file in observed["files"] if not Path(file).is_relative_to(copy)]
    assert observed["files"] and not strays, f"imported from outside {copy}: {strays}"
    assert observed["inferences"] >= (2 if " bag " in command else 1), "OpenVINO did not run"
    return photographs.check_readme_result(command)
