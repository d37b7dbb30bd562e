"""Visits every state that an environment can reach, and lists the outcomes of each action."""

import array
import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gymzoo.inputs import checks
from gymzoo.inspection import layers
from gymzoo.inspection.conventions import standardised
from gymzoo.inspection.layers import Env
from gymzoo.tabulation import blackjack
from gymzoo.tabulation.attributes import Attributes, Name, Role, State
from gymzoo.tabulation.loops import tracing
from gymzoo.tabulation.reals import Draw
from gymzoo.tabulation.sandbox import PASSED_OVER, Sandbox
from gymzoo.tabulation.script import Script
from gymzoo.tabulation.signals import Abandon, Refusal, Restart, Signal
from gymzoo.tabulation.table import FORBIDDEN, OUTCOME, TERMINATED, TRUNCATED, Table
from gymzoo.tabulation.tallies import Tally
from gymzoo.tabulation.values import numbers_in
from gymzoo.tabulation.views import Views

OUTCOMES_PER_STATE, STATES_PER_VALUE, STATES_PER_STEP = 50, 10, 100
"""These set the other limits from the limit on states."""
STEPPING_ONCE = (gym.ObservationWrapper, gym.ActionWrapper, gym.RewardWrapper)
_UNTRACED = contextlib.nullcontext()


class Arrival(NamedTuple):
    state: State
    view: int
    ending: int
    payoff: tuple[float, float, float]


class Lessons:
    """What one search hands on to the next."""

    def __init__(self) -> None:
        self.roles: dict[Name, Role] = {}
        self.script = Script()
        self.keeps_clock = False
        """Whether a wrapper makes the time limit part of the rules, and so of the state."""


def search(env: Env, sandbox: Sandbox, max_states: int) -> Table:
    lessons = Lessons()
    while True:
        with (
            contextlib.suppress(Restart),
            sandbox.lending(lessons.script),
            blackjack.summarised(env),
        ):
            found = Search(env, lessons, max_states).run()
            break
    return Table(*found)


