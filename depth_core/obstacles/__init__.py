"""What stands in a robot's way."""
