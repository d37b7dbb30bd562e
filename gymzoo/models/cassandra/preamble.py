"""The declarations and the start belief that open a `.pomdp` file."""

from typing import Any, NamedTuple

import numpy as np

from gymzoo.errors import unknown
from gymzoo.models.cassandra.cells import ALL
from gymzoo.models.cassandra.tokens import (
    END,
    HEADER,
    RESERVED,
    STATEMENTS,
    Tokens,
    at_line,
    is_integer,
    is_name,
    is_number,
    quoted,
)
from gymzoo.models.limits import ROUNDING

MAX_ITEMS = 1_000_000
"""The most states, actions or observations."""
MAX_PAIRS = 4_000_000
"""The most states times actions."""
_OPENERS = (*HEADER, "start", *STATEMENTS)


class Axis:
    """The states, the actions or the observations."""

    def __init__(self, kind: str, tokens: Tokens) -> None:
        self.kind, self.line = kind, tokens.line
        self.numbers: dict[str, int] = {}
        size = float(tokens.take()) if is_integer(tokens.word) else self._read_names(tokens)
        if size < 1:
            raise at_line(self.line, f"there must be at least one {kind}")
        if size > MAX_ITEMS:
            raise at_line(self.line, f"{size:,.0f} {kind}s are past the limit of {MAX_ITEMS:,}")
        self.size, self.names = int(size), [*self.numbers] or None

    def index(self, tokens: Tokens, wildcard: bool = True) -> int:
        word = tokens.word
        if word in self.numbers:
            return self.numbers[tokens.take()]
        if wildcard and tokens.accept("*"):
            return ALL
        if is_name(word):
            raise at_line(tokens.line, unknown(self.kind, word[:40], self.numbers))
        if not is_integer(word):
            raise tokens.expected(f"the {self.kind}'s name or number")
        if float(word) >= self.size:
            cause = f"there is no {self.kind} {word[:40]}; they run from 0 to {self.size - 1}"
            raise at_line(tokens.line, cause)
        return int(float(tokens.take()))

    def label(self, index: int) -> str:
        return f"{self.kind} {self.names[index] if self.names else index}"

    def _read_names(self, tokens: Tokens) -> int:
        while is_name(tokens.word) and len(self.numbers) <= MAX_ITEMS:
            name = tokens.take()
            if tokens.word == ":":
                raise at_line(tokens.taken_line, unknown("keyword", name[:40], _OPENERS))
            if name in self.numbers:
                raise at_line(tokens.taken_line, f"the {self.kind} {quoted(name)} is named twice")
            self.numbers[name] = len(self.numbers)
        if tokens.word in RESERVED - {*_OPENERS}:
            raise at_line(tokens.line, f"{tokens.word!r} is a reserved word; choose another name")
        if not self.numbers:
            raise tokens.expected(f"the number of {self.kind}s, or their names")
        return len(self.numbers)


class Preamble(NamedTuple):
    discount: float
    values: str
    states: Axis
    actions: Axis
    observations: Axis
    start: np.ndarray


def read_preamble(tokens: Tokens) -> Preamble:
    found: dict[str, Any] = {}
    while tokens.word not in (*STATEMENTS, END):
        if tokens.word not in _OPENERS:
            raise tokens.expected("a declaration such as 'states:', or a T, O or R statement")
        line, keyword = tokens.line, tokens.take()
        if tokens.word != ":" and not (
            keyword == "start" and tokens.word in ("include", "exclude")
        ):
            cause = f"{keyword!r} needs a ':' after it; it is reserved, and cannot be a name"
            raise at_line(line, cause)
        if keyword in found:
            raise at_line(line, f"'{keyword}:' is declared twice")
        if keyword == "start" and "states" not in found:
            raise at_line(line, "'start:' must come after 'states:'")
        found[keyword] = (
            _start(tokens, found["states"]) if keyword == "start" else _declared(tokens, keyword)
        )
    if missing := [f"'{keyword}:'" for keyword in HEADER if keyword not in found]:
        raise at_line(tokens.line, f"the header lacks {', '.join(missing)}")
    states, actions = found["states"], found["actions"]
    if (pairs := states.size * actions.size) > MAX_PAIRS:
        cause = f"{pairs:,} pairs of a state and an action are past the limit of {MAX_PAIRS:,}"
        raise at_line(max(states.line, actions.line), cause)
    found.setdefault("start", np.full(states.size, 1 / states.size))
    return Preamble(**found)


def _declared(tokens: Tokens, keyword: str) -> Any:
    tokens.colon()
    if keyword == "values":
        if tokens.word not in ("reward", "cost"):
            raise tokens.expected("'reward' or 'cost' after 'values:'")
        return tokens.take()
    if keyword == "discount":
        if not 0 <= (discount := tokens.number("the discount")) <= 1:
            raise at_line(tokens.taken_line, f"the discount must be from 0 to 1, not {discount:g}")
        return discount
    return Axis(keyword.removesuffix("s"), tokens)


def _start(tokens: Tokens, states: Axis) -> np.ndarray:
    line, form = tokens.line, tokens.take() if tokens.word != ":" else None
    tokens.colon()
    weights = np.zeros(states.size)
    if form is None and tokens.accept("uniform"):
        weights[:] = 1.0
    elif form is None and is_number(tokens.word):
        weights = _start_vector(tokens, states)
    else:
        weights[states.index(tokens, wildcard=False)] = 1.0
        while is_name(tokens.word) or is_number(tokens.word):
            weights[states.index(tokens, wildcard=False)] = 1.0
        if form == "exclude":
            weights = 1.0 - weights
    if not weights.any():
        raise at_line(line, "the start excludes every state")
    return weights / float(weights.sum())


def _start_vector(tokens: Tokens, states: Axis) -> np.ndarray:
    line, first, numbers = tokens.line, tokens.word, []
    while is_number(tokens.word):
        numbers.append(tokens.number("a probability"))
    if len(numbers) == 1 and is_integer(first) and numbers[0] < states.size:
        return np.asarray(np.arange(states.size) == numbers[0], float)  # a lone state's number
    if len(numbers) != states.size:
        if tokens.word not in (*_OPENERS, END):
            raise tokens.expected("a probability")
        raise at_line(line, f"the start needs {states.size} probabilities, but has {len(numbers)}")
    if min(numbers) < 0:
        raise at_line(line, f"a probability must be from 0 to 1, not {min(numbers):g}")
    if abs(sum(numbers) - 1) > ROUNDING:
        raise at_line(line, f"the start probabilities sum to {sum(numbers):.7g}, not 1")
    return np.array(numbers)
