"""How a search gets out of an environment's code, past that code's own `except` clauses."""

from typing import ClassVar


class Signal(BaseException):
    latest: ClassVar["Signal | None"] = None
    """Kept, because a bare `except:` swallows even this."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        Signal.latest = self


class Refusal(Signal):
    """The environment does something that cannot be followed."""


class Restart(Signal):
    """The search has learned that it assumed too much, and must begin again."""


class Abandon(Signal):
    """This way through a loop of draws has come full circle, or become too unlikely to matter."""
