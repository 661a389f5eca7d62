"""hsm_stereo_node, on <namespace>/left/image_rect and <namespace>/right/image_rect."""

from launch import LaunchDescription

from depth_core.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(["stereo"])
