"""Roads, their traffic and their surroundings. `street.py` puts the parts together."""
