"""Grid mazes."""
