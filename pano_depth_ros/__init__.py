"""Depth and planes from a 360° camera."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimator import PanoEstimator, PanoResult
    from .sequence import PanoSequenceEstimator

__all__ = ["PanoEstimator", "PanoResult", "PanoSequenceEstimator"]


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and reading a setting or an error message needs none of it.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(".sequence" if name == "PanoSequenceEstimator" else ".estimator", __name__), name)
