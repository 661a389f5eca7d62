"""The repository as a user gets it."""

import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("depth_core", "depth_tools", "hsm_stereo_ros", "pano_depth_ros", "psdepth_training")


def export_tracked(folder: Path) -> Path:
    """The tracked files, with their uncommitted changes."""
    for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


def export_commit(folder: Path, commit: str) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "--extract", "--touch"], input=archive, cwd=folder, check=True)
    return folder


def package_files(*parents: Path) -> dict[str, bytes]:
    """Every file of the Python packages that lie in these folders, through links too."""
    files = {}
    for parent in parents:
        pending = [parent / name for name in PACKAGES if (parent / name).exists()]
        while pending:
            if not (path := pending.pop()).is_dir():
                files[str(path.relative_to(parent))] = path.read_bytes()
            elif path.name != "__pycache__":
                pending += path.iterdir()
    return files


def differences(source: Path, installed: Path) -> list[str]:
    """The package files that an installed copy lacks, adds or alters."""
    wanted, found = package_files(source, source / "training"), package_files(installed)
    return sorted(name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name))


def documented_steps(page: Path, after: str) -> list[str]:
    """The lines of the first shell block that follows these words."""
    block = re.search(rf"{re.escape(after)}.*?```sh\n(.*?)```", page.read_text(), re.DOTALL)
    assert block, f"{page} has no commands after {after!r}"
    return [line for line in block[1].splitlines() if line.strip()]