class Search:
    def __init__(self, env: Env, lessons: Lessons, max_states: int) -> None:
        self.lessons, self.script, self.max_states = lessons, lessons.script, max_states
        self.env, self.views = standardised(env), Views(env)
        self._set_clock_aside(env)
        self.attributes = Attributes(layers.layers_of(env), lessons.roles)
        self.numbers: dict[tuple[State | None, int, int], int] = {}
        self.states: list[tuple[State | None, int, int]] = []
        """Each with its view and its ending. After an ending, the state itself is of no account."""
        self.values: list[dict[Any, Any]] = [{} for _ in self.attributes.changing]
        self.most_values = max(
            math.ceil(max_states / STATES_PER_VALUE),
            int(np.max(getattr(env.observation_space, "n", 0))),
        )
        self.leftovers: set[State] = set()
        """All that an episode can leave for `reset` to find."""
        self.unchecked: list[State] = []
        self.outcomes, self.followed = array.array("d"), 0

    def _set_clock_aside(self, env: Env) -> None:
        """A time limit would multiply the states, so it is taken off here and put back after."""
        wrappers = layers.wrappers_of(env)
        clocks = [x for x in wrappers if type(x) is gym.wrappers.TimeLimit]
        self.clocks = [] if self.lessons.keeps_clock else clocks
        self.limit = min((clock._max_episode_steps for clock in self.clocks), default=None)
        self.ticks, self.time_is_up = 0, False
        outside = wrappers[: wrappers.index(self.clocks[-1])] if self.clocks else []
        plain = [kind.step for kind in (*STEPPING_ONCE, *PASSED_OVER, gym.wrappers.TimeLimit)]
        self.doubts_clock = any(type(x).step not in plain for x in outside)
        for clock in self.clocks:

            def step(action: Any, inner: Env = clock.env) -> Any:
                self.ticks += 1
                result = inner.step(action)
                return (*result[:3], True, result[4]) if self.time_is_up else result

            vars(clock)["step"] = step
        self.counters = [(wrappers.index(clock), "_elapsed_steps") for clock in self.clocks]

    def _keep_clock_if(self, needed: bool) -> None:
        if needed:
            self.lessons.keeps_clock = True
            raise Restart

    def run(self) -> tuple[Any, ...]:
        """Returns the arguments of a `Table`."""
        self._keep_clock_if(any(self.lessons.roles.get(name) for name in self.counters))
        with self.attributes.watching():
            first = self._follow(self.attributes.first, None)
            starts = {self._number(arrival): p for arrival, p in first.items()}
            self._explore(first)
            for s, (state, view, _) in enumerate(self.states):
                for a in range(self.views.actions.size):
                    if state is None:
                        self.outcomes.extend((s, a, s, 1, 0, 0, 0))
                    elif not self.views.masks[view][a]:
                        self._record(s, a, self._step_masked(state, view, a))
            self._check_resets(first, len(self.unchecked))
        start = np.zeros(len(self.states))
        start[[*starts]] = [*starts.values()]
        shows, endings = np.array([state[1:] for state in self.states]).T
        outcomes = np.frombuffer(self.outcomes, OUTCOME)
        return outcomes, start, shows, endings, self.views, self.limit, self.script.tail

    def _explore(self, first: dict[Arrival, float]) -> None:
        """Breadth first, so `depth` is the fewest steps that lead to the state in hand."""
        depth, deeper = 0, len(self.states)
        try:
            for s, (state, view, _) in enumerate(self.states):  # it grows as it goes
                if s == deeper:
                    depth, deeper = depth + 1, len(self.states)
                    self._check_depth(depth)
                    self._check_resets(first, 1)  # so that a refusal comes early
                if state is not None:
                    for a in self._allowed(view):
                        self._record(s, a, self._step(state, a))
                if s == self.max_states // STATES_PER_STEP and self.limit is None:
                    self._dive()
        except (Exception, Refusal):
            # No episode gets further than the time limit, so what fails there is no fault.
            self._keep_clock_if(self.limit is not None and depth >= self.limit)
            raise

    def _allowed(self, view: int) -> list[int]:
        return [int(a) for a in np.flatnonzero(self.views.masks[view])]

    def _dive(self) -> None:
        """Chases ever new numbers. Breadth first, two that grow for ever would be slow to show."""
        met: set[Any] = set()
        depth, (state, view, _) = 0, self.states[-1]
        while state is not None:
            arrivals = (
                x for a in self._allowed(view) for x in self._step(state, a) if not x.ending
            )
            new = next((x for x in arrivals if numbers_in(("", *x.state)) - met), None)
            if new is None:
                return
            self._number(new)
            met |= numbers_in(("", *new.state))
            depth, state, view = depth + 1, new.state, new.view
            self._check_depth(depth)

    def _follow(self, state: State, action: int | None) -> dict[Arrival, float]:
        """The outcomes of a step or, with no action, of a reset."""
        script = self.script
        script.begin()
        while True:
            self.attributes.restore(state, action is None)
            self.ticks, Signal.latest = 0, None
            try:
                script.record(self._arrive(action))
            except Abandon:
                self.attributes.check_constants()
            except (Exception, Refusal):
                self.attributes.doubt()
                raise
            if not script.advance():
                break
        self.followed += script.ways
        if self.followed > OUTCOMES_PER_STATE * self.max_states:
            raise self._too_large(f"{OUTCOMES_PER_STATE * self.max_states:,} outcomes")
        return script.outcomes()

    def _arrive(self, action: int | None) -> Arrival:
        reward: Any = 0.0
        try:
            with tracing(self.script, self.attributes) if self.script.loops else _UNTRACED:
                if action is None:
                    (observation, info), ending = self.env.reset(), 0
                else:
                    result = self.env.step(self.views.actions.decode(action))
                    observation, reward, terminated, truncated, info = result
                    ending = TERMINATED * bool(terminated) + TRUNCATED * bool(truncated)
        finally:
            if Signal.latest is not None:
                raise Signal.latest
        self._keep_clock_if(self.ticks != len(self.clocks) * (action is not None))
        if type(reward) is Tally:
            reward.consulted()
        noisy = type(reward) is Draw
        payoff = reward.as_reward() if noisy else (checks.finite_reward(reward), 0.0, 0.0)
        state = self.attributes.save()
        return Arrival(state, self.views.number(observation, info, ending > 0), ending, payoff)

    def _step(self, state: State, action: int) -> dict[Arrival, float]:
        found = self._follow(state, action)
        if self.clocks and self.doubts_clock:
            self.time_is_up = True
            try:
                last = self._follow(state, action)
            finally:
                self.time_is_up = False
            self._keep_clock_if(not _same(_as_seen(found, TRUNCATED), _as_seen(last, 0)))
        return found

    def _step_masked(self, state: State, view: int, action: int) -> dict[Arrival, float]:
        """A masked action is kept only if it raises nothing and leads nowhere new."""
        with contextlib.suppress(Exception, Refusal):
            found = self._step(state, action)
            if all(arrival.ending or arrival[:3] in self.numbers for arrival in found):
                return found
        return {Arrival(state, view, FORBIDDEN, (0.0, 0.0, 0.0)): 1.0}

    def _record(self, s: int, a: int, found: dict[Arrival, float]) -> None:
        for arrival, p in found.items():
            self.outcomes.extend((s, a, self._number(arrival), p, *arrival.payoff))

    def _number(self, arrival: Arrival) -> int:
        state, view, ending, _ = arrival
        left = tuple([state[k] for k in self.attributes.carried])
        if left and left not in self.leftovers:
            self.leftovers.add(left)
            self.unchecked.append(state)
        key = None if ending else state, view, ending
        if (number := self.numbers.get(key)) is None:
            if not ending:
                key = tuple(self._interned(state)), view, ending
            number = self.numbers[key] = len(self.states)
            self.states.append(key)
            if number >= self.max_states:
                raise self._too_large(f"{self.max_states:,} states")
        return number

    def _interned(self, state: State) -> Iterator[Any]:
        """States share their equal parts, to save memory."""
        for values, key in zip(self.values, state):
            count = len(values)
            yield values.setdefault(key, key)
            due = len(values) > count > 0 and count % self.most_values == 0
            if due and len({x for each in values for x in numbers_in(each)}) > self.most_values:
                raise self._too_large(f"{self.most_values:,} different numbers in one attribute")

    def _too_large(self, limit: str) -> Refusal:
        counts = sorted(zip(map(len, self.values), self.attributes.changing), reverse=True)[:3]
        most = [
            f"{self.attributes.label(name)} has taken {n:,} values" for n, name in counts if n > 1
        ]
        return Refusal(
            f"it has over {limit}{': ' * bool(most)}{', '.join(most)}. "
            "Bound or round what keeps growing, or give a larger max_states"
        )

    def _check_depth(self, depth: int) -> None:
        """A step counter with no end of its own makes new states for ever."""
        most = self.max_states // STATES_PER_STEP
        if depth > len(self.views.shown) or depth > most:
            self._keep_clock_if(self.limit is not None and depth > 2 * self.limit)
        if depth > max(most, len(self.views.shown), self.limit or 0):
            raise self._too_large(f"{depth - 1:,} steps in a row that each find new states")

    def _check_resets(self, first: dict[Arrival, float], count: int) -> None:
        """Whatever an episode leaves behind, the next must start in the same way."""
        carried = self.attributes.carried
        for _ in range(min(count, len(self.unchecked))):
            if not _same(first, again := self._follow(self.unchecked.pop(), None)):
                differing = [
                    k for k in carried if {x.state[k] for x in first} != {x.state[k] for x in again}
                ]
                names = [self.attributes.changing[k] for k in differing or carried]
                labels = " and ".join(map(self.attributes.label, names))
                raise Refusal(f"one episode affects the next through {labels}; set that in reset")


def _as_seen(found: dict[Arrival, float], ending: int) -> dict[Any, float]:
    seen: dict[Any, float] = {}
    for arrival, p in found.items():
        key = arrival.view, arrival.ending | ending, arrival.payoff
        seen[key] = seen.get(key, 0.0) + p
    return seen


def _same(one: dict[Any, float], other: dict[Any, float]) -> bool:
    return one.keys() == other.keys() and all(math.isclose(p, other[k]) for k, p in one.items())
