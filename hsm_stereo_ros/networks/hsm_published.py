"""Maps the tensors of the HSM authors' checkpoints onto this project's `hsm`."""

import re
from collections.abc import Mapping

from torch import Tensor

# Applied in order, each to the result of the one before.
RENAMES = {
    r"^module\.": "",
    r"\.cbr?_unit": "",
    r"^feature_extraction": "features",
    **{f"convbnrelu1_{number}": f"stem.{index}" for index, number in enumerate("123")},
    **{f"res_block{number}.0": f"down.{index}" for index, number in enumerate("3567")},
    **{f"upconv{number}.1": f"up.{index}" for index, number in enumerate("654")},
    **{f"iconv{number}": f"merge.{index}" for index, number in enumerate("543")},
    **{f"proj{number}": f"project.{index}" for index, number in enumerate("6543")},
    **{f"decoder{number}": f"decoders.{index}" for index, number in enumerate("6543")},
    r"pyramid_pooling.path_module_list|pool_convs": "pooling.paths",
    r"downsample.conv1": "shortcut.0",
    r"downsample.bn": "shortcut.1",
    r"downsample": "shortcut",
    r"convbnrelu1|conv1": "first",
    r"convbn2|conv2": "second",
    r"convs": "blocks",
    r"classify.2.0": "score.2",
    r"classify": "score",
}


def renamed(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """This project's own names pass through unchanged."""
    result = {}
    for name, tensor in tensors.items():
        for pattern, replacement in RENAMES.items():
            name = re.sub(pattern, replacement, name)
        if name == "decoders.3.blocks.0.shortcut.0.weight" and tensor.ndim == 4:  # a 1×1×1 convolution, stored as 2-D
            tensor = tensor[..., None]
        if not name.startswith("disp_reg"):  # These only count the bins of the range that was used in training.
            result[name] = tensor
    return result
