"""Random scenes, as triangles, materials and lights. Bare numbers are metres, radians, or colours from 0 to 1."""
