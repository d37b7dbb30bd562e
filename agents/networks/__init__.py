"""A small toolkit of neural networks: float32, compiled, with gradients written by hand."""
