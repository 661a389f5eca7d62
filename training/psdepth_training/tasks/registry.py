"""The architectures that can be trained: each sensor's networks, with the task in the file of the same name."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from depth_core.errors import InputError
from depth_core.inference.programs import Network
from depth_core.runtime.sensor import SomeSensor

from ..datasets import LAYOUTS_BY_SENSOR
from .interface import SomeTask


@dataclass(frozen=True)
class Architecture:
    name: str
    sensor: SomeSensor
    network: type[Network]
    task: type[SomeTask]


@cache
def architectures() -> dict[str, Architecture]:
    """The task of `hsm-lite` is `TASK` in hsm_lite.py. A network without such a file can be run, but not trained."""
    found = {}
    for sensor in LAYOUTS_BY_SENSOR:
        for network in sensor.networks:
            name = network.architecture
            module = f"{__package__}.{name.replace('-', '_')}"
            if find_spec(module):
                found[name] = Architecture(name, sensor, network, import_module(module).TASK)
    return found


def architecture_named(name: object) -> Architecture:
    if not isinstance(name, str) or name not in architectures():
        raise InputError(f"architecture = {name!r} has no training task: use one of {', '.join(architectures())}")
    return architectures()[name]
