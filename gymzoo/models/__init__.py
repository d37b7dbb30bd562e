"""Finite models of environments."""
