"""Agents that keep a posterior over models of the environment."""
