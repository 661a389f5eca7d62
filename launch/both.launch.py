"""Both nodes, in <namespace>/stereo and <namespace>/pano."""

from launch import LaunchDescription

from depth_core.ros.launching import CAMERA_HEIGHT, HEIGHT_ABOVE_STEREO, depth_nodes, describe


def generate_launch_description() -> LaunchDescription:
    return describe(
        lambda arguments: depth_nodes(arguments, "stereo", "pano"),
        camera_height=CAMERA_HEIGHT,
        height_above_stereo=HEIGHT_ABOVE_STEREO,
    )
