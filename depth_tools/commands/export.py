"""psdepth export: a model, with its pre- and post-processing, as an ONNX graph of fixed size."""

import logging
import warnings
from argparse import Namespace
from collections.abc import Sequence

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
from pano_depth_ros.networks.program import PanoVariant

from ..arguments.settings import given_settings
from ..bench.workloads import Workload

OPSET = 18
NAMES = {
    "stereo": (["left", "right"], ["disparity", "confidence"]),
    "pano": (["rgb"], ["range", "confidence", "normal_class", "centres", "offsets"]),
}
LARGEST_DIFFERENCE = 0.01  # in the outputs' units, for 99% of their values


def export(options: Namespace) -> None:
    folder = OutputFolder(options.output, "export")
    plain = {"device": "cpu", "backend": "torch"}
    if options.size == "pano":
        pano = PanoEstimator(1, checkpoint=options.checkpoint, **plain)
        height, width = pano.network.input_size
        _export(pano, PanoVariant((height, width)), Workload(width, height), folder)
    elif (workload := Workload.parsed(options.size)).search:
        stereo = StereoEstimator(**given_settings(options, StereoSettings), **workload.settings, **plain)
        _export(stereo, stereo.variant((workload.height, workload.width), stereo.settings), workload, folder)
    else:
        raise InputError("give `pano`, whose size is its network's, or a pair and its range, as in 1280x384:192")


def _export(
    estimator: Estimator[EstimatorSettings, SomeNetwork],
    variant: Variant[SomeNetwork],
    workload: Workload,
    folder: OutputFolder,
) -> None:
    pictures = workload.pictures()
    inputs, outputs = NAMES[workload.sensor]
    name = f"{workload.sensor}.onnx"
    folder.check([name])
    with folder.writing(name) as scratch:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                variant.program(estimator.network).eval(),
                tuple(map(torch.from_numpy, pictures)),
                scratch,
                input_names=inputs,
                output_names=outputs,
                opset_version=OPSET,
                dynamo=True,
                external_data=False,
                verbose=False,
            )
        onnxruntime.disable_telemetry_events()
        session = onnxruntime.InferenceSession(scratch, providers=["CPUExecutionProvider"])
        exported = session.run(None, dict(zip(inputs, pictures, strict=True)))
        difference = _difference(exported, estimator.run(variant, *pictures))
        if not difference <= LARGEST_DIFFERENCE:
            raise InputError(
                f"under ONNX Runtime the graph differs from PyTorch by {difference:.2g}: please report this"
            )
    print(
        f"wrote {folder.path / name}, for {workload}. "
        f"Under ONNX Runtime, 99% of each output is within {difference:.1g} of PyTorch's"
    )


def _difference(exported: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
    pairs = zip(exported, expected, strict=True)
    gaps = (np.abs(np.subtract(a, b, out=np.zeros(a.shape), where=a != b, dtype=float)) for a, b in pairs)
    return float(np.max([np.quantile(gap, 0.99, method="higher") for gap in gaps]))
