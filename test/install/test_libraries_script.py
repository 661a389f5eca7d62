"""scripts/install_libraries.py, on a made-up system and a project with next to no libraries."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from checkout import ROOT
from user import Shell, bare_environment

SCRIPT = ROOT / "scripts/install_libraries.py"
PROJECT = '[project]\ndependencies = ["{}"]\n[project.optional-dependencies]\ntrain = ["tabulate"]\n'


def plant(site, name, version, package):
    """As if pip had installed it."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{package}/__init__.py": "",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/top_level.txt": package,
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in (*files, f"{info}/RECORD"))
    for file, text in files.items():
        (site / file).parent.mkdir(exist_ok=True)
        (site / file).write_text(text)


def test_it_leaves_the_systems_python_alone():
    done = subprocess.run([Path(sys.base_prefix) / "bin/python3", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 1 and "is the system's Python" in done.stderr


def test_it_keeps_pytorch_and_numpy_1_and_removes_an_old_copy(tmp_path):
    venv.create(tmp_path / "venv", symlinks=True, with_pip=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "venv"}))
    plant(site, "UNKNOWN", "0.0.0", "depth_core")
    plant(site, "torch", "2.5.0a0+872d972e41.nv24.8", "torch")
    (tmp_path / "scripts").mkdir()
    shutil.copy(SCRIPT, tmp_path / "scripts")
    (tmp_path / "own.txt").write_text("tabulate==0.9.0\n")
    shell = Shell(tmp_path, bare_environment(tmp_path / "home", tmp_path / "venv/bin"))
    shell.run(f"pip config --user set global.constraint {tmp_path}/own.txt")
    system = "script.system_version = lambda name: '1.21.5' * (name == 'numpy')"
    install = f'python -c "import scripts.install_libraries as script; {system}; script.main()"'

    (tmp_path / "pyproject.toml").write_text(PROJECT.format("torch>=2.3"))
    shell.run(f"{install} train")
    assert not (site / "depth_core").exists() and (site / "tabulate-0.9.0.dist-info").exists()
    with pytest.raises(AssertionError, match=r"\(constraint\) numpy<2"):
        shell.run("pip install 'numpy>=2'")

    (tmp_path / "pyproject.toml").write_text(PROJECT.format("torch>=2.6"))
    with pytest.raises(AssertionError, match="first install a PyTorch that it allows"):
        shell.run(install)
    assert [path.name for path in site.glob("torch-*")] == ["torch-2.5.0a0+872d972e41.nv24.8.dist-info"]
