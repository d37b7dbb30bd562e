"""The one loop, and the forms in which it sees an agent and an environment."""
