"""Checkpoints, the programs that wrap their networks, and the back ends that run those."""
