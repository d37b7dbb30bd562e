"""Bandits, with one set of estimates for each observation."""
