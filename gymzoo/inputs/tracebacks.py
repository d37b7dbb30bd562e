"""Reports a mistake in other people's code as one line."""

import contextlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterator

import gymnasium as gym

from gymzoo.errors import CompileError, InputError

_NOT_THE_USERS = {"gymzoo", "gymnasium", *sys.stdlib_module_names}


@contextlib.contextmanager
def mistakes_reported(attempt: str) -> Iterator[None]:
    """Turns whatever other people's code raises into one line, with its cause and its place."""
    try:
        yield
    except (Exception, SystemExit) as raised:
        error = original(raised)
        place = place_of(error)
        if isinstance(error, InputError) and not place:
            raise
        words = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
        words = words if len(words) <= 400 else words[:400] + "..."
        cause = ": ".join(filter(None, [type(error).__name__, words]))
        raise InputError(f"{attempt}: {cause}" + f" ({place})" * bool(place)) from raised


def original(error: BaseException) -> BaseException:
    """`gym.make` raises some errors again, with more words and without their place."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    again = frame.f_globals.get("__name__") == gym.make.__module__
    if again and isinstance(error, TypeError | ImportError):
        return error.__cause__ or error.__context__ or error
    return error


def place_of(error: BaseException) -> str:
    """The last line that ran in the user's own files, or else in an installed package."""
    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        return f"{error.filename}, line {error.lineno}"
    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_USERS
    ]
    own = [place for place in places if not re.search(r"(site|dist)-packages|^<string>", place)]
    return (own or places or [""])[-1]


def at_line(filename: str, line: int, mend: str) -> CompileError:
    source = linecache.getline(filename, line).strip()
    return CompileError(f"{filename}, line {line}:\n    {source}\n{mend}.")
