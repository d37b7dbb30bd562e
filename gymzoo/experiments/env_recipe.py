"""How to make an environment again, as plain data."""

import contextlib
import dataclasses
import functools
import importlib.metadata
import importlib.util
import inspect
import pkgutil
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import (
    find_highest_version,
    get_env_id,
    load_env_creator,
    parse_env_id,
)

from gymzoo.errors import InputError, unknown
from gymzoo.inputs.annotations import get_signature
from gymzoo.inputs.calls import parse_call, with_truth_values
from gymzoo.inputs.tracebacks import mistakes_reported, original, place_of
from gymzoo.inspection.layers import ADDED_BY_MAKE, Env, alteration
from gymzoo.layouts.layout import layout_of
from gymzoo.tabulation.env import tabulate

_ARGUMENTS_OF_MAKE = ("max_episode_steps", "disable_env_checker")


@dataclass(frozen=True)
class EnvRecipe:
    id: str
    """A Gymnasium id, or `module:Id` to import the module first."""
    arguments: dict[str, Any] = field(default_factory=dict)
    wrappers: list[str] = field(default_factory=list)
    """Each is `module.Class` or `module.Class(name=value)`, from the inside out."""
    register: list[str] = field(default_factory=list)
    """Each is a `module:function` to call first."""
    tabulate: bool = False

    def make(self, rendering: bool = False, literal: bool = False) -> Env:
        """With `rendering`, in a mode that gives frames or text, unless the arguments name one.

        Unless `literal`, a word such as "no" is read as false where no text is wanted.
        """
        for name in self.register:
            call_once(name)
        if not literal and any(isinstance(value, str) for value in self.arguments.values()):
            arguments = with_truth_values(self.arguments, self._creator())
            return dataclasses.replace(self, arguments=arguments).make(rendering, literal=True)
        drawn = rendering and not self.tabulate and "render_mode" not in self.arguments
        env = self._make_drawing() if drawn else self._make_bare()
        for text in self.wrappers:
            env = _wrapped(env, text)
        return tabulated(env) if self.tabulate else env

    def _make_drawing(self) -> Env:
        """Some environments load their images only if they are made with a render mode."""
        plain, metadata = None, getattr(self._creator(), "metadata", None)
        if not (isinstance(metadata, dict) and metadata.get("render_modes")):
            plain = self._make_bare()  # behind a function, only an instance can tell
            metadata = plain.unwrapped.metadata
        modes = [m for m in ("rgb_array", "ansi") if m in (metadata.get("render_modes") or ())]
        if not modes:
            return self._make_bare() if plain is None else plain
        if plain is not None:
            plain.close()
        try:
            return self._make_bare(render_mode=modes[0])
        except InputError:  # it may take no such keyword, or be unable to draw here
            return self._make_bare()

    def _make_bare(self, **extra: Any) -> Env:
        given = f" with {self.arguments}" if self.arguments else ""
        with mistakes_reported(f"cannot make {self.id}{given}"):
            try:
                return gym.make(self.id, **self.arguments, **extra)
            except (gym.error.DeprecatedEnv, gym.error.UnregisteredEnv, TypeError) as error:
                if place_of(original(error)):
                    raise
                if isinstance(error, gym.error.DeprecatedEnv):
                    raise InputError(str(error)) from None
                if isinstance(error, gym.error.UnregisteredEnv):
                    raise self._unknown_id() from None
                self._check_argument_names()
                raise

    def _creator(self) -> Any:
        """The class or function behind the id. None on any mistake, which making will report."""
        module, _, name = self.id.rpartition(":")
        with contextlib.suppress(Exception, SystemExit):
            if module:
                importlib.import_module(module)
            namespace, stem, version = parse_env_id(name)
            latest = find_highest_version(namespace, stem) if version is None else version
            entry_point = gym.registry[get_env_id(namespace, stem, latest)].entry_point
            return load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point
        return None

    def _unknown_id(self) -> InputError:
        name = self.id.rpartition(":")[2]
        if f"gymzoo/{name}" in gym.registry:
            return InputError(f"unknown environment {name!r}; did you mean 'gymzoo/{name}'?")
        return unknown("environment", name, gym.registry)

    def _check_argument_names(self) -> None:
        if not self.arguments or (creator := self._creator()) is None:
            return
        parameters, env_id = get_signature(creator).parameters, self.id.rpartition(":")[2]
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
            for name in self.arguments.keys() - {*parameters, *_ARGUMENTS_OF_MAKE}:
                raise unknown(f"{env_id} argument", name, [*parameters, *_ARGUMENTS_OF_MAKE])


def tabulated(env: Env) -> Env:
    """Takes the place of `env`. One of ours that has a model already is kept."""
    if (twin := tabulate(env)) is env:
        return env
    with contextlib.closing(env):
        if not alteration(env, ADDED_BY_MAKE):
            vars(twin.unwrapped)["layout"] = layout_of(env)
    return twin


def _found(name: str) -> Any:
    with mistakes_reported(f"cannot import {name}"):
        try:
            return pkgutil.resolve_name(name)
        except AttributeError as error:
            # This is also how it reports a package's module that failed to import.
            if inspect.ismodule(error.obj) and hasattr(error.obj, "__path__"):
                module = f"{error.obj.__name__}.{error.name}"
                if importlib.util.find_spec(module):
                    importlib.import_module(module)
            raise


@functools.cache
def call_once(name: str) -> None:
    if not callable(function := _found(name)):
        raise InputError(f"--register takes module:function, and {name} is no function")
    with mistakes_reported(f"cannot register with {name}"):
        function()


def _wrapped(env: Env, text: str) -> Env:
    call = parse_call(text)
    cls = _found(call.name)
    if not (isinstance(cls, type) and issubclass(cls, gym.Wrapper)):
        raise InputError(f"{call.name} is not a Gymnasium wrapper")
    with mistakes_reported(f"cannot wrap the environment in {text}"):
        return cls(env, *call.args, **with_truth_values(call.kwargs, cls))
