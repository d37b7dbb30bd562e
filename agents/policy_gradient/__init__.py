"""Policy gradients. A model, a distribution and an estimator combine into each agent."""
