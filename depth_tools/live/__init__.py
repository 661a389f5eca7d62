"""Starts the real nodes on loopback, and talks to them."""
