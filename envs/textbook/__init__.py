"""The problems of Sutton and Barto (2018)."""
