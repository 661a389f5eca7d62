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

INTRODUCTION = """# Reference

<!-- Written by `make docs`. -->

Outputs and settings of each node. A *live* parameter can be changed with `ros2 param set`. One that is *also offline*
is a keyword of the estimator too, and an option of its command: `max_disparity` is `--max-disparity`.
"""


def parameter_file() -> str:
    lines = ["# Every parameter, at its default. Copy this file, and pass it to a launch file as params_file."]
    for sensor in SENSORS:
        node, settings = EXECUTABLES[sensor.name], sensor.settings_type
        lines += ["", f"/**/{node}:", "  ros__parameters:"]
        for setting in settings.declared():
            lines += textwrap.wrap(setting.description, 110, initial_indent="    # ", subsequent_indent="    # ")
            lines.append(
                f"    # {setting.name}:"
                if setting.default is None
                else f"    {setting.name}: {json.dumps(setting.default)}"
            )
    return "\n".join(lines) + "\n"


def reference_page() -> str:
    lines = [INTRODUCTION]
    for sensor in SENSORS:
        node, settings, offline = EXECUTABLES[sensor.name], sensor.settings_type, sensor.estimator_settings_type
        lines += [f"## {node}\n", "| Output | Type | Content |", "|---|---|---|"]
        lines += [_topic_row(topic) for topic in (*sensor.topics, *sensor.coarse_topics)]
        lines += ["\n| Parameter | Default | Values | Live | Also offline | Meaning |", "|---|---|---|---|---|---|"]
        lines += [_setting_row(setting, setting.name in offline.model_fields) for setting in settings.declared()]
        lines.append("")
    lines.append("## Recipes\n")
    lines += recipe_tables()
    return "\n".join(lines)


def _default(required: bool, value: object) -> str:
    return "required" if required else f"`{json.dumps(value)}`"


def _topic_row(topic: Topic[Frame]) -> str:
    return f"| `{topic.name}` | {topic.type_name} | {topic.description} |"


def _setting_row(setting: Setting, offline: bool) -> str:
    default = _default(setting.default is None, setting.default)
    values = ", ".join(setting.choices or ()) or " to ".join(f"{limit:g}" for limit in setting.limits or ())
    return (
        f"| `{setting.name}` | {default} | {values} "
        f"| {'yes' * setting.live} | {'yes' * offline} | {setting.description} |"
    )


GENERATED = {Path("config/params.yaml"): parameter_file, Path("docs/reference.md"): reference_page}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        path.write_text(generate(), encoding="utf-8")
