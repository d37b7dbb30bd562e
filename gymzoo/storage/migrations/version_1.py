"""Upgrades a saved agent from format 1 to format 2."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.store import ObservationStore
from gymzoo.inputs.checks import LARGEST_COUNT
from gymzoo.storage.state import state_of

SPACES = ("observation_space", "action_space")
SETTINGS_IN_STATE = (
    "gamma alpha lam n c kappa threshold planning_steps scale_alpha tolerance updates entropy "
    "discount_steps reward_scale clip epochs minibatch episodes_per_update per_step offline"
)
"""Format 1 kept a setting's present value among the state, if compiled code could read it."""


def migrate_sections(sections: dict[str, Any]) -> dict[str, Any]:
    sections = {"history": {"longest_episode": 0, "statistics": {}}} | sections
    sections |= {"settings": {}, "functions": []}
    state = sections["state"]
    if state.keys() >= {"encoder", "action_count", "mid_episode"}:  # not a plain Python agent
        kwargs = sections["kwargs"]
        spaces = [*sections["args"], *(kwargs[name] for name in SPACES if name in kwargs)]
        sections["settings"] = _take_settings(state)
        sections["settings"] |= _old_defaults(kwargs, state, spaces[0])
        _rearrange(state)
        _add_reward_statistics(state)
        state["action_encoder"] = _action_scale(spaces[1], state)
        if "buffer" in state:
            gaussian = state["action_encoder"] is not None
            sections["settings"] |= {"factored": gaussian, "filters": 0, "deterministic": False}
            sections["settings"]["held_steps"] = 0
            _split_optimizers(state)
            _rearrange_rollout(state, spaces[0])
    return sections


def _take_settings(state: dict[str, Any]) -> dict[str, Any]:
    settings = {"seed": state.pop("_seed")}
    # These stay in the state too, since a user's subclass may have a field of the same name.
    settings |= {name: state[name] for name in SETTINGS_IN_STATE.split() if name in state}
    if "randomness" in state:
        level, softmax = state.pop("randomness"), state.pop("softmax")
        settings |= {"epsilon": None, "temperature": None}
        settings["temperature" if softmax else "epsilon"] = level
    if "own_alpha" in state:
        own, shared = state.pop("own_alpha"), state.pop("shared_alpha")
        settings["critic_alpha"] = None if shared else own
    if "period" in state:
        period, each_episode = state.pop("period"), state.pop("each_episode")
        by_episode = "episode" if period == LARGEST_COUNT else None
        settings["commitment"] = by_episode if each_episode else period
    if "mean_rewards" in state:
        settings["baseline"] = state["baseline"]
    return settings


def _old_defaults(given: dict[str, Any], state: dict[str, Any], space: Any) -> dict[str, Any]:
    """Format 1 did not record a default that only the constructor used."""
    old: dict[str, Any] = {}
    if "posterior" in state and given.get("rewards") is None:
        old["reward_prior"] = [0.0, 1.0, 1.0, 1.0]
    if "gru" in state.get("model", ()) and "clip" in state:
        old |= {"rollout": 32, "copies": 16, "value_weight": 0.5}
    if "gru" in state.get("model", ()):
        old["timescale"] = 10.0
    if "chance" in state:
        old["sampling"] = "weighted"
    if "function" in state and all(given.get(name) is None for name in ("hidden", "weights")):
        c = Coordinates(space)
        if c.size <= 32 and (c.real.any() or c.levels.prod() > 2**16):
            old["features"] = "tiles"
    return {name: value for name, value in old.items() if given.get(name) is None}


def _add_reward_statistics(state: dict[str, Any]) -> None:
    """They go unused, since all of an old agent's settings count as given."""
    if "exploration" in state:
        state["exploration"] |= {"best_sign": -1, "held": (0, 0)}
    if "c" in state or "mean_rewards" in state:
        state["spread"] = {"count": 0, "mean": 0.0, "squares": 0.0, "largest": 0.0}
    if "kappa" in state or "threshold" in state:
        state["reward_range"] = {"low": 0.0, "high": 0.0}
    if "posterior" in state:
        state["posterior"]["rewards"] |= {"seen": {"low": 0.0, "high": 0.0}, "first": 0.0}
    if "continuous" in state:
        state["prize"] = 1.0


