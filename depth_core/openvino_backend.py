"""Compiles a PyTorch module for the CPU with OpenVINO."""

import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import torch

from .files import atomic_path, cache_folder

# Importing OpenVINO reports to a web analytics service, unless this package fails to import.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402


@cache
def _core() -> ov.Core:
    return ov.Core()


class OpenVinoRunner:
    def __init__(self, model: ov.Model, shapes: Sequence[tuple[int, ...]], threads: int) -> None:
        model.reshape({index: list(shape) for index, shape in enumerate(shapes)})
        options = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",  # Some CPUs default to bfloat16, which cannot count pixels past 256.
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,  # Two nodes would pin themselves to the same cores.
        }
        self._request = _core().compile_model(model, "CPU", options).create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with self._lock:
            return self._request.infer(inputs).to_tuple()


def converted(name: str, program: torch.nn.Module, example_shapes: Sequence[tuple[int, ...]]) -> ov.Model:
    """The program as OpenVINO's graph, from the disk cache if it is there.

    Tracing small inputs is quick, and sizes stay symbolic, so one graph serves every image size.
    """
    try:
        graph = cache_folder(f"openvino-{ov.__version__.partition('-')[0]}") / f"{name}.xml"
    except OSError:  # A robot's root file system is often read-only.
        return _trace(program, example_shapes)
    with suppress(RuntimeError):
        return _core().read_model(graph)
    model = _trace(program, example_shapes)
    with suppress(RuntimeError, OSError), atomic_path(graph) as xml, atomic_path(graph.with_suffix(".bin")) as weights:
        ov.serialize(model, xml, weights)
    return model


def _trace(program: torch.nn.Module, example_shapes: Sequence[tuple[int, ...]]) -> ov.Model:
    examples = tuple(torch.zeros(shape, dtype=torch.uint8) for shape in example_shapes)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        traced = torch.jit.trace(program, examples, check_trace=False)
        return ov.convert_model(traced, example_input=examples, share_weights=False)
