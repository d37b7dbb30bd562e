"""From a model's inputs to the observations' coordinates."""

import zlib
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gymzoo.contract.agent import Agent
from gymzoo.encoding.coordinates import Coordinates, is_text
from gymzoo.errors import InputError
from gymzoo.exporting.graph import BATCH, Graph, Tensor, concatenate
from gymzoo.exporting.layout import arrays_of
from gymzoo.inspection import statistics
from gymzoo.inspection.layers import Env, wrappers_of
from gymzoo.simulation.sensors import SensorWrapper

EPSILON = 1e-8
"""NormalizeObservation's default. An agent does not save it."""


class Normalisation(NamedTuple):
    """What one NormalizeObservation wrapper does, and the type that it is given."""

    mean: np.ndarray
    std: np.ndarray
    dtype: Any


def normalisations(agent: Agent, env: Env | None) -> list[Normalisation]:
    """From the inside out. They must be the last things that happen to an observation."""
    saved = agent._history.statistics
    if any(key.startswith("encoder") for key in saved):
        raise InputError(
            "its observations were numbered by an IndexObservation wrapper as they were met; "
            "train a table without that wrapper, and it will number them itself"
        )
    own = [saved[key] for key in sorted(saved) if key.startswith("obs_rms")]
    if env is not None:
        with statistics.frozen(saved, env):
            found = _of_wrappers(env)
        if len(found) < len(own):
            raise InputError("it was trained through NormalizeObservation, which env lacks")
        return found
    means = [np.asarray(each["mean"]) for each in own]
    if any(agent.observation_space != gym.spaces.Box(-np.inf, np.inf, m.shape) for m in means):
        raise _changed_afterwards("another wrapper")
    return [
        Normalisation(m, np.sqrt(each["var"] + EPSILON), m.dtype) for m, each in zip(means, own)
    ]


def _of_wrappers(env: Env) -> list[Normalisation]:
    found = []
    for wrapper in reversed(wrappers_of(env)):
        inner = wrapper.env.observation_space
        if type(wrapper) is gym.wrappers.NormalizeObservation:
            std = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
            found.append(Normalisation(np.asarray(wrapper.obs_rms.mean), std, inner.dtype))
        elif hasattr(wrapper, "obs_rms"):
            raise InputError(f"{type(wrapper).__name__} normalises observations by its own code")
        elif found and (
            isinstance(wrapper, gym.ObservationWrapper | SensorWrapper)
            or wrapper.observation_space != inner
        ):
            raise _changed_afterwards(type(wrapper).__name__)
    return found


def _changed_afterwards(wrapper: str) -> InputError:
    return InputError(
        f"{wrapper} changed its observations after NormalizeObservation; train with "
        "NormalizeObservation outermost, or without it"
    )


def read_observations(graph: Graph, c: Coordinates, steps: list[Normalisation]) -> Tensor:
    """Declares the inputs, and returns [batch, coordinate] as `Coordinates.encode` would."""
    texts = [place for _, space, place in c.leaves if is_text(space)]
    parts = []
    for name, dtype, shape, place in arrays_of(c):
        x = graph.input(name, steps[0].dtype if steps else dtype, (BATCH, *shape))
        for mean, std, _ in steps:
            x = ((x.astype(np.result_type(x.dtype, mean)) - mean) / std).astype(np.float32)
        x = _category(x, c) if place in texts else x
        parts.append(x.astype(np.float64).reshape(place.stop - place.start))
    return concatenate(parts)


def _category(checksums: Tensor, c: Coordinates) -> Tensor:
    """ONNX cannot hash a text, so one is given as its CRC-32."""
    known = c.categories or {}
    keys = [zlib.crc32(text.encode()) for text in known]
    found = checksums.mapped(keys, [*known.values()], -1)
    hashed = checksums.op("Mod", c.texts)
    if known:  # the agent gives a new text a category that is still free
        hashed = hashed.rows_of([c.find_free_category(start) for start in range(c.texts)])
    return found.where(found > -1, hashed)
