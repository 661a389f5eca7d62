"""The stereo networks, and the program that wraps any of them."""
