"""Reads text such as `tiles(8, tiles=4)` as data. Nothing in it is evaluated."""

import ast
import contextlib
import inspect
import re
from typing import Any, NamedTuple

from gymzoo.errors import InputError
from gymzoo.inputs.annotations import get_signature

WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
LETTERS = {"t": True, "y": True, "1": True, "f": False, "n": False, "0": False}


class Call(NamedTuple):
    name: str
    args: list[Any]
    kwargs: dict[str, Any]


def parse_call(text: str) -> Call:
    name, bracket, rest = text.strip().partition("(")
    try:
        node: Any = ast.parse(f"f({rest if bracket else ')'}", mode="eval").body
        if node.func.id != "f" or not all(keyword.arg for keyword in node.keywords):
            raise ValueError
        kwargs = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
        return Call(name.strip(), [ast.literal_eval(arg) for arg in node.args], kwargs)
    except (SyntaxError, ValueError, TypeError, AttributeError, MemoryError, RecursionError):
        raise InputError(
            f"cannot read {text!r}; write name, or name(argument=value) with plain values"
        ) from None


def with_truth_values(arguments: dict[str, Any], function: Any) -> dict[str, Any]:
    """Reads words such as "no" and "off" as false, unless the function takes text there.

    Python counts any text as true.
    """
    parameters: dict[str, inspect.Parameter] = {}
    for each in reversed(getattr(function, "__mro__", [function])):
        with contextlib.suppress(TypeError, ValueError):  # some built-in classes have none
            parameters |= get_signature(each.__init__ if inspect.isclass(each) else each).parameters
    return {
        name: _truth_value(name, value, parameters.get(name)) for name, value in arguments.items()
    }


def _truth_value(name: str, value: Any, parameter: inspect.Parameter | None) -> Any:
    default, hint = (parameter.default, str(parameter.annotation)) if parameter else (None, "")
    if not isinstance(value, str) or isinstance(default, str) or re.search("str|Literal", hint):
        return value
    word = value.strip().lower()
    if isinstance(default, bool) or "bool" in hint:
        if word not in WORDS | LETTERS:
            raise InputError(f"{name} must be true or false, not {value!r}")
        return (WORDS | LETTERS)[word]
    return WORDS.get(word, value)
