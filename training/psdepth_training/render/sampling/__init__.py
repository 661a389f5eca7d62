"""Random training samples for each sensor. Each scene follows from its seed alone."""
