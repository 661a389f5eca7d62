"""What the stereo sensor is made of."""

from depth_core.runtime.sensor import Sensor

from .estimator import StereoEstimator
from .inputs import IMAGE_TOPICS, StereoInputs
from .pipeline import StereoPipeline
from .settings import StereoNodeSettings, StereoSettings
from .topics import COARSE_TOPICS, TOPICS

STEREO = Sensor(
    name="stereo",
    title="Stereo",
    settings_type=StereoNodeSettings,
    estimator_settings_type=StereoSettings,
    networks=StereoEstimator.networks,
    shipped_weights=StereoEstimator.shipped_weights,
    inputs_type=StereoInputs,
    pipeline_type=StereoPipeline,
    image_topics=IMAGE_TOPICS,
    topics=TOPICS,
    coarse_topics=COARSE_TOPICS,
    distance_topic="depth/image",
    distance_bands=(0, 2, 5, 10, 15, 25, 40, 60, 85, 115),
)
