"""Keeps two threads off one agent or environment, whose memory compiled code does not guard."""

from threading import RLock, get_ident
from typing import Any

from gymzoo.errors import InputError

users: dict[int, int] = {}
"""For each object in use, by its id, the thread that is using it."""
_running: set[int] = set()
lock = RLock()
"""Held throughout a brief call, so that those of other threads wait."""


class SoleUse:
    """A context in which any other thread is refused `thing`. This thread may enter it again."""

    __slots__ = ("key", "outermost", "thing")

    def __init__(self, thing: Any) -> None:
        self.thing, self.key = thing, id(thing)

    def __enter__(self) -> None:
        with lock:
            self.outermost, thread = self.key not in users, get_ident()
            if users.setdefault(self.key, thread) != thread:
                raise _refusal(self.thing)

    def __exit__(self, *_: Any) -> None:
        if self.outermost:
            del users[self.key]


class Running(SoleUse):
    """Sole use, during which compiled code may hold pointers into it."""

    __slots__ = ()

    def __enter__(self) -> None:
        super().__enter__()
        _running.add(self.key)

    def __exit__(self, *_: Any) -> None:
        _running.discard(self.key)
        super().__exit__()


def is_running(thing: Any) -> bool:
    require_free(thing)
    return id(thing) in _running


def require_free(thing: Any) -> None:
    """Raise if another thread is using it."""
    if id(thing) in users and users.get(id(thing)) not in (None, get_ident()):
        raise _refusal(thing)


def _refusal(thing: Any) -> InputError:
    return InputError(
        f"another thread is using this {type(thing).__name__}; give each thread its own"
    )
