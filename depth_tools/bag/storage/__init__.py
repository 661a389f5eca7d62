"""The files that a bag is stored in, a module for each format."""
