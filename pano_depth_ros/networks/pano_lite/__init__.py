"""pano-lite: the paper's three heads, and distances from geometry, on a frozen backbone."""
