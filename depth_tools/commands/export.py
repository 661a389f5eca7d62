"""psdepth export: a model, with its pre- and post-processing, as an ONNX graph of fixed size."""

import logging
import warnings
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.inference.checkpoints import SomeNetwork
from depth_core.inference.estimator import Estimator, EstimatorSettings
from depth_core.inference.programs import Variant
from hsm_stereo_ros.estimator import StereoEstimator
from hsm_stereo_ros.settings import StereoSettings
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.networks.output_format import Outputs
from pano_depth_ros.networks.program import PanoVariant

from ..arguments.settings import given_settings
from ..bench.workloads import Room, Wall, Workload, parse_workload

OPSET = 18
OLD_EXPORTERS_OPSET = 17
LARGEST_DIFFERENCE = 0.01  # from PyTorch, in the outputs' units
COMPARED_SHARE = 0.99  # of an output's values, which must be within that


class GraphNames(NamedTuple):
    inputs: Sequence[str]
    outputs: Sequence[str]


def export(options: Namespace) -> None:
    onnxruntime.disable_telemetry_events()
    folder = OutputFolder(options.output, "export")
    if options.size == "pano":
        pano = PanoEstimator(camera_height=1, checkpoint=options.checkpoint, device="cpu", backend="torch")
        height, width = pano.network.input_size
        names = GraphNames(["rgb"], Outputs._fields)
        _export(pano, PanoVariant((height, width)), Room(width, height), names, folder)
    elif isinstance(wall := parse_workload(options.size), Wall):
        settings = given_settings(options, StereoSettings) | wall.settings
        stereo = StereoEstimator(**settings, device="cpu", backend="torch")
        names = GraphNames(["left", "right"], ["disparity", "confidence"])
        _export(stereo, stereo.variant((wall.height, wall.width), stereo.settings), wall, names, folder)
    else:
        raise InputError("give `pano`, whose size is its network's, or a pair and its range, as in 1280x384:192")


def _export(
    estimator: Estimator[EstimatorSettings, SomeNetwork],
    variant: Variant[SomeNetwork],
    workload: Workload,
    names: GraphNames,
    folder: OutputFolder,
) -> None:
    pictures = workload.pictures()
    name = f"{workload.sensor.name}.onnx"
    folder.check([name])
    with folder.writing(name) as scratch:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            _write_onnx(variant.program(estimator.network).eval(), pictures, names, scratch)
        session = onnxruntime.InferenceSession(scratch, providers=["CPUExecutionProvider"])
        exported = session.run(None, dict(zip(names.inputs, pictures, strict=True)))
        difference = _difference(exported, estimator.run(variant, *pictures))
        if not difference <= LARGEST_DIFFERENCE:
            raise InputError(
                f"under ONNX Runtime the graph differs from PyTorch by {difference:.2g}: please report this"
            )
    print(
        f"wrote {folder.path / name}, for {workload}. "
        f"Under ONNX Runtime, {COMPARED_SHARE:.0%} of each output is within {difference:.1g} of PyTorch's"
    )


def _write_onnx(program: torch.nn.Module, pictures: Sequence[np.ndarray], names: GraphNames, path: Path) -> None:
    examples = tuple(map(torch.from_numpy, pictures))
    write = partial(torch.onnx.export, program, examples, input_names=names.inputs, output_names=names.outputs)
    if torch.__version__ >= "2.9":
        write(f=path, opset_version=OPSET, dynamo=True, external_data=False, verbose=False)
        return
    # Before that, as on a Jetson, only the older exporter is dependable. It leaves sizes unfolded, so fold them.
    write(f=str(path), opset_version=OLD_EXPORTERS_OPSET)
    folding = onnxruntime.SessionOptions()
    folding.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    folding.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(path.read_bytes(), folding, providers=["CPUExecutionProvider"])


def _difference(exported: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
    differences = []
    for actual, wanted in zip(exported, expected, strict=True):
        # Equal infinities differ by nothing.
        gap = np.subtract(actual, wanted, out=np.zeros(actual.shape), where=actual != wanted, dtype=float)
        differences.append(np.quantile(np.abs(gap), COMPARED_SHARE, method="higher"))
    return float(np.max(differences))
