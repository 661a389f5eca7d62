"""Writes the parameter file and the reference page from the declarations. Run it with `make docs`."""

import json
import textwrap
from pathlib import Path

from depth_core.ros import EXECUTABLES
from depth_core.runtime.frame import Frame
from depth_core.runtime.outputs import Topic
from depth_core.settings import Setting
from psdepth_training.recipes.tables import recipe_tables

from ..sensors import SENSORS

COMMENT_WIDTH = 110
INTRODUCTION = """# Reference

<!-- Written by `make docs`. -->

Outputs and settings of each node. A *live* parameter can be changed with `ros2 param set`. One that is *also offline*
is a keyword of the estimator too, and an option of its command: `max_disparity` is `--max-disparity`. `psdepth stereo`
also takes `check_pictures`, `correct_drift`, `rectify`, `baseline` and `check_calibration`.
"""


def parameter_file() -> str:
    lines = ["# Every parameter, at its default. Copy this file, and pass it to a launch file as params_file."]
    for sensor in SENSORS:
        lines += ["", f"/**/{EXECUTABLES[sensor.name]}:", "  ros__parameters:"]
        for setting in sensor.settings_type.declared():
            lines += textwrap.wrap(
                setting.description, COMMENT_WIDTH, initial_indent="    # ", subsequent_indent="    # "
            )
            if setting.default is None:
                lines.append(f"    # {setting.name}:")
            else:
                lines.append(f"    {setting.name}: {json.dumps(setting.default)}")
    return "\n".join(lines) + "\n"


def reference_page() -> str:
    lines = [INTRODUCTION]
    for sensor in SENSORS:
        offline = sensor.estimator_settings_type.model_fields
        lines += [f"## {EXECUTABLES[sensor.name]}\n", "| Output | Type | Content |", "|---|---|---|"]
        lines += [_topic_row(topic) for topic in (*sensor.topics, *sensor.coarse_topics)]
        lines += ["\n| Parameter | Default | Values | Live | Also offline | Meaning |", "|---|---|---|---|---|---|"]
        lines += [_setting_row(setting, setting.name in offline) for setting in sensor.settings_type.declared()]
        lines.append("")
    lines.append("## Recipes\n")
    lines += recipe_tables()
    return "\n".join(lines)


def _topic_row(topic: Topic[Frame]) -> str:
    return f"| `{topic.name}` | {topic.type_name} | {topic.description} |"


def _setting_row(setting: Setting, offline: bool) -> str:
    default = "required" if setting.default is None else f"`{json.dumps(setting.default)}`"
    values = ", ".join(setting.choices or ()) or " to ".join(f"{limit:g}" for limit in setting.limits or ())
    marks = ["yes" if holds else "" for holds in (setting.live, offline)]
    return "| " + " | ".join([f"`{setting.name}`", default, values, *marks, setting.description]) + " |"


GENERATED = {Path("config/params.yaml"): parameter_file, Path("docs/reference.md"): reference_page}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        path.write_text(generate(), encoding="utf-8")
