"""Finds out which of an environment's attributes are its state, and saves and restores those.

Each starts out unread, and is hidden behind a tripwire. One that is read is taken to be constant,
and one that then changes is state. Every such discovery starts the search again, so the search that
finishes has met nothing against what it assumed.
"""

import collections
import contextlib
import enum
import functools
from collections.abc import Iterator
from typing import Any, NoReturn

from gymzoo.tabulation.signals import Refusal, Restart, Signal
from gymzoo.tabulation.tallies import TALLIED, Tally
from gymzoo.tabulation.values import PLAIN, Freezer, Key, UnfreezableError, guarded

Name = tuple[int, str]
"""A layer's place, and one of its attributes."""
State = tuple[Key, ...]

ABSENT = ("absent",)
LARGE = 8
"""A constant of more containers than this is guarded rather than compared."""


class Role(enum.IntEnum):
    UNREAD, CONSTANT, STATE, CARRIED = range(4)
    """The last is state that `reset` reads, or leaves as it was."""


class Tripwire:
    """On a class, it is reached only where the instance lacks the attribute."""

    def __init__(self, attributes: "Attributes", name: Name) -> None:
        self.attributes, self.name = attributes, name

    def __get__(self, layer: Any, cls: Any) -> Any:
        if layer is not None and (tally := self.attributes.missed(self.name)) is not None:
            return tally
        return getattr(super(cls, cls if layer is None else layer), self.name[1])


