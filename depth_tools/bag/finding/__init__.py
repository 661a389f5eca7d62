"""Finds a bag's cameras and their other inputs by what the topics carry. Names only choose between equals."""
