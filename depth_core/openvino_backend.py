"""Compiles a PyTorch module for the CPU with OpenVINO."""

import io
import os
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.jit._trace import trace  # PyTorch 2.16 no longer offers it as torch.jit.trace.

from .backends import Shapes
from .disk_cache import GIGABYTE, DiskCache

# Importing OpenVINO reports to a web analytics service, unless this package fails to import.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
from openvino.frontend import FrontEndManager  # noqa: E402
from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder  # noqa: E402

DISK_LIMIT = GIGABYTE // 2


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
        disk, key = DiskCache.of_user("programs", DISK_LIMIT), (name, ov.__version__, shapes, processor)
        compiled = None
        if (stored := disk.read(key)) is not None:
            with suppress(RuntimeError):
                compiled = _core().import_model(io.BytesIO(stored), "CPU", options)
        if compiled is None:
            model = _converted(disk, name, program, examples)
            model.reshape({index: list(shape) for index, shape in enumerate(shapes)})
            compiled = _core().compile_model(model, "CPU", options)
            disk.write(key, compiled.export_model().getbuffer())
        self._request, self._lock = compiled.create_infer_request(), threading.Lock()

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with self._lock:
            return self._request.infer(inputs).to_tuple()


def _converted(disk: DiskCache, name: str, program: torch.nn.Module, example_shapes: Shapes) -> ov.Model:
    """Tracing small inputs is quick, and sizes stay symbolic, so one graph serves every image size."""
    key = (name, ov.__version__)
    if (stored := disk.read(key)) is not None:
        graph, _, weights = stored.partition(b"\0")  # XML has no zero byte.
        return _core().read_model(graph, weights)
    model = _trace(program, example_shapes)
    with suppress(RuntimeError, OSError), TemporaryDirectory() as folder:
        graph_file, weights_file = Path(folder, "graph.xml"), Path(folder, "weights.bin")
        ov.serialize(model, graph_file, weights_file)
        disk.write(key, graph_file.read_bytes() + b"\0" + weights_file.read_bytes())
    return model


def _trace(program: torch.nn.Module, example_shapes: Shapes) -> ov.Model:
    """`ov.convert_model` would take twice as long, on optimisations that compiling repeats."""
    examples = tuple(torch.zeros(shape, dtype=torch.uint8) for shape in example_shapes)
    program.requires_grad_(False)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # As a function, its weights become constants, and no module has to be scripted.
        traced = trace(lambda *images: program(*images), examples, check_trace=False)
        torch._C._jit_pass_constant_pooling(traced.graph)  # type: ignore[attr-defined]
        torch._C._jit_pass_cse(traced.graph)
        decoder = TorchScriptPythonDecoder(traced, example_input=examples, shared_memory=False)
    frontend = FrontEndManager().load_by_framework("pytorch")
    graph = frontend.load(decoder)
    for image, shape in zip(graph.get_inputs(), example_shapes, strict=True):
        graph.set_element_type(image, ov.Type.u8)
        graph.set_partial_shape(image, ov.PartialShape([-1] * len(shape)))
    return frontend.convert(graph)
