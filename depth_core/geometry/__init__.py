"""Cameras, rotations, clouds, and planes with their fitting and tracking."""
