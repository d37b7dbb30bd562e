"""Picks the kind of session that suits what the user has given."""

from collections.abc import Callable, Sequence

import gymnasium as gym

from gymzoo.contract.agent import Agent
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection.layers import Env, VectorEnv
from gymzoo.loop.log import Log
from gymzoo.running.copies import SessionOfCopies
from gymzoo.running.jobs import SessionOfJobs
from gymzoo.running.session import Session
from gymzoo.running.vectors import VectorSession

MAX_COPIES = 4096


def open_session(
    agent: Agent,
    env: Env | VectorEnv | Callable[[], Env],
    log: Log,
    *,
    copies: int | None = None,
    jobs: int = 1,
    compiled: bool = True,
    made: Sequence[Env | None] = (),
) -> Session:
    """On one environment, on a vector of them, or on copies from a function.

    Some of those copies may be `made` already. With `jobs`, the session must be closed.
    """
    jobs = checks.count("jobs", jobs, 1, MAX_COPIES)
    if isinstance(env, gym.vector.VectorEnv):
        if jobs > 1 or copies not in (None, env.num_envs):
            raise InputError("a vector environment has its own copies; give no copies or jobs")
        _require_copies(agent)
        return VectorSession(agent, env, log)
    if copies is None:
        usual = getattr(agent, "copies", 1) if callable(env) else 1
        copies = max(jobs, len(made) if len(made) > 1 else usual)
    copies = checks.count("copies", copies, 1, MAX_COPIES)
    if copies < jobs:
        raise InputError(f"{jobs} jobs need at least {jobs} copies, not {copies}")
    if copies > 1:
        _require_copies(agent)
    if not callable(env):
        if copies > 1:
            raise InputError("for copies, pass a function that makes one: lambda: gym.make(...)")
        return Session(agent, env, log, compiled=compiled)
    envs = [kept or env() for kept in [*made, *[None] * copies][: copies if jobs == 1 else 1]]
    if jobs > 1:
        return SessionOfJobs(agent, envs[0], env, log, copies, jobs, compiled)
    if copies == 1:
        return Session(agent, envs[0], log, compiled=compiled)
    return SessionOfCopies(agent, envs, log, compiled=compiled)


def _require_copies(agent: Agent) -> None:
    if "copies" in getattr(agent, "unused_settings", ()) or not hasattr(agent, "use_copies"):
        raise InputError(f"{type(agent).__name__} takes no copies, as actor-critic and ppo do")
