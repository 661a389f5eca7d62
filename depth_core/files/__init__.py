"""Atomic writes, the disk cache, and the commands' output folders."""
