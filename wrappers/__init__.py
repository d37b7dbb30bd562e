"""Gymnasium wrappers: our encoders for use with other libraries, and partial observability."""

from gymzoo.inspection.conventions import ActionMaskInfo
from gymzoo.wrappers.encoding import FeatureObservation, IndexAction, IndexObservation
from gymzoo.wrappers.hiding import Flicker, HideComponents, MergeStates, NoisyObservation
from gymzoo.wrappers.history import BeliefObservation, PreviousActionReward

__all__ = [
    "ActionMaskInfo",
    "BeliefObservation",
    "FeatureObservation",
    "Flicker",
    "HideComponents",
    "IndexAction",
    "IndexObservation",
    "MergeStates",
    "NoisyObservation",
    "PreviousActionReward",
]
