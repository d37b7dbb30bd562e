"""Each loss gives its value, and its derivative by its first argument."""

import math

from gymzoo.jit.functions import inlined


@inlined
def squared_loss(prediction: float, target: float) -> tuple[float, float]:
    error = prediction - target
    return error * error / 2, error


@inlined
def huber_loss(prediction: float, target: float) -> tuple[float, float]:
    """Squared within 1 of the target, and straight beyond."""
    error = prediction - target
    slope = min(max(error, -1.0), 1.0)
    return slope * (error - slope / 2), slope


@inlined
def quantile_loss(prediction: float, target: float, level: float) -> tuple[float, float]:
    """Least where a share `level` of the targets lie below (Dabney and others, 2018)."""
    weight = 1.0 - level if prediction > target else level
    loss, slope = huber_loss(prediction, target)
    return weight * loss, weight * slope


@inlined
def policy_gradient_loss(log_probability: float, advantage: float) -> tuple[float, float]:
    return -advantage * log_probability, -advantage


@inlined
def clipped_surrogate_loss(log_ratio: float, advantage: float, clip: float) -> tuple[float, float]:
    """-min(ratio A, clip(ratio, 1 - clip, 1 + clip) A) (Schulman and others, 2017)."""
    ratio = math.exp(min(log_ratio, 20.0))
    plain, clipped = ratio * advantage, min(max(ratio, 1.0 - clip), 1.0 + clip) * advantage
    return (-plain, -plain) if plain <= clipped else (-clipped, 0.0)
