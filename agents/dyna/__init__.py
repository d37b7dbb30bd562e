"""Learning a model, and planning with it between steps."""
