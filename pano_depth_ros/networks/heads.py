"""What every panorama network gives."""

from typing import NamedTuple

from torch import Tensor

from depth_core.inference.programs import Network

HEAD_STRIDE = 4  # input pixels to a cell of every head but the range


class Heads(NamedTuple):
    """The maps are B×C×H×W. The first has the size of the network's input, and the others a quarter of it."""

    log_range: Tensor  # of range over camera height, or of metres if the network is not `normalised`
    certainty: Tensor  # logit that the range is within 10%
    sky: Tensor  # logit
    normal_class: Tensor  # logits: horizontal, vertical, other
    centres: Tensor  # logit of a heat map of the planes' centres
    offsets: Tensor  # from a pixel's ray to its plane's centre, in a frame that is turned to the pixel's longitude
    margin: Tensor | None = None  # by which the log range is too far at one pixel in ten
    zenith: Tensor | None = None  # B×3, in the picture's axes. It is shorter than 1 by its doubt.


class PanoNetwork(Network):
    """Called on B×`input_size`×3 RGB from 0 to 255, it returns `Heads`."""

    input_size = (256, 512)  # height and width
    normalised = True  # Its range is in camera heights, not metres.
    normal_head = True
    plane_head = True
