"""Control from whole episodes."""