def _rearrange(state: dict[str, Any]) -> None:
    available = np.atleast_2d(state.pop("available", np.ones(state["action_count"], np.bool_)))
    state.pop("masked", None)
    state["masks"] = {
        "available": available,
        "masked": not available.all(),
        "acting": np.ones(available.shape[1], np.bool_),
        "replaced": False,
    }
    state["states"] = {}
    if "searcher" in state:
        searcher = state.pop("searcher")
        _split_optimizers(searcher)
        state |= {name: searcher[name] for name in ("model", "distribution", "reward_scale")}
        state["simulated"] = searcher["steps"]
    elif "points" in state:
        state["states"] = {name: state.pop(name) for name in ("points", "latest")}
    state.setdefault("visits", np.zeros((0, available.shape[1]), np.int64))
    if "q" in state or "function" in state:
        state["exploration"] = {"next": state.pop("committed", (-1, -1))}
    if "imagined" in state:
        state["first_state"] = state["origin"]
    if "chance" in state:
        state["probability"] = state.pop("chance")
    if isinstance(episode := state.get("episode"), dict):
        masks = available[episode["states"]]  # only off-policy Monte Carlo keeps them
        episode["masks"] = masks if "probability" in state else masks[:, :0]
    if "posterior" in state:
        rewards = state["posterior"]["rewards"]
        rewards["dirichlets"] = rewards.pop("chances")
        for dirichlets in (rewards["dirichlets"], state["posterior"]["transitions"]):
            dirichlets["length"] = dirichlets.pop("entries")
    state.pop("chances", None)


def _split_optimizers(state: dict[str, Any]) -> None:
    """Adam's averages lay among the weights, and were of the gradient to be climbed."""

    def optimizer_of(owner: dict[str, Any]) -> dict[str, Any]:
        held = owner["parameters"]
        return {"means": -held["means"], "squares": held["squares"], "updates": held["updates"]}

    model, distribution, nothing = state["model"], state["distribution"], np.zeros(0, np.float32)
    model["trunk"] = {"parameters": dict.fromkeys(("weights", "means", "squares"), nothing)}
    model["trunk"]["parameters"]["updates"] = 0
    for name in model.keys() & {"actor", "critic", "trunk", "gru"}:
        model[f"{name}_optimizer"] = optimizer_of(model[name])
    distribution["optimizer"] = optimizer_of(distribution)
    if not len(distribution["drawn"]):
        distribution["drawn"] = np.zeros(1)


def _rearrange_rollout(state: dict[str, Any], space: Any) -> None:
    old = state["buffer"]
    steps = old["count"] + state["pending"]
    store = ObservationStore(Coordinates(space))
    for row, x in enumerate(old["points"][: 2 * steps]):
        store.put(row, x)
    actions = old["vectors"] if old["vectors"].shape[1] else old["actions"][:, np.newaxis]
    buffer = {name: old[name][:steps] for name in ("terminated", "times", "successors")}
    buffer |= {name: old[name][: 2 * steps] for name in ("memories", "masks")}
    buffer |= {"count": old["count"], "drafted": state["pending"], "observations": state_of(store)}
    buffer |= {
        "actions": actions[:steps],
        "rewards": old["rewards"][:steps] / state["reward_scale"],
    }
    buffer["successors"][old["count"] :] = -1
    state["buffer"] = buffer | {"copies": np.zeros(steps), "running_returns": np.zeros(steps)}
    state["running_returns"] = np.zeros(len(state["times"]))
    state["returns"] = {"mean_square": 0.0, "count": 0, "paid": False}
    state["held_for"] = np.zeros(len(state["times"]), np.int64)
    state["held_noise"] = np.zeros((len(state["times"]), old["vectors"].shape[1]))


def _action_scale(space: Any, state: dict[str, Any]) -> Any:
    """A Gaussian policy took bounds past 100,000 for none, and then acted about 0."""
    if not (isinstance(space, Box) and len(state.get("distribution", {}).get("drawn", ()))):
        return None
    ends = np.array([space.low.ravel(), space.high.ravel()], np.float64)
    low, high = np.where((np.abs(ends) > 1e5).any(axis=0), [[-1], [1]], ends)
    return {"middle": (low + high) / 2, "reach": np.where(high > low, (high - low) / 2, 1.0)}
