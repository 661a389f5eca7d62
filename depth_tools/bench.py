"""psdepth bench: times the estimators' whole calls beside their peers, in one run."""

import os
import platform
import re
import time
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from depth_core.checkpoints import Description, write_checkpoint
from depth_core.errors import InputError
from depth_core.pictures import check_size
from hsm_stereo_ros.estimator import MAX_PAIR_PIXELS, StereoEstimator
from hsm_stereo_ros.hsm import Hsm
from hsm_stereo_ros.settings import LEVELS
from hsm_stereo_ros.sgbm import sgbm_matcher
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.resnet import ResNet50

Calls = Mapping[str, Callable[[], object]]


def bench(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    sizes = list(map(_parsed, options.sizes))
    engine = StereoEstimator(device=options.device).engine
    hardware = torch.cuda.get_device_name(engine.device) if engine.device.type == "cuda" else platform.machine()
    print(f"{hardware}, {len(os.sched_getaffinity(0))} cores, {engine.backend}. The first of each group is the peer.")
    with TemporaryDirectory() as folder:
        untrained = Path(folder) / "hsm.safetensors"  # Its speed does not depend on its weights.
        write_checkpoint(untrained, Hsm().state_dict(), Description("hsm", "disparity in pixels"))
        for width, height, search in sizes:
            wall = _texture(width + search // 2, height)
            pair = wall[:, :width].copy(), wall[:, search // 2 :].copy()
            estimator = partial(StereoEstimator, max_disparity=search, device=options.device)
            calls: dict[str, Callable[[], object]] = {
                "OpenCV SGBM, 3-way": partial(sgbm_matcher(search, cv2.STEREO_SGBM_MODE_SGBM_3WAY).compute, *pair)
            }
            calls |= {f"hsm-lite {level}": partial(estimator(level=level), *pair) for level in LEVELS}
            if options.paper:
                calls["hsm, plain PyTorch"] = partial(estimator(checkpoint=untrained, backend="torch"), *pair)
            _compare(f"{width}×{height}, range {search}", calls, options.repeats)

    panorama, pano, resnet = (
        _texture(1920, 960),
        PanoEstimator(camera_height=1.4, device=options.device),
        ResNet50().eval().to(engine.device),
    )
    image = torch.zeros(1, 3, 512, 1024, device=engine.device)
    calls = {
        "bare ResNet-50, PyTorch": torch.no_grad()(lambda: resnet(image)[-1].cpu()),
        "pano-lite, with planes": lambda: pano(panorama).planes,
    }
    _compare("1920×960 panorama", calls, options.repeats)


def _parsed(size: str) -> tuple[int, int, int]:
    if not (parts := re.fullmatch(r"(\d+)x(\d+):([1-9]\d*)", size)) or int(parts[3]) + 32 > int(parts[1]):
        raise InputError(f"{size} is not WIDTHxHEIGHT:RANGE, with a range well under the width, such as 1280x384:192")
    check_size(int(parts[1]), int(parts[2]), MAX_PAIR_PIXELS)
    return int(parts[1]), int(parts[2]), int(parts[3])


def _texture(width: int, height: int) -> np.ndarray:
    return cv2.resize(
        np.random.default_rng(0).integers(0, 256, (height // 3 + 1, width // 3 + 1, 3), np.uint8), (width, height)
    )


def _compare(title: str, calls: Calls, repeats: int) -> None:
    """The calls take turns, so that a busy machine slows them alike. The first round only warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats + 1):
        for name, call in calls.items():
            began = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - began)
    print(f"\n{title:28}{'median ms':>10}{'95% ms':>10}{'of peer':>10}")
    peer = np.median(next(iter(seconds.values()))[1:])
    for name, times in seconds.items():
        median, slow = np.quantile(times[1:], [0.5, 0.95])
        print(f"  {name:26}{1000 * median:10.1f}{1000 * slow:10.1f}{median / peer:10.2f}")
