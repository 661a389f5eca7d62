"""Offline work: rendering scenes and training the networks."""
