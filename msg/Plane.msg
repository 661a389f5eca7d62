# A flat surface seen by a depth sensor.

uint8 HORIZONTAL=0  # faces up, and is not known to be the floor
uint8 VERTICAL=1
uint8 OTHER=2
uint8 FLOOR=3       # faces up, at the camera's height below it
uint8 CEILING=4     # faces down

# Stays the same while the surface stays in view. Also its marker's id, and its value in plane_labels.
uint32 id
uint8 kind

# The normal is a unit vector towards the sensor, so coef[3] is the sensor's distance in metres.
shape_msgs/Plane plane

# Around the largest visible piece, anticlockwise as the sensor sees it. Holes are not cut out.
geometry_msgs/Polygon outline

# Square metres inside the outline.
float32 area
