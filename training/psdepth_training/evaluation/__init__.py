"""Scores a network on a data set, by the papers' protocols."""
