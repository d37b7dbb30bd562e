"""Classic control, compiled."""
