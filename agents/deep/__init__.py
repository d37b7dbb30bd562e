"""Deep agents that learn action values: from a replay buffer, or from copies."""
