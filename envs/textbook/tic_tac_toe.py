"""Tic-tac-toe against a fixed opponent."""

import functools

import numpy as np

from gymzoo.envs.table import TableEnv
from gymzoo.inputs import checks
from gymzoo.inspection.tables import outcome_lists
from gymzoo.models.mdp import FiniteMDP

EMPTY = "." * 9
LINES = [slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 9, 3), slice(1, 9, 3), slice(2, 9, 3)]
LINES += [slice(0, 9, 4), slice(2, 7, 2)]


class TicTacToe(TableEnv, trusted=True):
    """The agent is X and moves first. A win pays 1, a loss -1 and a draw 0.

    The action is the square, in reading order, and `boards[observation]` is the position as nine
    characters. An afterstate is the position after X's move, numbered the same way.

    Args:
        opponent: "random", or "perfect", which picks at random among its best moves.
    """

    def __init__(self, opponent: str = "random", render_mode: str | None = None) -> None:
        perfect = checks.choice("opponent", opponent, ("random", "perfect")) == "perfect"
        self.boards, afterstates, model = _game(perfect)
        super().__init__(model, render_mode=render_mode)
        self.afterstates = afterstates.copy()
        rows, columns = ("top", "middle", "bottom"), ("left", "centre", "right")
        self.action_names = [f"{row} {column}" for row in rows for column in columns]

    def draw(self) -> np.ndarray:
        from gymzoo.envs.drawing.board import draw_board

        return draw_board(self.boards[self.dynamics.state])


@functools.cache
def _result(board: str) -> float | None:
    """None while the game goes on."""
    lines = [board[line] for line in LINES]
    return 1.0 if "XXX" in lines else -1.0 if "OOO" in lines else None if "." in board else 0.0


def _moves(board: str, mark: str) -> dict[int, str]:
    return {i: board[:i] + mark + board[i + 1 :] for i in range(9) if board[i] == "."}


@functools.cache
def _minimax(board: str, mark: str) -> float:
    if (result := _result(board)) is not None:
        return result
    best, other = (max, "O") if mark == "X" else (min, "X")
    return best([_minimax(following, other) for following in _moves(board, mark).values()])


def _replies(board: str, perfect: bool) -> list[str]:
    if _result(board) is not None:
        return [board]
    replies = _moves(board, "O").values()
    return [b for b in replies if not perfect or _minimax(b, "X") == _minimax(board, "O")]


@functools.cache
def _game(perfect: bool) -> tuple[tuple[str, ...], np.ndarray, FiniteMDP]:
    """Both opponents number the positions alike, so that an agent can play either."""
    boards, layer = [], {EMPTY}
    for mark in "XOXOXOXOXO":
        boards += sorted(layer)
        layer = {
            b for board in layer if _result(board) is None for b in _moves(board, mark).values()
        }
    number = {board: s for s, board in enumerate(boards)}
    table: list[dict[int, list[tuple[float, int, float, bool]]]] = [{} for _ in boards]
    afterstates = np.zeros((len(boards), 9), np.int64)
    for s, board in enumerate(boards):
        if _result(board) is None and board.count("X") == board.count("O"):
            for a, after in _moves(board, "X").items():
                afterstates[s, a], replies = number[after], _replies(after, perfect)
                table[s][a] = [
                    (1 / len(replies), number[b], _result(b) or 0.0, _result(b) is not None)
                    for b in replies
                ]
    model = FiniteMDP(
        *outcome_lists(table, np.ones(afterstates.shape, np.bool_), np.arange(len(boards)) == 0)
    )
    return tuple(boards), afterstates, model
