"""A state that is a few amounts, each as a bar."""

import numpy as np
import pygame

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Canvas

WIDTH, MARGIN, ROW = 640, 28, 96


def draw_gauges(amounts: dict[str, int], most: int) -> np.ndarray:
    canvas = Canvas(WIDTH, MARGIN + ROW * len(amounts))
    for row, (name, amount) in enumerate(amounts.items()):
        bar = pygame.Rect(MARGIN, MARGIN + 28 + ROW * row, WIDTH - 2 * MARGIN, 36)
        canvas.text(name, (bar.left, bar.top - 6), 18, anchor="bottomleft")
        canvas.text(f"{amount} of {most}", (bar.right, bar.top - 6), 18, anchor="bottomright")
        pygame.draw.rect(canvas.surface, ink.FAINT, bar, border_radius=4)
        bar.width = round(bar.width * amount / most)
        pygame.draw.rect(canvas.surface, ink.ORANGE, bar, border_radius=4)
    return canvas.pixels()
