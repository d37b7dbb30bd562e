"""An agent's settings. Its constructor, help, flags and saved file all follow from these."""

import functools
import inspect
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from gymzoo.errors import InputError, unknown
from gymzoo.inputs.annotations import get_signature
from gymzoo.jit.declarations import Setting

Parameter = inspect.Parameter
SPACES = ("observation_space", "action_space")


@functools.cache
def declared(cls: type) -> dict[str, tuple[str, Setting]]:
    """By the name that a user gives: the attribute that holds each, and its declaration."""
    every = getattr(cls, "_declarations", {}).items()
    return {s.alias or name: (name, s) for name, s in every if isinstance(s, Setting)}


@functools.cache
def parameters(cls: type) -> dict[str, Parameter]:
    """Those of a hand-written constructor, and if that passes the rest on, the declared ones."""
    found: dict[str, Parameter] = {}
    for base in cls.__mro__[:-1]:
        if "__init__" in vars(base):
            own = [*get_signature(vars(base)["__init__"]).parameters.values()]
            named = [p for p in own if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
            found |= {p.name: p for p in named[3:] if p.name not in found}  # past the two spaces
            if vars(base).get("takes_declared_settings"):
                found |= {k: _parameter(cls, k) for k in _nearest_first(cls) if k not in found}
                break
            if own[-1].kind is not Parameter.VAR_KEYWORD:
                break
    return {k: p for k, p in found.items() if k not in getattr(cls, "unused_settings", ())}


def settings_of(cls: type) -> dict[str, Any]:
    """Each setting and its default."""
    return {name: parameter.default for name, parameter in parameters(cls).items()}


def signature_of(cls: type) -> inspect.Signature:
    spaces = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in SPACES]
    return inspect.Signature([*spaces, *sorted(parameters(cls).values(), key=lambda p: p.kind)])


def helps_of(cls: type) -> dict[str, str]:
    """From the declarations, or for a hand-written constructor from the docstring's `Args:`."""
    helps = {}
    for base in reversed(cls.__mro__):
        section = inspect.cleandoc(base.__doc__ or "").partition("Args:\n")[2]
        for name, text in re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE):
            helps[name] = " ".join(text.split())
    return helps | {name: s.help for name, (_, s) in declared(cls).items() if s.help}


def documented(cls: type) -> str:
    """Its docstring, with every setting listed."""
    helps = helps_of(cls)
    lines = [
        textwrap.fill(
            f"{name}: {helps[name]}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name in parameters(cls)
        if name in helps
    ]
    return "\n".join([inspect.cleandoc(cls.__doc__ or ""), "", "Settings:", *lines])


def check_names(cls: type, names: Iterable[str]) -> None:
    for name in names:
        if name not in parameters(cls) and name not in SPACES:
            raise unknown(f"{cls.__name__} setting", name, parameters(cls))


def with_defaults(cls: type, given: dict[str, Any]) -> dict[str, Any]:
    """A value for each declared setting. Giving one may turn off the default of another."""
    settings, values = declared(cls), {}
    for name in given.keys() - settings.keys():
        raise unknown(f"{cls.__name__} setting", name, settings)
    for name, (_, setting) in settings.items():
        values[name], rival = given.get(name, setting.default), setting.excludes
        if setting.adapts and values[name] is None:
            values[name] = setting.default
        if rival is not None and given.get(rival) is not None:
            if given.get(name) is not None:
                raise InputError(f"give {name} or {rival}, not both")
            values[name] = None
        elif rival is not None and values[name] is None:
            values[name] = setting.default
    return values


def _nearest_first(cls: type) -> list[str]:
    """The class's own settings, and then those of each base."""

    def distance(name: str) -> int:
        return sum(name in declared(base) for base in cls.__mro__)

    return sorted(declared(cls), key=distance)


def _parameter(cls: type, name: str) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=declared(cls)[name][1].default)
