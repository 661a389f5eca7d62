"""What a task must do for the training loop, and how it declares its own recipe keys."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from depth_core.inference.checkpoints import SomeNetwork
from depth_core.inference.programs import Network
from depth_core.settings import Settings

from ..augment.choices import Augmentation
from ..datasets.items import Item, SomeItem
from ..datasets.mixture import Mixture
from ..datasets.source import Source
from ..evaluation.scoring import SampleScore

Batch = dict[str, Tensor]


class Options(Settings):
    """A task's own keys at the top of a recipe."""


class Phase(Settings):
    steps: int = Field(gt=0, description="Optimiser steps.")
    batch: int = Field(gt=0, description="Samples in each step, shared out among the ranks.")
    freeze_norm: bool = Field(False, description="Hold the batch-norm statistics, so that training matches inference.")


SomeOptions = TypeVar("SomeOptions", bound=Options)
SomePhase = TypeVar("SomePhase", bound=Phase)


@dataclass(frozen=True)
class TaskInputs(Generic[SomeNetwork, SomeItem, SomeOptions]):
    network: SomeNetwork  # with the weights that the run starts or resumes from
    mixture: Mixture[SomeItem]
    without: Collection[Augmentation]
    options: SomeOptions
    cache: Path  # the run's own folder for what is slow to compute
    device: torch.device


class Task(ABC, Generic[SomeNetwork, SomeItem, SomeOptions, SomePhase]):
    """It keeps no hold on the network, since the processes that load data get a copy of it."""

    # A recipe may have only the keys of these three types, and leave out only these augmentations.
    options_type: ClassVar[type[Options]] = Options
    phase_type: ClassVar[type[Phase]] = Phase
    source_type: ClassVar[type[Source]] = Source
    augmentations: ClassVar[tuple[Augmentation, ...]] = ()

    has_published_backbone: ClassVar[bool] = False
    has_frozen_backbone: ClassVar[bool] = False
    stored_type: ClassVar[torch.dtype] = torch.float32  # of the weights in its checkpoints
    normalisation: str  # what the network's output is measured in

    def __init__(self, inputs: TaskInputs[SomeNetwork, SomeItem, SomeOptions]) -> None:
        self.mixture = inputs.mixture
        self.without = inputs.without
        self.options = inputs.options

    @classmethod
    def load_published_backbone(cls, inputs: TaskInputs[SomeNetwork, SomeItem, SomeOptions]) -> None:
        """Into `inputs.network`. Only a task that `has_published_backbone` is asked."""
        raise NotImplementedError

    @abstractmethod
    def batch(self, rng: Generator, phase: SomePhase) -> Batch:
        """It must follow from `rng` alone, or a resumed run would differ from an unbroken one."""

    @abstractmethod
    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Weighted terms, which are summed, and logged by name. The network may be wrapped for several ranks."""

    @abstractmethod
    def scorer(self, settings: Mapping[str, object]) -> Callable[[SomeItem, bool], SampleScore]:
        """For validation, with an estimator of these settings."""


SomeTask = Task[Network, Item, Options, Phase]  # The loop gives each task only its own network, items and keys.
