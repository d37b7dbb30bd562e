"""One step, in the environment's own terms."""

from typing import Any, NamedTuple

Info = dict[str, Any]


class Transition(NamedTuple):
    observation: Any
    action: Any
    reward: float
    next_observation: Any
    terminated: bool
    truncated: bool
    info: Info
