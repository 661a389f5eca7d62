"""Times Python calls. Each has its own process, for its memory. They take turns, so that noise hits all alike."""

import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial

import cv2
import torch

from depth_core.devices import choose_device
from hsm_stereo_ros.estimator import StereoEstimator
from hsm_stereo_ros.sgbm import sgbm_matcher
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.networks.pano_resnet50 import ResNet50

from .cases import Case, Timing, peak_memory

SETTLING = 0.05  # seconds for the last process's threads to stop spinning
_prepared: list[Callable[[], object]] = []  # in each worker, its one call


def time_calls(cases: Sequence[Case], repeats: int) -> list[Timing]:
    with ExitStack() as stack:
        workers = [stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))) for _ in cases]
        pids = [worker.submit(_prepare, case).result() for worker, case in zip(workers, cases, strict=True)]
        rounds = [[worker.submit(_time_once).result() for worker in workers] for _ in range(repeats)]
        return [Timing([times[index] for times in rounds], peak_memory(pid)) for index, pid in enumerate(pids)]


def _prepare(case: Case) -> int:
    _prepared.append(_call_of(case))
    _prepared[0]()
    return os.getpid()


def _time_once() -> float:
    time.sleep(SETTLING)
    began = time.perf_counter()
    _prepared[0]()
    return time.perf_counter() - began


def _call_of(case: Case) -> Callable[[], object]:
    pictures, search = case.workload.pictures(), case.workload.search
    if case.peer == "resnet":
        device = choose_device(case.settings["device"])
        resnet, image = ResNet50().eval().to(device), torch.zeros(1, 3, 512, 1024, device=device)
        return torch.no_grad()(lambda: resnet(image)[-1].cpu())
    if search is None:
        estimator = PanoEstimator(**case.settings)
        return lambda: estimator(*pictures).planes
    matcher = (
        sgbm_matcher(search, cv2.STEREO_SGBM_MODE_SGBM_3WAY).compute if case.peer else StereoEstimator(**case.settings)
    )
    return partial(matcher, *pictures)
