"""The sensors, for the commands that treat them alike."""

from hsm_stereo_ros import sensor as stereo
from pano_depth_ros import sensor as pano

STEREO = stereo.STEREO.generalised()
PANO = pano.PANO.generalised()
SENSORS = (STEREO, PANO)
