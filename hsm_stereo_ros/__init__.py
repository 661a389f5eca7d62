"""Depth from a high-resolution stereo pair."""

from .estimator import StereoEstimator, StereoResult

__all__ = ["StereoEstimator", "StereoResult"]
