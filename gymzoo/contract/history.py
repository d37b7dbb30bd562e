"""What an agent knows of its training, apart from what its rule has learned."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class History:
    longest_episode: int = 0
    """Scoring lets an episode run at least this long."""
    statistics: dict[str, dict[Any, Any]] = field(default_factory=dict)
    """Of the wrappers that it was trained through."""
    episode_length: int = 0
    acted_on: tuple[Any, Any] | None = None
    """The latest observation given to `act`, and what it held at that time."""

    def recall(self, observation: Any, ended: bool) -> Any:
        """What this observation held when it was acted on, or None if it was not.

        An environment may return one array again and again, changing it in place.
        """
        acted_on, self.acted_on = self.acted_on, None
        if acted_on is None:
            return None
        self.episode_length += 1
        if ended:
            self.longest_episode = max(self.longest_episode, self.episode_length)
            self.episode_length = 0
        return acted_on[1] if acted_on[0] is observation else None


def copied(value: Any) -> Any:
    """An observation that the environment can no longer change."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return type(value)(map(copied, value)) if type(value) in (list, tuple) else value


def noting_observation(act: Callable[..., Any]) -> Callable[..., Any]:
    """For a plain agent's `act`, in a loop written by hand."""

    @functools.wraps(act)
    def noting(agent: Any, *args: Any, **kwargs: Any) -> Any:
        if args:
            agent._history.acted_on = args[0], copied(args[0])
        return act(agent, *args, **kwargs)

    noting.__dict__["as_written"] = act
    return noting


def recalling_observation(observe: Callable[..., Any]) -> Callable[..., Any]:
    """For a plain agent's `observe`, which then gets observations that it may keep."""

    @functools.wraps(observe)
    def recalling(agent: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) >= 4:
            before = agent._history.recall(args[0], any(args[4:6]))
            args = args[0] if before is None else before, *args[1:3], copied(args[3]), *args[4:]
        return observe(agent, *args, **kwargs)

    recalling.__dict__["as_written"] = observe
    return recalling
