"""Reads the syntax of the methods that an environment's `reset` and `step` can reach."""

import ast
import copy
import functools
import inspect
import linecache
from types import FunctionType
from typing import Any

import gymnasium as gym

from gymzoo.errors import CompileError

ROOTS = ("reset", "step", "action_masks")


def syntax_of(function: FunctionType) -> ast.FunctionDef:
    """A copy of its definition, with the line numbers of its file."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    found = _definitions("".join(lines)).get((code.co_name, code.co_firstlineno))
    if found is None:
        raise CompileError(
            f"cannot find the source of {function.__qualname__}; define it with def, in a file or "
            "a notebook, and import it again after editing that"
        )
    return copy.deepcopy(found)


@functools.lru_cache(32)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef]:
    try:
        nodes = ast.walk(ast.parse(text))
    except SyntaxError:
        return {}
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return {(f.name, min([f.lineno, *(d.lineno for d in f.decorator_list)])): f for f in functions}


def method_of(cls: type, name: str) -> FunctionType | None:
    """The function behind a method, a static method or a property that the user wrote."""
    member: Any = inspect.getattr_static(cls, name, None)
    member = getattr(member, "fget", getattr(member, "__func__", member))
    own = isinstance(member, FunctionType) and member is not getattr(gym.Env, name, None)
    return member if own and not isinstance(getattr(gym.Env, name, None), property) else None


def attributes_of(cls: type) -> tuple[set[str], set[str]]:
    """Those that the reachable methods name, and those among them that they assign."""
    methods, named, assigned = [name for name in ROOTS if method_of(cls, name)], set(), set()
    for method in methods:
        function: Any = method_of(cls, method)
        for node in ast.walk(syntax_of(function)):
            if name := own_attribute(node):
                if method_of(cls, name) is None:
                    named.add(name)
                    assigned |= {name} if isinstance(vars(node)["ctx"], ast.Store) else set()
                elif name not in (*methods, "render"):
                    methods.append(name)
    return named - {"np_random", "render"}, assigned


def own_attribute(node: ast.AST | None) -> str | None:
    """x, for `self.x`."""
    on_self = isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self"
    return node.attr if on_self and isinstance(node, ast.Attribute) else None
