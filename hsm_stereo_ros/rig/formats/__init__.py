"""The formats of calibration files, one to a module."""
