"""The rig's calibration and its files, its drift, and checks of its pictures."""
