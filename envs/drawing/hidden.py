"""A hidden state, beside what the agent sees of it."""

from collections.abc import Sequence

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Box, Canvas

PANEL, HEADING, MARGIN = 210, 62, 12
NARROWEST, LOWEST = 300, 190


def beside_view(
    picture: np.ndarray, state: str, observation: str, walls: Sequence[bool] | None = None
) -> np.ndarray:
    """`picture` shows the state. `walls` are those seen up, right, down and left, in a maze."""
    width, height = max(picture.shape[1], NARROWEST), max(picture.shape[0], LOWEST)
    canvas = Canvas(width + PANEL + MARGIN, HEADING + height)
    place = Box(0, 0, *picture.shape[1::-1]).move_to(center=(width // 2, HEADING + height // 2))
    canvas.picture(picture, place)
    paint_heading(canvas, Box(0, MARGIN, width, 0), "Hidden state", state)
    paint_view(canvas, Box(width, MARGIN, PANEL, HEADING + height - 2 * MARGIN), observation, walls)
    return canvas.pixels()


def paint_heading(canvas: Canvas, box: Box, heading: str, name: str) -> None:
    canvas.text(heading, (box.centerx, box.top + 16), 14, ink.GREY)
    canvas.text(name, (box.centerx, box.top + 38), 18, room=box.width - MARGIN)


def paint_view(
    canvas: Canvas,
    box: Box,
    observation: str,
    walls: Sequence[bool] | None,
    heading: str = "The agent sees",
) -> None:
    canvas.box(box, ink.FAINT, 8)
    paint_heading(canvas, box, heading, "" if walls is None else observation)
    side = min(box.width, box.height - HEADING) / 4
    if walls is None:
        canvas.text(observation, box.center, max(28, side / 2), room=box.width - 2 * MARGIN)
        return
    x, y = box.centerx, box.centery + HEADING / 3
    for (right, down), wall in zip([(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)], [False, *walls]):
        cell = Box(0, 0, side - 2, side - 2).move_to(center=(x + right * side, y + down * side))
        canvas.box(cell, ink.INK if wall else ink.WHITE)
    canvas.disc((x, y), 0.3 * side, ink.ORANGE, ink.INK)
