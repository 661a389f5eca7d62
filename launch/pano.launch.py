"""pano_depth_node, on <namespace>/image."""

from launch import LaunchDescription

from depth_core.ros.launching import CAMERA_HEIGHT, depth_nodes, describe


def generate_launch_description() -> LaunchDescription:
    return describe(lambda arguments: depth_nodes(arguments, "pano"), camera_height=CAMERA_HEIGHT)
