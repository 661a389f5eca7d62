"""pano_depth_node, on <namespace>/image."""

from launch import LaunchDescription

from depth_core.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(["pano"])
