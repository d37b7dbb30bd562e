"""The state values of a given policy."""
