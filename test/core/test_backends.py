import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import skimage.data
import torch
from safetensors.torch import save_file
from scenes import demo_panorama
from torch.utils._python_dispatch import TorchDispatchMode

from depth_core.devices import channels_last
from depth_core.errors import InputError
from depth_core.inference.backends.plain_torch import TorchRunner
from depth_core.inference.checkpoints import Description, read_checkpoint, write_checkpoint
from hsm_stereo_ros import StereoEstimator
from hsm_stereo_ros.networks.hsm import Hsm
from hsm_stereo_ros.networks.hsm_lite import HsmLite, LitePlan
from hsm_stereo_ros.networks.hsm_lite.surfaces import PLANES, TERMS, fitted_planes
from hsm_stereo_ros.networks.program import StereoVariant
from pano_depth_ros import PanoEstimator
from pano_depth_ros.networks.pano_lite.network import PanoLite
from pano_depth_ros.networks.pano_resnet50 import PanoResNet50
from pano_depth_ros.networks.program import PanoVariant

PAIR = [np.ascontiguousarray(view[200:290, 100:401]) for view in skimage.data.stereo_motorcycle()[:2]]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.mark.parametrize(
    ("device", "backend", "tolerance"), [("cpu", "float32", 0.01), pytest.param("cuda", "auto", 0.2, marks=needs_cuda)]
)
def test_the_fast_path_matches_plain_pytorch(device, backend, tolerance):
    fast, plain = {"device": device, "backend": backend}, {"device": "cpu", "backend": "torch"}
    assert StereoEstimator(device=device).backend.label == {"cpu": "openvino", "cuda": "torch float16"}[device]
    for limits in ({}, {"min_disparity": -20, "max_disparity": 290}, {"min_disparity": -200, "max_disparity": 290}):
        first, second = (StereoEstimator(**settings, **limits)(*PAIR).disparity for settings in (fast, plain))
        assert np.quantile(np.abs(first - second), 0.95) < tolerance
    first, second = (PanoEstimator(camera_height=1, **settings)(demo_panorama()[0]).range for settings in (fast, plain))
    assert np.quantile(np.abs(first / second - 1), 0.99) < tolerance / 10


def test_half_precision_keeps_subpixels():
    """The runner that CUDA uses, on a CPU."""
    program = StereoVariant(0, 1, LitePlan(64, 0, "fine")).program(StereoEstimator(device="cpu").network)
    half, full = (TorchRunner(program, torch.device("cpu"), half)(*PAIR)[0] for half in (True, False))
    assert half.dtype == np.float32 and 0 < np.median(np.abs(half - full)) < 0.02


class HostWatch(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        flat = [item for part in arguments for item in (part if isinstance(part, list | tuple) else [part])]
        assert not [item for item in flat if torch.is_tensor(item) and item.is_cpu and item.ndim], operation
        return operation(*arguments, **options or {})


@pytest.mark.parametrize("architecture", [HsmLite, Hsm, PanoLite, PanoResNet50])
def test_a_program_stays_on_its_device_so_that_cuda_can_capture_it(architecture):
    """The meta device has no values, so reading one fails, as it does while a graph is captured."""
    network = channels_last(architecture().to("meta")).eval()
    is_stereo = architecture in (HsmLite, Hsm)
    variant = (
        StereoVariant.covering(network, -9, 600, "fine", 0.5, (67, 67))
        if is_stereo
        else PanoVariant(network.input_size)
    )
    inputs = [torch.zeros(shape, dtype=torch.uint8, device="meta") for shape in variant.example_shapes()]
    with torch.no_grad(), HostWatch():
        outputs = variant.program(network)(*inputs)
    assert outputs[0].shape == ((67, 67) if is_stereo else (512, 1024)) and all(output.is_meta for output in outputs)


def test_off_the_cpu_the_plane_sums_are_out_of_tf32s_reach():
    products = []

    class ProductWatch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            if operation is torch.ops.aten.bmm.default:
                products.append(arguments[0].dtype)
            return operation(*arguments, **options or {})

    maps = torch.zeros(1, 1, 6, 8, device="meta")
    with ProductWatch():
        planes = fitted_planes(maps, maps, torch.zeros(1, PLANES, TERMS, 6, 8, device="meta"))
    assert set(products) == {torch.float64} and planes.disparity.dtype == torch.float32


def test_a_full_gpu_refuses_the_frame_and_suggests_a_mend():
    def exhausted(*_):
        raise torch.cuda.OutOfMemoryError

    with pytest.raises(InputError, match="coarser level, a smaller scale"):
        TorchRunner(exhausted, torch.device("cpu"), half=False)(*PAIR)


@pytest.mark.parametrize("device", ["cuda:99", "tpu"])
def test_a_missing_device_never_falls_back(device):
    with pytest.raises(InputError, match=device):
        StereoEstimator(device=device)


def test_inference_caches_on_disk_and_needs_no_network_ros_or_training_package(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("CI", raising=False)  # OpenVINO keeps quiet under CI anyway.
    script = """
import sys, numpy as np, torch
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "os.fork") and sys.exit(event))
if sys.argv[1] == "cached":
    torch.jit._trace.trace = None
import depth_tools.commands.stills
from hsm_stereo_ros import StereoEstimator
assert StereoEstimator(device="cpu")(*np.zeros((2, 64, int(sys.argv[2])), np.uint8)).disparity.ndim == 2
assert not any(map(sys.modules.get, ["rclpy", "psdepth_training", "numba", "openvino_telemetry"]))
"""
    for arguments in (["fresh", "100"], ["cached", "110"]):
        subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert len(list(tmp_path.rglob("*.entry"))) == 3  # one graph, and its compiled form for each size


def test_a_bad_checkpoint_is_named(tmp_path):
    tensors, description = read_checkpoint(StereoEstimator.shipped_weights)
    name = "stem.0.0.weight"
    (tmp_path / "cut").write_bytes(StereoEstimator.shipped_weights.read_bytes()[:-99])
    torch.save(tensors, tmp_path / "pickle")
    save_file(tensors, tmp_path / "bare")
    save_file(tensors, tmp_path / "newer", {"format_version": "99"})
    write_checkpoint(tmp_path / "short", {key: tensor for key, tensor in tensors.items() if key != name}, description)
    write_checkpoint(tmp_path / "reshaped", tensors | {name: torch.zeros(3)}, description)
    write_checkpoint(tmp_path / "nan", tensors | {name: tensors[name] * torch.nan}, description)
    write_checkpoint(tmp_path / "other", tensors, replace(description, architecture="pano-lite"))
    causes = {
        "absent": "does not exist",
        "cut": "corrupt",
        "pickle": "corrupt",
        "bare": "not one of",
        "newer": "upgrade",
    }
    for file, cause in (causes | {"short": name, "reshaped": name, "nan": name, "other": "holds pano-lite"}).items():
        with pytest.raises(InputError, match=f"{file} .*{cause}"):
            StereoEstimator(checkpoint=tmp_path / file)


def test_the_papers_panorama_network_compiles_for_the_cpu(tmp_path):
    torch.manual_seed(0)
    write_checkpoint(tmp_path / "random", PanoResNet50().state_dict(), Description("pano-resnet50", "untrained"))
    fast, plain = (
        PanoEstimator(1, checkpoint=tmp_path / "random", device="cpu", backend=backend)(demo_panorama()[0]).range
        for backend in ("auto", "torch")
    )
    (tmp_path / "random").unlink()  # 150 MB, and pytest keeps its folders.
    assert np.isclose(fast, plain, rtol=0.001).mean() > 0.99
