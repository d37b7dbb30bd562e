"""The errors for a user's mistakes, and the wording that they share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something given to gymzoo cannot be used. The message names the cause."""


class ConvergenceError(InputError):
    """A solver cannot certify the tolerance asked for, or learning has diverged."""


class UnboundedError(InputError):
    """With no discount, some state's total reward is not finite."""


class UnknownSettingError(InputError, AttributeError):
    """An assignment to an agent would have no effect."""


class MissingBoundsError(InputError):
    """`make_agent` answers this by measuring the bounds."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest one that is."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    if nearest:
        return InputError(f"unknown {kind} {name!r}; did you mean {by_lower_case[nearest[0]]!r}?")
    choices = ", ".join(by_lower_case.values())
    advice = f"; choose from {choices}" if 0 < len(choices) <= 400 else ""
    return InputError(f"unknown {kind} {name!r}{advice}")


class CompileError(InputError):
    """Numba cannot compile the user's code. `widen` names an int field that was given a float."""

    widen: str | None = None
