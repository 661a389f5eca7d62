"""Checkpoints: safetensors files that say what they hold. No code is ever unpickled."""

import json
import pickle
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..errors import InputError
from ..files.atomic import atomic_path
from .integers import Ranges
from .programs import Network

FORMAT_VERSION = 1
RANGES = TypeAdapter(Ranges)

SomeNetwork = TypeVar("SomeNetwork", bound=Network)


@dataclass(frozen=True)
class Description:
    architecture: str
    normalisation: str  # what the network's output is measured in
    settings: dict[str, Any] = field(default_factory=dict)  # the architecture's constructor arguments
    recipe: dict[str, Any] = field(default_factory=dict)
    ranges: Ranges = field(default_factory=dict)  # of the layers that may run on integers


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], description: Description) -> None:
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "architecture": description.architecture,
        "normalisation": description.normalisation,
        "settings": json.dumps(description.settings),
        "recipe": json.dumps(description.recipe),
        "ranges": RANGES.dump_json(description.ranges).decode(),
    }
    with atomic_path(path) as scratch:
        save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, scratch, metadata)


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], Description]:
    if not path.is_file():
        raise InputError(f"checkpoint {path} does not exist: name a .safetensors file, or none for the shipped weights")
    try:
        with path.open("rb") as raw:
            if raw.read(9)[8:] != b"{":  # where a safetensors file's header begins
                return _read_published_hsm(path)
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if (version := int(metadata["format_version"])) > FORMAT_VERSION:
                raise InputError(f"checkpoint {path} has format {version}: upgrade pano_stereo_depth to read it")
            settings, recipe = json.loads(metadata["settings"]), json.loads(metadata["recipe"])
            ranges = RANGES.validate_json(metadata.get("ranges", "{}"))
            description = Description(metadata["architecture"], metadata["normalisation"], settings, recipe, ranges)
            return {name: file.get_tensor(name) for name in file.keys()}, description  # noqa: SIM118
    except InputError:
        raise
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise InputError(f"checkpoint {path} is corrupt, or not one of pano_stereo_depth's ({error!r})") from error


def _read_published_hsm(path: Path) -> tuple[dict[str, Tensor], Description]:
    """The HSM authors' files are pickles, so PyTorch is told to accept tensors and plain data only."""
    if torch.__version__ < "2.6":  # Before that, such a file could run code all the same (CVE-2025-32434).
        raise ValueError(f"not safetensors, and PyTorch {torch.__version__} cannot read a pickle safely: 2.6 can")
    try:
        return dict(torch.load(path, "cpu", weights_only=True)["state_dict"]), Description("hsm", "disparity in pixels")
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, struct.error):
        raise ValueError("neither safetensors, nor the HSM authors' format with only tensors in it") from None


def load_network(path: Path, networks: Sequence[type[SomeNetwork]]) -> SomeNetwork:
    """Build the checkpoint's network, which must be one of `networks`, with every tensor from the file."""
    architectures = {network.architecture: network for network in networks}
    tensors, description = read_checkpoint(path)
    if description.architecture not in architectures:
        expected = " or ".join(architectures)
        raise InputError(f"checkpoint {path} holds {description.architecture}, but this sensor needs {expected}")
    for name, tensor in tensors.items():
        if tensor.is_floating_point() and not tensor.isfinite().all():
            raise InputError(f"checkpoint {path} is corrupt: {name} is not finite")
    try:
        network = architectures[description.architecture](**description.settings)
        network.load_state_dict(tensors)
        network.set_ranges(description.ranges)
    except (RuntimeError, TypeError) as error:
        detail = " ".join(str(error).split())[:300]
        raise InputError(f"checkpoint {path} does not match {description.architecture}: {detail}") from error
    return network.eval()
