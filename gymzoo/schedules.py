"""Settings that change as an agent learns. None depends on the length of the run."""

import re
from typing import TYPE_CHECKING, Any, TypeAlias

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.parts import Part

CONSTANT, BY_VISITS, LINEAR, EXPONENTIAL = range(4)

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
_BY_STEPS = re.compile(rf"(linear|exponential)\({_NUMBER},{_NUMBER},{_NUMBER}\)")
_BY_VISITS = re.compile(
    rf"{_NUMBER}/(?:n|\({_NUMBER}\+n\)|\(n\+{_NUMBER}\))(?:(?:\^|\*\*){_NUMBER})?"
)


class Schedule(Part, trusted=True):
    """A value for each step and visit count. Make one with the functions below, or from text.

    All kinds share this one class, so that a change of setting compiles nothing.
    """

    saves_fields = False

    kind: int
    start: float
    end: float
    rate: float
    offset: float

    def __init__(
        self, kind: int, start: float, end: float, rate: float = 0.0, offset: float = 0.0
    ) -> None:
        values = {"kind": kind, "start": start, "end": end, "rate": rate, "offset": offset}
        self.__setstate__(values)

    def at(self, step: int, n: float) -> float:
        """The value after `step` updates, on the `n`th visit. The first visit has n = 1."""
        if self.kind == CONSTANT:
            return self.start
        if self.kind == BY_VISITS:
            base = self.offset + n
            return self.start / (base if self.rate == 1.0 else base**self.rate)
        if self.kind == LINEAR:
            return self.end + (self.start - self.end) * max(0.0, 1.0 - step / self.rate)
        decay: float = self.rate ** float(step)
        return self.end + (self.start - self.end) * decay

    def __str__(self) -> str:
        start, end, rate, offset = (
            repr(value).removesuffix(".0")
            for value in (self.start, self.end, self.rate, self.offset)
        )
        if self.kind == CONSTANT:
            return start
        if self.kind == BY_VISITS:
            base = f"({offset}+n)" if self.offset else "n"
            return f"{start}/{base}" + (f"^{rate}" if self.rate != 1 else "")
        return f"{'linear' if self.kind == LINEAR else 'exponential'}({start},{end},{rate})"

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Schedule):
            return str(self) == str(other)
        return self.kind == CONSTANT and self.start == other

    def __hash__(self) -> int:
        return hash(self.start)

    def __float__(self) -> float:
        if self.kind != CONSTANT:
            raise TypeError(f"the schedule {self} is not one number; use its at(step, n)")
        return self.start

    def __mul__(self, factor: float) -> float:
        """Lets a hand-written loop decay a constant: `agent.epsilon *= 0.99`."""
        return float(self) * factor

    __rmul__ = __mul__

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fields:
            raise AttributeError("a schedule cannot be changed; assign a new one to the setting")
        super().__setattr__(name, value)


ScheduleLike: TypeAlias = Schedule | float | str

if TYPE_CHECKING:

    class Scheduled:
        """The annotation of a setting that takes a number or text, and holds a `Schedule`."""

        def __get__(self, agent: object, owner: object) -> Schedule: ...
        def __set__(self, agent: object, value: ScheduleLike) -> None: ...
else:
    Scheduled = Schedule


def constant(value: float) -> Schedule:
    value = checks.number("a constant schedule", value)
    return Schedule(CONSTANT, value, value)


def linear(start: float, end: float, steps: float) -> Schedule:
    """From `start` to `end` in a straight line over `steps` updates, then `end`."""
    ends = checks.number("start", start), checks.number("end", end)
    return Schedule(LINEAR, *ends, checks.positive("steps", steps))


def exponential(start: float, end: float, decay: float) -> Schedule:
    """From `start` toward `end`; each update multiplies the gap by `decay`."""
    ends = checks.number("start", start), checks.number("end", end)
    return Schedule(EXPONENTIAL, *ends, checks.fraction("decay", decay))


def by_visits(scale: float = 1.0, offset: float = 0.0, power: float = 1.0) -> Schedule:
    """scale / (offset + n) ** power on the nth visit. The defaults give 1/n, a sample average."""
    scale, power = checks.positive("scale", scale), checks.number("power", power, 0, 10)
    return Schedule(BY_VISITS, scale, 0.0, power, checks.number("offset", offset, 0, 1e18))


def as_schedule(name: str, value: ScheduleLike, high: float = float("inf")) -> Schedule:
    """The schedule that a setting means, all of whose values are from 0 to `high`."""
    if isinstance(value, str):
        value = _parse(name, value)
    schedule = value if isinstance(value, Schedule) else constant(checks.number(name, value))
    for extreme in (schedule.at(0, 1), schedule.end):
        checks.number(name, extreme, 0, high)
    return schedule


def fraction_schedule(name: str, value: ScheduleLike) -> Schedule:
    return as_schedule(name, value, high=1.0)


def _parse(name: str, text: str) -> Schedule:
    compact = "".join(text.lower().split())
    if re.fullmatch(_NUMBER, compact):
        return constant(float(compact))
    if match := _BY_STEPS.fullmatch(compact):
        kind, *numbers = match.groups()
        return (linear if kind == "linear" else exponential)(*map(float, numbers))
    if match := _BY_VISITS.fullmatch(compact):
        scale, before, after, power = match.groups()
        return by_visits(float(scale), float(before or after or 0), float(power or 1))
    raise InputError(
        f"{name} must be a number or a schedule such as 1/n, 1/n^0.6, 100/(100+n), "
        f"linear(1,0.1,1e5) or exponential(1,0.01,0.9999), not {text!r}"
    )
