"""The tiger problem's two doors."""

import numpy as np
import pygame

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Canvas

WIDTH, HEIGHT = 420, 280


def draw_doors(tiger: int, heard: int | None) -> np.ndarray:
    """Each is a side: 0 for left and 1 for right."""
    canvas = Canvas(WIDTH, HEIGHT)
    for side in range(2):
        door = pygame.Rect(45 + 190 * side, 12, 140, 200)
        pygame.draw.rect(canvas.surface, ink.blend(ink.SKY, ink.WHITE, 0.7), door, border_radius=6)
        pygame.draw.rect(canvas.surface, ink.INK, door, 3, border_radius=6)
        if side == tiger:
            _tiger(canvas, *door.center)
        else:
            canvas.disc(door.center, 38, ink.GREEN, ink.INK)
            canvas.text("+10", door.center, 24, ink.WHITE)
        if side == heard:
            canvas.text("growl?", (door.centerx, door.bottom + 30), 22, ink.VERMILION)
    return canvas.pixels()


def _tiger(canvas: Canvas, x: int, y: int) -> None:
    for way in (-1, 1):
        canvas.disc((x + 34 * way, y - 36), 15, ink.ORANGE, ink.INK)
    canvas.disc((x, y), 48, ink.ORANGE, ink.INK)
    canvas.disc((x, y + 22), 19, ink.WHITE)
    canvas.polygon([(x - 8, y + 10), (x + 8, y + 10), (x, y + 20)], ink.INK)
    canvas.polygon([(x - 6, y - 47), (x + 6, y - 47), (x, y - 22)], ink.INK)
    for way in (-1, 1):
        canvas.disc((x + 18 * way, y - 10), 5, ink.INK)
        canvas.line((x, y + 20), (x + 10 * way, y + 30), ink.INK, 2)
        for drop in (-2, 12):
            stripe = (47, drop - 4), (46, drop + 4), (26, drop + 2)
            canvas.polygon([(x + across * way, y + down) for across, down in stripe], ink.INK)
