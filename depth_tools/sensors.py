"""Both sensors, by name."""

from hsm_stereo_ros.sensor import STEREO
from pano_depth_ros.sensor import PANO

SENSORS = {sensor.name: sensor for sensor in (STEREO.generalised(), PANO.generalised())}
