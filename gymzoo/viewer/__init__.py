"""The window that shows an agent at work."""
