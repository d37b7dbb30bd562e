"""A tic-tac-toe board."""

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Canvas

CELL, MARGIN = 120, 20


def draw_board(board: str) -> np.ndarray:
    far = MARGIN + 3 * CELL
    canvas = Canvas(far + MARGIN, far + MARGIN)
    for at in (MARGIN + CELL, MARGIN + 2 * CELL):
        canvas.line((at, MARGIN), (at, far), ink.INK, 3)
        canvas.line((MARGIN, at), (far, at), ink.INK, 3)
    for square, mark in enumerate(board):
        centre = MARGIN + (square % 3 + 0.5) * CELL, MARGIN + (square // 3 + 0.5) * CELL
        if mark == ".":
            canvas.text(str(square), centre, 20, ink.GREY)
        else:
            canvas.text(mark, centre, 84, ink.ORANGE if mark == "X" else ink.BLUE)
    return canvas.pixels()
