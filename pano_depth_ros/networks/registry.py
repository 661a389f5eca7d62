"""The architectures that a panorama checkpoint may hold."""

from .heads import PanoNetwork
from .pano_lite.network import PanoLite
from .pano_resnet50 import PanoResNet50

NETWORKS: tuple[type[PanoNetwork], ...] = (PanoLite, PanoResNet50)
