"""Node plumbing. Only this package, and each sensor's `node`, import ROS."""

PACKAGE = "pano_stereo_depth"
EXECUTABLES = {"stereo": "hsm_stereo_node", "pano": "pano_depth_node"}
