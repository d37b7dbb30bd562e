"""Agents that are given a POMDP, and act on the exact belief."""
