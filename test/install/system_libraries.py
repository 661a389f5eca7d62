"""Uses the system's compiled libraries, which fail under the wrong NumPy. Its argument is their folder."""

import importlib.util
import io
import sys
from importlib.machinery import PathFinder

import numpy as np
from matplotlib.figure import Figure

assert np.__version__.startswith("1."), f"NumPy is {np.__version__}"
figure = Figure()
figure.subplots().contourf(np.eye(3))
figure.savefig(io.BytesIO())

# The system's own OpenCV, even where the venv has a newer one.
sys.path.insert(0, sys.argv[1])
import cv2  # noqa: E402

sys.path.remove(sys.argv[1])
assert cv2.__file__.startswith(sys.argv[1]) and cv2.flip(np.eye(2), 0)[0, 1] == 1
used = ["numpy", "matplotlib", "cv2"]

if PathFinder.find_spec("torch", sys.argv[1:]):
    import torch

    assert torch.__file__.startswith(sys.argv[1]), f"the system's PyTorch is hidden by {torch.__file__}"
    assert torch.from_numpy(np.ones(3)).numpy().sum() == 3
    used.append("torch")
versions = [f"{name} {sys.modules[name].__version__}" for name in used]

if importlib.util.find_spec("cv_bridge"):
    from cv_bridge import CvBridge

    red = CvBridge().cv2_to_imgmsg(np.uint8([[[255, 0, 0]]]), "rgb8")
    assert CvBridge().imgmsg_to_cv2(red, "bgr8").tolist() == [[[0, 0, 255]]]
    versions.append("cv_bridge")
print(", ".join(versions))
