"""Casts rays into a finished scene, lights it and photographs it."""
