"""Reads a `.pomdp` file into a `FinitePOMDP`."""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from gymzoo.errors import InputError
from gymzoo.inputs.files import PathLike, read_text
from gymzoo.models.cassandra.cells import ALL, Assignments, check_cells
from gymzoo.models.cassandra.preamble import Axis, read_preamble
from gymzoo.models.cassandra.tokens import END, HEADER, Tokens, at_line, is_integer, is_number
from gymzoo.models.limits import ROUNDING
from gymzoo.models.mdp import FiniteMDP

MAX_CHARACTERS = 100_000_000
SHORTHANDS = "uniform", "identity", "reset"


def read(path: PathLike, model_class: Any) -> Any:
    text = read_text(path, MAX_CHARACTERS, errors="replace")  # a comment may be in any encoding
    try:
        return parse(text, model_class)
    except InputError as error:
        raise InputError(f"{Path(path).name}, {error}") from None


def parse(text: str, model_class: Any) -> Any:
    reader = _Reader(Tokens(text))
    while reader.tokens.word != END:
        reader.statement()
    return reader.model(model_class)


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.header = tokens, read_preamble(tokens)
        a, s, o = self.header.actions, self.header.states, self.header.observations
        self.axes = {"T": (a, s, s), "O": (a, s, o), "R": (a, s, s, o)}
        self.tables = {
            name: Assignments(name, tuple(axis.size for axis in axes), listed=name != "R")
            for name, axes in self.axes.items()
        }

    def statement(self) -> None:
        tokens, line = self.tokens, self.tokens.line
        if tokens.word not in self.tables:
            raise self._stray()
        name = tokens.take()
        table, axes = self.tables[name], self.axes[name]
        tokens.colon()
        index = [axes[0].index(tokens)]
        # Some programs write a colon before the data too.
        while tokens.accept(":") and len(index) < len(axes) and not self._at_probabilities(name):
            index.append(axes[len(index)].index(tokens))
        rest = axes[len(index) :]
        if len(rest) > 2:
            raise tokens.expected("':' and a state after the action of an R statement")
        if not rest:
            table.assign(index, self._value(name, f"the number of this {name} statement"), line)
        elif name != "R" and tokens.word in SHORTHANDS:
            self._shorthand(name, index, line)
        else:
            self._numbers(name, index, rest, line)

    def _at_probabilities(self, name: str) -> bool:
        """Whether the next word starts a row of T or O, and cannot be an index."""
        word = self.tokens.word
        return name != "R" and (word in SHORTHANDS or (is_number(word) and not is_integer(word)))

    def _shorthand(self, name: str, index: list[int], line: int) -> None:
        """`reset` makes each row the start belief."""
        table, word = self.tables[name], self.tokens.take()
        _, states, columns = table.shape
        if word == "uniform":
            table.assign(index, 1 / columns, line)
            return
        if columns != states:
            cause = f"{word!r} needs an observation for each of the {states} states, not {columns}"
            raise at_line(line, cause)
        if word == "identity" and len(index) > 1:
            raise at_line(line, f"'identity' is a whole matrix, as in '{name}: action identity'")
        table.assign(index, 0.0, line)
        if word == "identity":
            table.assign_each(
                index, np.column_stack([np.arange(states)] * 2), np.ones(states), line
            )
        else:
            start, rows = self.header.start, [*index, ALL][:2]
            table.assign_each(rows, np.argwhere(start), start[start != 0], line)

    def _numbers(self, name: str, index: list[int], rest: tuple[Axis, ...], line: int) -> None:
        """A row or a matrix. Each row is cleared first, so that its zeros need not be kept."""
        table, sizes = self.tables[name], [axis.size for axis in rest]
        what = f"{math.prod(sizes):,} numbers for the {name} statement of line {line}"
        for row in itertools.product(*map(range, sizes[:-1])):
            table.assign((*index, *row), 0.0, self.tokens.line)
            for column in range(sizes[-1]):
                if value := self._value(name, what):
                    table.assign((*index, *row, column), value, self.tokens.taken_line)

    def _value(self, name: str, what: str) -> float:
        return self.tokens.number(what) if name == "R" else self.tokens.probability(what)

    def _stray(self) -> InputError:
        word, line = self.tokens.word, self.tokens.line
        if word in (*HEADER, "start"):
            return at_line(line, f"'{word}:' must come before the T, O and R statements")
        if is_number(word):
            return at_line(line, f"the statement has too many numbers, from {word[:40]} on")
        return self.tokens.expected("a T, O or R statement")

    def model(self, model_class: Any) -> Any:
        header = self.header
        moves, emissions = self._rows("T"), self._rows("O")
        shape = header.states.size, header.actions.size
        moves = moves[np.arange(moves.shape[0]).reshape(shape[::-1]).T.ravel()]
        outcomes, mask = (moves.indptr, moves.indices, moves.data), np.ones(shape, np.bool_)
        unpaid = model_class.from_mdp(
            FiniteMDP(*outcomes, np.zeros(shape), mask, header.start),
            emissions,
            gamma=header.discount,
            state_names=header.states.names,
            action_names=header.actions.names,
            observation_names=header.observations.names,
        )
        table, sign = self.tables["R"], -1.0 if header.values == "cost" else 1.0
        arguments = unpaid.arrays()
        cells = [*unpaid.outcome_pairs()[::-1], unpaid.mdp.successors]
        if (table.indices[:, 3] < 0).all():  # no reward depends on the observation
            rewards = sign * table.values_at([*cells, np.zeros_like(cells[0])]) + 0.0
            arguments["mdp"] = FiniteMDP(*outcomes, rewards, mask, header.start)
            return model_class(**arguments)
        check_cells("R", int(unpaid.rows_of_outcomes()[1].sum()), self.tokens.line)
        k, j = unpaid.joint_outcomes()
        rewards = table.values_at([*(axis[k] for axis in cells), unpaid.observations[j]])
        return model_class(**arguments | {"rewards": sign * rewards + 0.0})

    def _rows(self, name: str) -> sparse.csr_array:
        """T or O, with the row action * states + state."""
        table = self.tables[name]
        (a, s, column), values = table.nonzero_cells()
        actions, states, columns = table.shape
        totals = np.bincount(a * states + s, values, actions * states)
        if (wrong := np.abs(totals - 1) > ROUNDING).any():
            action, state = divmod(int(wrong.argmax()), states)
            row = f"{self.header.actions.label(action)}, {self.header.states.label(state)}"
            if (line := table.last_line((action, state))) is None:
                raise at_line(self.tokens.line, f"the file ends with no {name} statement for {row}")
            total = totals[wrong.argmax()]
            raise at_line(line, f"the {name} probabilities of {row} sum to {total:.7g}, not 1")
        return sparse.csr_array((values, (a * states + s, column)), (actions * states, columns))
