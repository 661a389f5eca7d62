"""Both nodes, in <namespace>/stereo and <namespace>/pano."""

from launch import LaunchDescription

from depth_core.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(["stereo", "pano"])
