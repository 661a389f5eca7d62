"""The architectures that a stereo checkpoint may hold."""

from .hsm import Hsm
from .hsm_lite import HsmLite
from .interface import SomeStereoNetwork

NETWORKS: tuple[type[SomeStereoNetwork], ...] = (HsmLite, Hsm)
