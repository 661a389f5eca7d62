"""Node plumbing. Only this package, and each sensor's `node`, import ROS."""
