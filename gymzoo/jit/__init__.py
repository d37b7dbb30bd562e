"""One source at two speeds: plain classes and functions that Numba can also compile."""
