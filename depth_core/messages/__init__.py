"""Building, decoding, pairing and recording ROS messages, with no need of ROS."""
