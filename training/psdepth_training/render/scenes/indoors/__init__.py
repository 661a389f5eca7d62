"""Rooms and what they hold. `house.py` puts the parts together."""
