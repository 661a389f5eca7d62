"""Range from the camera's own motion. `drive.py` tells the story of a frame, all of which happens upright."""
