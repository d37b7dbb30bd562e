"""Writes a `FinitePOMDP` as a `.pomdp` file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs.files import PathLike, replacing
from gymzoo.models.cassandra.tokens import is_name


def write(path: PathLike, model: Any) -> None:
    openings = {
        tuple(_seen(model, model.n_actions, int(s)).items()) for s in np.flatnonzero(model.start)
    }
    if len(openings) > 1:
        raise InputError(
            "this model's first observation tells something of the state, and a .pomdp file "
            "has no observation before the first action"
        )
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in _lines(model))


def _lines(model: Any) -> Iterator[str]:
    """Statements go by number, so that only the header depends on the names."""
    end = model.n_states if len(model.mdp.terminations) else None
    states, start = model.state_names, model.start.tolist()
    if end is not None:
        states, start = [*states, "episode-over"], [*start, 0.0]
    yield f"discount: {model.gamma!r}"
    yield "values: reward"
    yield f"states: {_declared(states)}"
    yield f"actions: {_declared(model.action_names)}"
    yield f"observations: {_declared(model.observation_names)}"
    yield f"start: {' '.join(map(repr, start))}"
    if end is not None:
        yield f"T: * : {end} : {end} 1.0"
        yield f"O: * : {end} : 0 1.0"
    for a in range(model.n_actions):
        yield ""
        for s in range(model.n_states):
            yield from _moves(model, s, a)
            yield from (f"O: {a} : {s} : {o} {p!r}" for o, p in _seen(model, a, s).items())


def _moves(model: Any, s: int, a: int) -> Iterator[str]:
    """The format has one cell for each successor, so outcomes that share one are averaged."""
    mdp = model.mdp
    chances: dict[int, float] = defaultdict(float)
    payments: dict[tuple[int, int | str], list[tuple[float, float]]] = defaultdict(list)
    for k in range(*mdp.row(s, a)):
        s_next, p = int(mdp.continuations[k]), float(mdp.probabilities[k])
        if p == 0:
            continue
        chances[s_next] += p
        if len(model.rewards) and not mdp.terminates(k):
            for nth, j in enumerate(range(*model.row(a, s_next))):
                payments[s_next, int(model.observations[j])] += [(p, model.reward(s, a, k, nth))]
        else:
            payments[s_next, "*"] += [(p, mdp.reward(s, a, k))]
    yield from (f"T: {a} : {s} : {s_next} {p!r}" for s_next, p in chances.items())
    for (s_next, o), paid in payments.items():
        total = sum(p for p, _ in paid)
        if reward := float(sum(p / total * r for p, r in paid)):
            yield f"R: {a} : {s} : {s_next} : {o} {reward!r}"


def _seen(model: Any, a: int, s: int) -> dict[int, float]:
    chances: dict[int, float] = defaultdict(float)
    for j in range(*model.row(a, s)):
        chances[int(model.observations[j])] += float(model.probabilities[j])
    return chances


def _declared(names: list[str]) -> str:
    usable = all(map(is_name, names)) and len(set(names)) == len(names)
    return " ".join(names) if usable else str(len(names))
