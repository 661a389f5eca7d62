"""The product's estimators and their peers, for each kind of workload."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import cv2
import torch

from depth_core.devices import choose_device
from depth_core.inference.checkpoints import Description, write_checkpoint
from hsm_stereo_ros.estimator import StereoEstimator
from hsm_stereo_ros.networks.hsm import Hsm
from hsm_stereo_ros.sgbm import sgbm_matcher
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.networks.pano_resnet50 import PanoResNet50, ResNet50
from pano_depth_ros.sequence import PanoSequenceEstimator

from .cases import Call, Case
from .workloads import CAMERA_HEIGHT, Room, Wall, Workload

RESNET_INPUT = (1, 3, 512, 1024)  # the panorama paper's size


def usual_cases(workload: Workload, device: str, levels: Sequence[str]) -> Iterator[Case]:
    """The peer comes first."""
    settings = {"device": device, **workload.settings}
    if isinstance(workload, Wall):
        yield Case("OpenCV SGBM, 3-way", workload, settings, partial(_sgbm, workload.max_disparity), is_product=False)
        for level in levels:
            yield Case(f"hsm-lite {level}", workload, settings | {"level": level}, _stereo)
    else:
        yield Case("bare ResNet-50, PyTorch", workload, settings, partial(_resnet, device), is_product=False)
        yield Case("pano-lite, with planes", workload, settings, _pano)
        yield Case("the same, moving", workload, settings, _moving_pano, is_product=False)


def paper_cases(workload: Workload, device: str, folder: Path) -> Iterator[Case]:
    checkpoint = paper_checkpoint(workload, folder)
    name, prepare = checkpoint.stem, _stereo if isinstance(workload, Wall) else _pano
    settings = {"device": device, "checkpoint": checkpoint, **workload.settings}
    yield Case(f"{name}, plain PyTorch", workload, settings | {"backend": "torch"}, prepare, is_product=False)
    yield Case(name, workload, settings, prepare)


def paper_checkpoint(workload: Workload, folder: Path) -> Path:
    """It is written into `folder`, untrained: speed does not depend on the weights."""
    network = Hsm if isinstance(workload, Wall) else PanoResNet50
    path = folder / f"{network.architecture}.safetensors"
    if not path.exists():
        torch.manual_seed(0)
        write_checkpoint(path, network().state_dict(), Description(network.architecture, "untrained"))
    return path


def _stereo(case: Case) -> Call:
    return partial(StereoEstimator(**case.settings), *case.workload.pictures())


def _pano(case: Case) -> Call:
    settings = {name: value for name, value in case.settings.items() if name != "camera_height"}
    estimator = PanoEstimator(CAMERA_HEIGHT, **settings)
    (rgb,) = case.workload.pictures()
    return lambda: estimator(rgb).planes


def _moving_pano(case: Case) -> Call:
    assert isinstance(case.workload, Room)
    settings = {name: value for name, value in case.settings.items() if name != "camera_height"}
    drive, frames = PanoSequenceEstimator(CAMERA_HEIGHT, **settings), cycle(case.workload.drive())
    drive(next(frames))
    return lambda: drive(next(frames)).planes


def _sgbm(max_disparity: int, case: Case) -> Call:
    return partial(sgbm_matcher(max_disparity, cv2.STEREO_SGBM_MODE_SGBM_3WAY).compute, *case.workload.pictures())


def _resnet(device_name: str, case: Case) -> Call:
    device = choose_device(device_name)
    resnet = ResNet50().eval().to(device)
    image = torch.zeros(RESNET_INPUT, device=device)
    return torch.no_grad()(lambda: resnet(image)[-1].cpu())
