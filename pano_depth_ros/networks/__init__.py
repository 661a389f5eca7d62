"""The panorama networks, their heads, and the program that wraps any of them."""
