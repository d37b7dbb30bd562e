"""What an agent is: the contract, its settings, and the base of the agents that compile."""
