"""Small problems in which the best reward is hard to find."""
