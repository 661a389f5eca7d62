# The planes of one frame, largest in the image first.

std_msgs/Header header
Plane[] planes