class Attributes:
    """Of `layers`, which must hold copies. `roles` carries what was learned to the next search."""

    def __init__(self, layers: list[Any], roles: dict[Name, Role]) -> None:
        self.layers, self.roles, self.freezer = layers, roles, Freezer()
        self.dicts = [vars(layer) for layer in layers]
        self.at_first = {(i, k): v for i, own in enumerate(self.dicts) for k, v in own.items()}
        for (i, k), value in self.at_first.items():
            # A property of the same name would be hidden by a tripwire.
            hidden = hasattr(getattr(type(layers[i]), k, None), "__set__")
            roles.setdefault((i, k), Role.CONSTANT if hidden or callable(value) else Role.UNREAD)
        self.changing = [name for name, role in roles.items() if role >= Role.STATE]
        self.carried = [k for k, name in enumerate(self.changing) if roles[name] is Role.CARRIED]
        self.unread = [name for name, role in roles.items() if role is Role.UNREAD]
        self.odd_in_steps: set[Name] = set()
        """The unread attributes that no tally can stand for in a step. `odd` is for a reset."""
        self.resetting = True
        self.tallied: Name | None = None
        """The latest attribute that a tally has stood for, since `restore`."""
        self._share_constants()
        met: dict[int, Any] = {}
        self.first = self._freeze([self.at_first.get(name, ABSENT) for name in self.changing], met)
        self.odd = {n for n in self.unread if not self._can_tally(self.at_first.get(n), met)}

    def _share_constants(self) -> None:
        contents: dict[Name, dict[int, Any]] = {}
        for name, value in self.at_first.items():
            if self.roles[name] is not Role.UNREAD:
                self._key(name, value, contents.setdefault(name, {}))
        owners = collections.Counter(each for met in contents.values() for each in met)
        self.constants: list[dict[str, Any]] = [{} for _ in self.layers]
        self.alarms: dict[Name, list[Any]] = {}
        self.watcher = Freezer()
        self.watched: dict[Name, tuple[Any, Key]] = {}
        self.guarded: dict[Name, tuple[Any, Key]] = {}
        for name, met in contents.items():
            if self.roles[name] is not Role.CONSTANT:
                continue
            value, checked = self.at_first[name], self.watched
            if len(met) > LARGE:
                with contextlib.suppress(UnfreezableError, RecursionError):
                    value = guarded(value, self.alarms.setdefault(name, []), owners)
                    checked = self.guarded
            self.constants[name[0]][name[1]] = value
            if met:
                checked[name] = value, self.watcher.freeze(value, met := {})
                self.freezer.shared |= {place: each for place, (_, each) in met.items()}

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        classes: list[Any] = [type(layer) for layer in self.layers]
        try:
            for i, (layer, cls) in enumerate(zip(self.layers, classes)):
                wired = [n for n in (*self.unread, *self.changing) if n[0] == i]
                body = {name[1]: Tripwire(self, name) for name in wired}
                body |= {"__module__": cls.__module__, "__slots__": ()}  # type: ignore[dict-item]
                object.__setattr__(layer, "__class__", type(cls)(cls.__name__, (cls,), body))
            yield
            self._compare(self.guarded)  # code written in C gets past a guard
        finally:
            for layer, cls in zip(self.layers, classes):
                object.__setattr__(layer, "__class__", cls)

    def label(self, name: Name) -> str:
        return f"{type(self.layers[name[0]]).__name__}.{name[1]}"

    def missed(self, name: Name) -> Tally | None:
        """The environment has read an attribute that it was not given."""
        if self.roles[name] is Role.UNREAD:
            if name in self.odd_in_steps or (self.resetting and name in self.odd):
                self.promote(name, Role.CONSTANT)
            self.tallied = name
            return Tally(functools.partial(self.promote, name, Role.CONSTANT))
        if self.roles[name] is Role.STATE and self.resetting:
            self.promote(name, Role.CARRIED)
        return None

    def promote(self, name: Name, role: Role) -> NoReturn:
        absent = role is Role.CONSTANT and name not in self.at_first
        self.roles[name] = Role.STATE if absent else role
        raise Restart

    def restore(self, state: State, resetting: bool) -> None:
        self.resetting, dicts, made = resetting, self.dicts, []  # type: ignore[var-annotated]
        self.tallied = None
        for own, constants in zip(dicts, self.constants):
            own.clear()
            own.update(constants)
        for name, key in zip(self.changing, state):
            if key is not ABSENT:
                value = self.freezer.thaw(key, made) if type(key) is tuple else key
                if not resetting or self.roles[name] is Role.CARRIED:
                    dicts[name[0]][name[1]] = value

    def save(self) -> State:
        """The state now, after checking that all else is as was assumed."""
        self.tallied = None
        self.check_constants()
        values = [self.dicts[i].pop(k, ABSENT) for i, k in self.changing]
        met: dict[int, Any] = {}
        state = self._freeze(values, met)
        for i, (own, constants) in enumerate(zip(self.dicts, self.constants)):
            if len(own) > len(constants):
                for k in own.keys() - constants.keys():
                    if (i, k) not in self.roles:
                        self.promote((i, k), Role.UNREAD)
                    if not self._can_tally(own[k], met):
                        self.odd_in_steps.add((i, k))
        if self.resetting:
            self.odd_in_steps |= {(i, k) for i, k in self.odd if k not in self.dicts[i]}
            for name, value in zip(self.changing, values):
                if value is ABSENT and self.roles[name] is Role.STATE:
                    self.promote(name, Role.CARRIED)
        return state

    def situation(self, variables: dict[str, Any]) -> Key:
        """A key for some variables and all the attributes, in mid-step. None if there is none."""
        named: list[Any] = sorted(variables.items())
        for own, constants in zip(self.dicts, self.constants):
            named += [(k, own[k]) for k in sorted(own.keys() - constants.keys())]
        try:
            return self.freezer.freeze([x for x in named if type(x[1]) is not Tally], {})
        except UnfreezableError:
            return None

    def _can_tally(self, value: Any, met: dict[int, Any]) -> bool:
        """Not for a list that something else holds, since adding to it changes that too."""
        return type(value) in TALLIED and not (id(value) in met or id(value) in self.freezer.shared)

    def doubt(self) -> None:
        """After a failure, start again if the fault may lie in what was assumed."""
        self.check_constants()
        if self.tallied is not None and Signal.latest is None:
            self.promote(self.tallied, Role.CONSTANT)

    def check_constants(self) -> None:
        for i, constants in enumerate(self.constants):
            own = self.dicts[i]
            for k, value in constants.items():
                if own.get(k, ABSENT) is not value:
                    self.promote((i, k), Role.STATE)
        for name, alarms in self.alarms.items():
            if alarms:
                self.promote(name, Role.STATE)
        self._compare(self.watched)

    def _compare(self, constants: dict[Name, tuple[Any, Key]]) -> None:
        for name, (value, key) in constants.items():
            with contextlib.suppress(UnfreezableError):
                if self.watcher.freeze(value, {}) == key:
                    continue
            self.promote(name, Role.STATE)

    def _freeze(self, values: list[Any], met: dict[int, Any]) -> State:
        return tuple(
            [
                value if type(value) in PLAIN or value is ABSENT else self._key(name, value, met)
                for name, value in zip(self.changing, values)
            ]
        )

    def _key(self, name: Name, value: Any, met: dict[int, Any]) -> Key:
        try:
            return self.freezer.freeze(value, met)
        except UnfreezableError as error:
            raise Refusal(f"{self.label(name)} holds {error}") from None
