"""`@compiled_env`: puts an ordinary class's own `reset` and `step` into the compiled loop."""

from typing import TypeVar

import gymnasium as gym

from gymzoo.errors import InputError

Class = TypeVar("Class", bound=type)


def compiled_env(cls: Class) -> Class:
    """Marks a `gymnasium.Env` for compiling. The class itself stays as it was written."""
    if not (isinstance(cls, type) and issubclass(cls, gym.Env)):
        raise InputError(f"compiled_env is for a subclass of gymnasium.Env, not {cls!r}")
    cls._compiled_env = True  # type: ignore[attr-defined]
    return cls


def is_marked(cls: type) -> bool:
    """A subclass is not, until it is decorated too."""
    return "_compiled_env" in vars(cls)
