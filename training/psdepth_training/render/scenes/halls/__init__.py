"""Large buildings from within. `kinds.py` puts the parts together."""
