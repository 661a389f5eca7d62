"""Compiles a PyTorch module for the CPU with OpenVINO."""

import hashlib
import io
import os
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import torch

from .backends import Shapes
from .files import atomic_path, cache_folder

# Importing OpenVINO reports to a web analytics service, unless this package fails to import.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
from openvino.frontend import FrontEndManager  # noqa: E402
from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder  # noqa: E402


@cache
def _core() -> ov.Core:
    return ov.Core()


class OpenVinoRunner:
    """Two things are cached on disk: the program's graph, for any size, and its optimised form for each."""

    def __init__(self, name: str, program: torch.nn.Module, examples: Shapes, shapes: Shapes, threads: int) -> None:
        options = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",  # Some CPUs default to bfloat16, which cannot count pixels past 256.
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,  # Two nodes would pin themselves to the same cores.
        }
        processor = _core().get_property("CPU", "FULL_DEVICE_NAME"), len(os.sched_getaffinity(0)), threads
        blob_name = f"{name}-{hashlib.sha256(repr((shapes, processor)).encode()).hexdigest()[:12]}.blob"
        try:
            compiled = _core().import_model(io.BytesIO(_cached(blob_name).read_bytes()), "CPU", options)
        except (OSError, RuntimeError):
            model = _converted(name, program, examples)
            model.reshape({index: list(shape) for index, shape in enumerate(shapes)})
            compiled = _core().compile_model(model, "CPU", options)
            with suppress(OSError), atomic_path(_cached(blob_name)) as scratch:
                scratch.write_bytes(compiled.export_model().getbuffer())
        self._request, self._lock = compiled.create_infer_request(), threading.Lock()

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with self._lock:
            return self._request.infer(inputs).to_tuple()


def _cached(name: str) -> Path:
    """Raises OSError where nothing can be kept: a robot's root file system is often read-only."""
    return cache_folder(f"openvino-{ov.__version__.partition('-')[0]}") / name


def _converted(name: str, program: torch.nn.Module, example_shapes: Shapes) -> ov.Model:
    """Tracing small inputs is quick, and sizes stay symbolic, so one graph serves every image size."""
    with suppress(RuntimeError, OSError):
        return _core().read_model(_cached(f"{name}.xml"))
    model = _trace(program, example_shapes)
    with (
        suppress(RuntimeError, OSError),
        atomic_path(_cached(f"{name}.xml")) as xml,
        atomic_path(_cached(f"{name}.bin")) as weights,
    ):
        ov.serialize(model, xml, weights)
    return model


def _trace(program: torch.nn.Module, example_shapes: Shapes) -> ov.Model:
    """`ov.convert_model` would take twice as long, on optimisations that compiling repeats."""
    examples = tuple(torch.zeros(shape, dtype=torch.uint8) for shape in example_shapes)
    program.requires_grad_(False)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # As a function, its weights become constants, and no module has to be scripted.
        traced = torch.jit.trace(lambda *images: program(*images), examples, check_trace=False)
        torch._C._jit_pass_constant_pooling(traced.graph)  # type: ignore[attr-defined]
        torch._C._jit_pass_cse(traced.graph)
        decoder = TorchScriptPythonDecoder(traced, example_input=examples, shared_memory=False)
    frontend = FrontEndManager().load_by_framework("pytorch")
    graph = frontend.load(decoder)
    for image, shape in zip(graph.get_inputs(), example_shapes, strict=True):
        graph.set_element_type(image, ov.Type.u8)
        graph.set_partial_shape(image, ov.PartialShape([-1] * len(shape)))
    return frontend.convert(graph)
