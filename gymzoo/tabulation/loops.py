"""Follows a `while` loop that draws until a value fits, which would otherwise have no end.

When an iteration begins just as an earlier one did, the script hands its probability back to that
one. Seeing iterations begin takes a trace function, which is slow, so it is used only on demand.
"""

import ast
import contextlib
import functools
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from gymzoo.tabulation.attributes import Attributes
from gymzoo.tabulation.script import Script


class Loop(NamedTuple):
    lines: range
    opening: range
    """The lines of the first statement of its body."""
    overwritten: set[str]
    """What its body assigns before reading, such as `cell` or `self.food`."""


@contextlib.contextmanager
def tracing(script: Script, attributes: Attributes) -> Iterator[None]:
    def on_call(frame: FrameType, event: str, _: Any) -> Any:
        ours = frame.f_globals.get("__name__", "").startswith("gymzoo.")
        loops = () if ours else _loops_in(frame.f_code)
        return _Tracer(loops, script, attributes) if loops else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


class _Tracer:
    def __init__(self, loops: tuple[Loop, ...], script: Script, attributes: Attributes) -> None:
        self.script, self.attributes, self.line = script, attributes, 0
        self.begun: list[tuple[Loop, dict[Any, int]]] = [(loop, {}) for loop in loops]

    def __call__(self, frame: FrameType, event: str, _: Any) -> "_Tracer":
        if event != "line":
            return self
        before, self.line = self.line, frame.f_lineno
        for loop, begun in self.begun:
            if self.line not in loop.lines:
                begun.clear()
            elif self.line in loop.opening and before not in loop.opening:
                situation = self._situation(frame.f_locals, loop.overwritten)
                if situation in begun:
                    self.script.go_back(begun[situation])
                if situation is not None:
                    begun[situation] = self.script.mark()
        return self

    def _situation(self, variables: dict[str, Any], overwritten: set[str]) -> Any:
        for owner, _, name in (target.partition(".") for target in overwritten):
            if name:  # so that it is an error, and not a wrong model, if a method does read it
                getattr(variables.get(owner), "__dict__", {}).pop(name, None)
        return self.attributes.situation(
            {k: v for k, v in variables.items() if k not in overwritten}
        )


@functools.cache
def _loops_in(code: CodeType) -> tuple[Loop, ...]:
    lines = {line for _, _, line in code.co_lines()}
    return tuple(loop for loop in _loops_of(code.co_filename) if loop.opening[0] in lines)


@functools.cache
def _loops_of(file: str) -> list[Loop]:
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return []
    return [
        Loop(_lines(node), _lines(node.body[0]), _overwritten(node.body))
        for node in ast.walk(tree)
        if isinstance(node, ast.While) and node.body[0].lineno > node.lineno
    ]


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _overwritten(body: list[ast.stmt]) -> set[str]:
    read: set[str] = set()
    written: set[str] = set()
    for statement in body:
        if not isinstance(statement, ast.Assign):
            break
        named = [x for x in ast.walk(statement) if isinstance(x, ast.Name | ast.Attribute)]
        read |= {ast.unparse(x) for x in named if isinstance(x.ctx, ast.Load)}
        written |= {ast.unparse(x) for x in named if isinstance(x.ctx, ast.Store)} - read
    return written
