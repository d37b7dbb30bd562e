"""Solvers for finite POMDPs: bounds on the optimal value, and the policies behind them."""
