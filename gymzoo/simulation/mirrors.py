"""Finds the compiled dynamics that stand in for an environment, if any can."""

import weakref
from typing import Any

import numpy as np

from gymzoo.inspection import layers
from gymzoo.inspection.layers import Env
from gymzoo.inspection.tables import has_own_spaces, is_known
from gymzoo.models.trusted import trusted_model
from gymzoo.simulation.base import CompiledEnv
from gymzoo.simulation.classic.mirror import classic_mirror
from gymzoo.simulation.dynamics import TableDynamics
from gymzoo.simulation.mirror import Mirror, ToyTextMirror
from gymzoo.simulation.sensors import SensorWrapper
from gymzoo.simulation.translation import is_marked

_samplers: weakref.WeakKeyDictionary[Any, TableDynamics] = weakref.WeakKeyDictionary()


def mirror_of(env: Env) -> Mirror | None:
    """None unless every layer is one whose exact behaviour we know."""
    inner = env.unwrapped
    if not isinstance(inner._np_random, np.random.Generator | None):
        return None
    if is_marked(type(inner)):
        from gymzoo.simulation.translation.mirror import translated_mirror

        return translated_mirror(env)
    sensing = [layer for layer in layers.wrappers_of(env) if isinstance(layer, SensorWrapper)]
    harmless = (*layers.ADDED_BY_MAKE, *(type(layer) for layer in sensing if layer._trusted))
    if layers.alteration(env, harmless) or any(
        layer.observation_space is not layer.seen.space or layer.action_space != inner.action_space
        for layer in sensing
    ):
        return None
    if not is_known(inner):
        return classic_mirror(env)
    if isinstance(inner, CompiledEnv):
        return Mirror(env, inner.dynamics) if has_own_spaces(inner) else None
    model = trusted_model(inner)
    if model is None:
        return None
    if inner not in _samplers or _samplers[inner].model is not model:
        _samplers[inner] = TableDynamics(model)
    return ToyTextMirror(env, _samplers[inner])
