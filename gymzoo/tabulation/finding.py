"""Searches, verifies, and turns whatever goes wrong into one line for the user."""

import traceback

from gymzoo.errors import InputError
from gymzoo.inputs.tracebacks import mistakes_reported, place_of
from gymzoo.inspection.conventions import checked_reset, refuse_old_interface
from gymzoo.inspection.layers import Env
from gymzoo.simulation.base import CompiledEnv
from gymzoo.tabulation.reals import CONTINUOUS
from gymzoo.tabulation.sandbox import Sandbox
from gymzoo.tabulation.search import search
from gymzoo.tabulation.signals import Refusal, Signal
from gymzoo.tabulation.table import Table
from gymzoo.tabulation.verification import verify


def find_table(env: Env, title: str, max_states: int) -> Table:
    attempt, sandbox = f"cannot tabulate {title}", Sandbox(env)
    if isinstance(env.unwrapped, CompiledEnv):
        raise InputError(f"{attempt}: it is compiled already, so its draws cannot be followed")
    try:
        with mistakes_reported(attempt), sandbox.lending(None):
            checked_reset(env)
        table = search(env, sandbox, max_states)
        with sandbox.lending(None):
            verify(table, env)
    except (Refusal, Exception) as error:
        if isinstance(error, InputError) and str(error).startswith(attempt):
            raise
        with sandbox.lending(None):
            refuse_old_interface(env, env.action_space.sample())
        raise InputError(f"{attempt}: {_cause(error)}{_place(error)}") from error
    finally:
        Signal.latest = None
    return table


def _cause(error: BaseException) -> str:
    if isinstance(error, Refusal | InputError):
        return str(error)
    if isinstance(error, TypeError | AttributeError) and "Draw" in str(error):
        return CONTINUOUS
    return f"{type(error).__name__}: {error}"


def _place(error: BaseException) -> str:
    """The user's line or, in one of Gymnasium's own environments, that one's."""
    own = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith("gymnasium.envs.")
    ]
    place = place_of(error) or "".join(own[-1:])
    return f" ({place})" if place else ""
