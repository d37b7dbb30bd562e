"""Value functions that generalise from features."""
