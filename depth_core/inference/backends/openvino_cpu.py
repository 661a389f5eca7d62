"""Compiles a program for the CPU with OpenVINO.

Two things are kept on disk: the program's graph, for any image size, and its compiled form for each size.
"""

import io
import os
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from depth_core.files.disk_cache import DiskCache

from ..integers import InputRange, WeightGrid
from ..programs import Network, Runner, Shapes
from ..source_digest import source_digest
from . import torchscript
from .interface import Backend, Program

# Importing OpenVINO reports to a web analytics service, unless this package fails to import.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
from openvino.frontend import FrontEndManager  # noqa: E402
from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder  # noqa: E402
from openvino.passes import ConstantFolding, Manager  # noqa: E402

from .openvino_integers import HAS_VNNI, use_integers  # noqa: E402
from .openvino_layout import use_faster_operations  # noqa: E402

# What, beside the program itself, decides its graph.
CONVERTER = (str(torch.__version__), ov.__version__, source_digest(__name__), HAS_VNNI)


class OpenVino(Backend):
    label = "openvino"
    uses_integers = True  # in the layers whose ranges the checkpoint holds

    def compile(self, program: Program, shapes: Shapes, disk: DiskCache) -> Runner:
        options = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",  # Some CPUs default to bfloat16, which cannot count pixels past 256.
            "INFERENCE_NUM_THREADS": self.threads,
            "ENABLE_CPU_PINNING": False,  # Two nodes would pin themselves to the same cores.
        }
        processor = _core().get_property("CPU", "FULL_DEVICE_NAME"), len(os.sched_getaffinity(0))
        key = (program, CONVERTER, self.uses_integers, shapes, processor, self.threads)
        if (stored := disk.read(key)) is not None:
            with suppress(RuntimeError):  # OpenVINO has checks of its own.
                return OpenVinoRunner(_core().import_model(io.BytesIO(stored), "CPU", options))
        graph = _graph_of(program, self.uses_integers, disk)
        graph.reshape({index: list(shape) for index, shape in enumerate(shapes)})
        use_faster_operations(graph)
        compiled = _core().compile_model(graph, "CPU", options)
        disk.write(key, compiled.export_model().getbuffer())
        return OpenVinoRunner(compiled)


class OpenVinoFloat(OpenVino):
    label = "openvino float32"
    uses_integers = False


class OpenVinoRunner:
    def __init__(self, compiled: ov.CompiledModel) -> None:
        self._request = compiled.create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with self._lock:
            return self._request.infer(inputs).to_tuple()


@cache
def _core() -> ov.Core:
    return ov.Core()


def _graph_of(program: Program, uses_integers: bool, disk: DiskCache) -> ov.Model:
    key = (program, CONVERTER, uses_integers)
    if (stored := disk.read(key)) is not None:
        xml, _, weights = stored.partition(b"\0")  # XML has no zero byte.
        return _core().read_model(xml, weights)
    module = program.build()
    graph = _converted(module, program.example_shapes)
    if uses_integers:
        use_integers(graph, _integer_layers(module))
    with suppress(RuntimeError, OSError), TemporaryDirectory() as folder:
        xml_file, weights_file = Path(folder, "graph.xml"), Path(folder, "weights.bin")
        ov.serialize(graph, xml_file, weights_file)
        disk.write(key, xml_file.read_bytes() + b"\0" + weights_file.read_bytes())
    return graph


def _converted(module: torch.nn.Module, example_shapes: Shapes) -> ov.Model:
    """Tracing small inputs is quick, and sizes stay symbolic, so one graph serves every image size.

    `ov.convert_model` would take twice as long, on optimisations that compiling repeats.
    """
    examples = tuple(torch.zeros(shape, dtype=torch.uint8) for shape in example_shapes)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        function = torchscript.traced(module, examples)
        decoder = TorchScriptPythonDecoder(function, example_input=examples, shared_memory=False)
    frontend = FrontEndManager().load_by_framework("pytorch")
    graph = frontend.load(decoder)
    for image, shape in zip(graph.get_inputs(), example_shapes, strict=True):
        graph.set_element_type(image, ov.Type.u8)
        graph.set_partial_shape(image, ov.PartialShape([-1] * len(shape)))
    converted = frontend.convert(graph)
    passes = Manager()
    passes.register_pass(ConstantFolding())  # so that each layer's weights and bias are plain constants
    passes.run_passes(converted)
    return converted


def _integer_layers(program: torch.nn.Module) -> dict[bytes, InputRange | WeightGrid]:
    layers = {}
    for network in program.modules():
        for name, inputs in network.ranges.items() if isinstance(network, Network) else ():
            layer = attrgetter(name)(network)
            layers[layer.weight.numpy().tobytes()] = inputs or layer.grid()
    return layers
