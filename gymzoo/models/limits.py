"""How large a model may be, and how inexact."""

from gymzoo.errors import InputError

MAX_OUTCOMES = 2**28
ROUNDING = 5e-4
"""How far from 1 a row of probabilities may sum."""


def check_size(outcomes: int) -> None:
    """Call this before allocating a model's arrays."""
    if outcomes > MAX_OUTCOMES:
        raise InputError(f"the model has {outcomes:,} outcomes; the limit is {MAX_OUTCOMES:,}")
