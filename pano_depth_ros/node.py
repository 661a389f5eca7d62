"""pano_depth_node."""

from depth_core.ros.node import DepthNode

from .pipeline import PanoPipeline
from .settings import PanoNodeSettings


class PanoNode(DepthNode):
    def __init__(self) -> None:
        super().__init__("pano_depth_node", PanoNodeSettings, PanoPipeline)
        self.subscribe_to_images("image", self.submit, depth=1)
