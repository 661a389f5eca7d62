"""The nodes' inputs and parameters as launch arguments. Like the launch files, it needs nothing that pip installs."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from . import EXECUTABLES

# By sensor and argument.
INPUT_TOPICS = {
    "stereo": {
        "left_image_topic": "left/image_rect",
        "right_image_topic": "right/image_rect",
        "left_camera_info_topic": "left/camera_info",
        "right_camera_info_topic": "right/camera_info",
        "left_color_topic": "left/image_rect_color",
        "side_by_side_topic": "image_raw",
        "odom_topic": "odom",
    },
    "pano": {
        "image_topic": "image",
        "imu_topic": "imu",
        "odom_topic": "odom",
        "stereo_planes_topic": "stereo_planes",
        "stereo_depth_topic": "stereo_depth",
        "stereo_camera_info_topic": "stereo_camera_info",
    },
}
NEVER_SHARED = ("checkpoint", "mask", "scan_frame")  # One value cannot suit both nodes.
SAME_NAME = 0.85  # the similarity above which an unknown name is taken for a misspelt one
# In the generated parameter file: comment lines, and then a name with its default, or a commented one without.
PARAMETER = re.compile(r"((?:    # .*\n)+?)    (?:(\w+): (.*)|# (\w+):)\n")

Arguments = dict[str, str]


class Argument(NamedTuple):
    default: str
    description: str


class NodeArguments:
    """For the nodes of these sensors. An empty one leaves the parameter file's value, or the node's default."""

    def __init__(self, parameter_file: Path, sensors: Sequence[str]) -> None:
        text = parameter_file.read_text(encoding="utf-8")
        self._descriptions = {sensor: _descriptions(text, EXECUTABLES[sensor]) for sensor in sensors}
        counts = Counter(name for descriptions in self._descriptions.values() for name in descriptions)
        self._shared = {name for name, count in counts.items() if count > 1}

    def declared(self) -> dict[str, Argument]:
        declared = {}
        for sensor, descriptions in self._descriptions.items():
            for name, topic in INPUT_TOPICS[sensor].items():
                declared[name] = Argument("", f"The topic to take in place of `{topic}`.")
            for parameter, description in descriptions.items():
                declared |= {name: Argument("", description) for name in self._names(sensor, parameter)}
                if parameter in self._shared and parameter not in NEVER_SHARED:
                    declared[parameter] = Argument("", f"Sets both stereo_{parameter} and pano_{parameter}.")
        return declared

    def parameters(self, sensor: str, arguments: Arguments) -> dict[str, str]:
        """Those that are given, as text. The node reads and checks them."""
        given = {
            parameter: arguments[name]
            for parameter in self._descriptions[sensor]
            for name in self._names(sensor, parameter)
            if arguments[name]
        }
        if sensor == "stereo" and arguments["side_by_side_topic"]:
            given.setdefault("side_by_side", "true")
        return given

    def _names(self, sensor: str, parameter: str) -> list[str]:
        """The later one overrides."""
        if parameter not in self._shared:
            return [parameter]
        return [f"{sensor}_{parameter}"] if parameter in NEVER_SHARED else [parameter, f"{sensor}_{parameter}"]


def remappings(sensor: str, arguments: Arguments) -> dict[str, str]:
    return {topic: arguments[name] for name, topic in INPUT_TOPICS[sensor].items() if arguments[name]}


def likely_meant(name: str, known: Collection[str], least_similarity: float = SAME_NAME) -> str | None:
    return next(iter(get_close_matches(name.lower(), known, 1, least_similarity)), None)


def unknown_argument(name: str, declared: Mapping[str, Argument]) -> str:
    """The message for it."""
    if name in NEVER_SHARED:
        return f"each node needs its own {name}: give stereo_{name} or pano_{name}"
    by_topic = {topic: argument for topics in INPUT_TOPICS.values() for argument, topic in topics.items()}
    meant = likely_meant(by_topic.get(name, name), declared, least_similarity=0.6)
    return f"there is no launch argument {name}: " + (f"did you mean {meant}?" if meant else "--show-args lists them")


def _descriptions(parameter_file: str, executable: str) -> dict[str, str]:
    section = parameter_file.partition(f"/**/{executable}:")[2].partition("/**/")[0]
    return {
        name or required: " ".join(comments.replace("    # ", "").split()) + (f" Default: {default}." if name else "")
        for comments, name, default, required in PARAMETER.findall(section)
    }
