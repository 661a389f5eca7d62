"""Runs the `psdepth` on PATH, and writes to observed.json where its modules came from and how often OpenVINO ran."""

import atexit
import json
import runpy
import shutil
import sys
from pathlib import Path

sys.modules["openvino_telemetry"] = None  # As the product does: importing OpenVINO would report to a web service.
import openvino  # noqa: E402

PACKAGES = ("depth_core", "depth_tools", "hsm_stereo_ros", "pano_depth_ros", "psdepth_training")
infer, inferences = openvino.InferRequest.infer, []


def counted(*arguments, **options):
    outputs = infer(*arguments, **options)
    inferences.append(len(outputs))
    return outputs


@atexit.register
def report() -> None:
    files = [module.__file__ for name, module in list(sys.modules.items()) if name.partition(".")[0] in PACKAGES]
    Path("observed.json").write_text(json.dumps({"inferences": len(inferences), "files": files}))


openvino.InferRequest.infer = counted
sys.argv = sys.argv[1:]
runpy.run_path(shutil.which(sys.argv[0]), run_name="__main__")
