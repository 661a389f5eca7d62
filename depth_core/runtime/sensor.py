"""One record says what a sensor is made of. Nodes, commands and training take all that they need from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, cast

from ..inference.programs import Network
from ..inference.settings import ModelSettings
from .frame import Frame, SensorFrame
from .inputs import Inputs
from .outputs import Topic
from .pipeline import Arrays, Pipeline, SensorSettings
from .settings import NodeSettings


@dataclass(frozen=True, eq=False)
class Sensor(Generic[SensorSettings, Arrays, SensorFrame]):
    name: str  # its command, and its namespace where both sensors run
    title: str  # for reports
    settings_type: type[SensorSettings]
    estimator_settings_type: type[ModelSettings]
    networks: Sequence[type[Network]]
    shipped_weights: Path
    inputs_type: type[Inputs[SensorSettings, Arrays]]
    pipeline_type: type[Pipeline[SensorSettings, Arrays, SensorFrame]]
    image_topics: Sequence[str]
    topics: Sequence[Topic[SensorFrame]]
    coarse_topics: Sequence[Topic[SensorFrame]]  # for the rough answer that may come first
    distance_topic: str  # the one among `topics` that has `Frame.distance`
    distance_bands: Sequence[float]  # metres at which reports divide its errors

    def topic(self, name: str) -> Topic[SensorFrame]:
        return next(topic for topic in (*self.topics, *self.coarse_topics) if topic.name == name)

    def generalised(self) -> "SomeSensor":
        """For code that takes either sensor, and gives each only its own settings, arrays and frames."""
        return cast(SomeSensor, self)


SomeSensor = Sensor[NodeSettings, object, Frame]
