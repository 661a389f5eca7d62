"""What a user does once the package is installed: the nodes, and every command."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from checkout import documented_steps
from photographs import README_HEIGHT, TOPICS, Photographs
from user import HERE, Shell, run_readme_command

BRIEFLY = "--set phases.0.steps=2 --set phases.0.batch=2 --set warmup_steps=1"
# By what they need beyond the base libraries: each command, and a file that it must write or words that it must print.
COMMANDS = {
    "base": {
        "check --device cpu --repeats 1 480x272:120 1024x512": "agreeing",
        "bench --repeats 1 160x96:32 --levels coarse --through python command bag": "hsm-lite coarse",
    },
    "ros": {
        "demo -o out/demo": "out/demo/report.html",
        "bench --repeats 1 160x96:32 --levels coarse --through node": "node",
        "soak --minutes 0.5": "0 wrong stamps",
    },
    "export": {
        "export 480x272:40 -o out/stereo_onnx": "out/stereo_onnx/stereo.onnx",
        "export pano -o out/pano_onnx": "out/pano_onnx/pano.onnx",
    },
    "train": {
        "render stereo --scenes 1 -o out/stereo_scenes": "out/stereo_scenes/**/left.*",
        "render pano --scenes 1 -o out/pano_scenes": "out/pano_scenes/**/rgb.*",
        "annotate pano-folder pano_set --workers 1 -o out/labels": "out/labels/summary.json",
        f"train hsm-lite-finetune --data stereo_set {BRIEFLY} -o out/stereo_run": "out/stereo_run/*.safetensors",
        f"train pano-lite-finetune --data pano_set {BRIEFLY} -o out/pano_run": "out/pano_run/*.safetensors",
        "eval stereo-folder stereo_set -o out/stereo_scores": "out/stereo_scores/metrics.json",
        "eval pano-folder pano_set -o out/pano_scores": "out/pano_scores/metrics.json",
    },
}
ELSEWHERE = ("stereo", "pano", "bag", "convert", "play")


@dataclass
class Record:
    """Prints each step's result. A failed step does not stop the later ones, unless they depend on it."""

    name: str
    only: str
    failures: list[str] = field(default_factory=list)

    def step(self, title: str, action: Callable[..., object], *arguments: object, needed: bool = False) -> None:
        if not needed and not re.search(self.only, title):
            return
        began = time.monotonic()
        try:
            remark = action(*arguments)
        except (AssertionError, OSError, subprocess.SubprocessError) as error:
            self.failures.append(f"{self.name}: {title}")
            print(f"{self.name}: FAILED {title}\n{error}", flush=True)
            if needed:
                raise InterruptedError from error
        else:
            brief = f": {remark.strip()}" if isinstance(remark, str) and len(remark.splitlines()) == 1 else ""
            print(f"{self.name}: ok {time.monotonic() - began:3.0f} s  {title}{brief}", flush=True)


class Trial:
    """In an empty folder, on the installed `copy`."""

    def __init__(self, record: Record, shell: Shell, folder: Path, source: Path, copy: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        # A model that an earlier run compiled would hide a conversion that no longer works.
        self.shell = Shell(folder, shell.environment | {"XDG_CACHE_HOME": str(folder / "cache")}, shell.sourced)
        self.record, self.source, self.copy, self.photographs = record, source, copy, Photographs(folder)

    def files_and_bags(self) -> None:
        self.record.step("no command is left untried", self._check_coverage)
        self.record.step("psdepth --version", self._check_version)
        for command in self.photographs.CONVERSIONS:
            self.record.step(command, self.shell.run, command, needed=True)
        self.photographs.join_bags()
        for command in documented_steps(self.source / "README.md", "**Without ROS"):
            if command.startswith("psdepth"):
                self.record.step(command, run_readme_command, self.shell, command, self.photographs, self.copy)
        self.commands("base")

    def commands(self, *groups: str) -> None:
        for group in groups:
            for command, evidence in COMMANDS[group].items():
                self.record.step(f"psdepth {command}", self._run, command, evidence)

    def nodes(self, launch: str | None) -> None:
        """With this launch command, or without one by their executables."""
        executables = self.copy.parents[1] / "pano_stereo_depth"
        starts = [
            f"{executables}/hsm_stereo_node --ros-args -r __ns:=/stereo",
            f"{executables}/pano_depth_node --ros-args -r __ns:=/pano -p camera_height:={README_HEIGHT}",
        ]
        title = "both nodes, by ros2 launch" if launch else "both nodes"
        self.record.step(title, self._play_through, [launch] if launch else starts)

    def _check_coverage(self) -> None:
        offered = set(re.findall(r"^    (\w+) ", self.shell.run("psdepth --help"), re.MULTILINE))
        tried = {command.split()[0] for group in COMMANDS.values() for command in group} | set(ELSEWHERE)
        assert offered == tried, f"offered or tried, but not both: {offered ^ tried}"

    def _check_version(self) -> None:
        printed = self.shell.run("COLUMNS=999 psdepth --version")
        assert str(self.copy) in printed, printed

    def _run(self, command: str, evidence: str) -> None:
        printed = self.shell.run(f"psdepth {command}", timeout=900)
        found = any(self.shell.folder.glob(evidence)) if evidence.startswith("out/") else evidence in printed
        assert found, f"no {evidence}:\n{printed[-4000:]}"

    def _play_through(self, starts: list[str]) -> str:
        with self._running([*starts, "psdepth play my_bag --loop"]):
            self.shell.run(f"python3 {HERE / 'listener.py'} || (cat nodes.log; false)")
        return "; ".join(self.photographs.check(name, np.load(self.shell.folder / f"{name}.npy")) for name in TOPICS)

    @contextmanager
    def _running(self, commands: list[str]) -> Iterator[None]:
        with (self.shell.folder / "nodes.log").open("w") as log:
            options = {"cwd": self.shell.folder, "env": self.shell.environment, "stdout": log, "stderr": log}
            processes = [
                subprocess.Popen(self.shell.script(f"exec {command}"), start_new_session=True, **options)
                for command in commands
            ]
        try:
            yield
        finally:
            for process in processes:
                process.send_signal(signal.SIGINT)
            for process in processes:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(30)
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
