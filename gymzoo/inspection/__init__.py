"""Finds out about any Gymnasium environment: its wrappers, habits, bounds and table."""
