"""Environments whose state is hidden, each with its exact model."""
