"""What a stereo network must do for the estimator."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Generic, TypeVar

from torch import Tensor

from depth_core.inference.programs import Network

from ..levels import Level

Plan = TypeVar("Plan", bound=Hashable)


class StereoNetwork(Network, ABC, Generic[Plan]):
    @abstractmethod
    def plan(self, span: int, level: Level, size: tuple[int, int]) -> Plan:
        """A frozen dataclass with all that `match` may branch on, for shifts from 0 to `span` and views of this size.

        A graph is traced once for each plan, on small views, and then serves every size that has that plan.
        """

    @abstractmethod
    def match(self, left: Tensor, right: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
        """From 1×3×H×W views from 0 to 255: disparity and confidence, 1×1×H×W or padded at the bottom and right."""


SomeStereoNetwork = StereoNetwork[Any]  # A plan is only ever given back to the network that made it.
