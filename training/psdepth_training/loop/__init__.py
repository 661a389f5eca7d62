"""Runs a recipe: the training loop, its optimisers and its saved state."""
