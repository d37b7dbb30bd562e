"""Turns the observations and actions of any space into numbers, and back."""
