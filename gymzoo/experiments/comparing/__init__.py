"""Several agents over many seeds: `compare` in `experiment.py` is the way in."""
