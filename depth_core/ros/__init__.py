"""Node plumbing. Only this package, and each sensor's `node`, import ROS."""

PACKAGE = "pano_stereo_depth"
# By the sensors' names. They stand here for the launch files, whose Python may have only ROS.
EXECUTABLES = {"stereo": "hsm_stereo_node", "pano": "pano_depth_node"}
