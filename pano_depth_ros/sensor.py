"""What the panorama sensor is made of."""

from depth_core.runtime.sensor import Sensor

from .estimator import PanoEstimator
from .inputs import IMAGE_TOPIC, PanoInputs
from .pipeline import PanoPipeline
from .settings import PanoNodeSettings, PanoSettings
from .topics import TOPICS

PANO = Sensor(
    name="pano",
    title="Panorama",
    settings_type=PanoNodeSettings,
    estimator_settings_type=PanoSettings,
    networks=PanoEstimator.networks,
    shipped_weights=PanoEstimator.shipped_weights,
    inputs_type=PanoInputs,
    pipeline_type=PanoPipeline,
    image_topics=(IMAGE_TOPIC,),
    topics=TOPICS,
    coarse_topics=(),
    distance_topic="range/image",
    distance_bands=(0, 1, 2, 3, 5, 7, 10, 20),
)
