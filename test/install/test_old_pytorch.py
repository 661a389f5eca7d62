"""A Jetson's PyTorch is old, and must stay."""

import pytest
import torch
from torch.torch_version import TorchVersion

from depth_core.errors import InputError
from hsm_stereo_ros import StereoEstimator


def test_it_is_never_given_a_pickle(tmp_path, monkeypatch):
    torch.save({"state_dict": {}}, tmp_path / "kitti.tar")
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.5.0a0+872d972e41.nv24.08"))
    monkeypatch.delattr(torch, "load")
    with pytest.raises(InputError, match="cannot read a pickle safely"):
        StereoEstimator(checkpoint=tmp_path / "kitti.tar", device="cpu")
