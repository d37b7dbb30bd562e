"""The palette, and a surface to draw on with no window. Uses what pygame and pygame-ce share."""

import functools
import importlib.util
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pygame
from PIL import Image

from gymzoo.display.window import BACKGROUND
from gymzoo.envs.drawing.box import Box as Box
from gymzoo.envs.drawing.box import Point as Point

Colour = tuple[int, int, int]
Points = Sequence[Point] | np.ndarray

# The hues are Okabe and Ito's, which stay distinct under colour blindness.
BLUE, SKY, GREEN = (0, 114, 178), (86, 180, 233), (0, 158, 115)
ORANGE, VERMILION, PURPLE = (230, 159, 0), (213, 94, 0), (204, 121, 167)
INK, GREY, FAINT, WHITE = (45, 50, 60), (108, 114, 126), (222, 224, 228), (255, 255, 255)
PLAIN, BOLD, FIXED = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(colour, other))
    return red, green, blue


def is_dark(colours: Any) -> Any:
    """Whether white reads better than ink on each of these."""
    return np.asarray(colours) @ np.array([0.3, 0.59, 0.11], np.float32) < 135


def figure(value: float, digits: int = 3) -> str:
    """A number in few characters, with a true minus sign."""
    size = abs(value)
    if 10**digits - 0.5 <= size < 1e6:
        return f"{value:,.0f}".replace("-", "\N{MINUS SIGN}")
    words = f"{value + 0:.{1 if 0 < size < 1e-3 else 2 if size < 0.1 else digits}g}"
    return words.replace("e-0", "e-").replace("e+0", "e").replace("-", "\N{MINUS SIGN}")


class Canvas:
    """Places and sizes are in units of `zoom` pixels, so one drawing is sharp at any size."""

    def __init__(self, width: float, height: float, zoom: float = 1.0) -> None:
        self.zoom, self.rect = zoom, Box(0, 0, width, height)
        self.surface = pygame.Surface((round(width * zoom), round(height * zoom)), depth=32)
        self.surface.fill(BACKGROUND)

    def text(
        self,
        words: str,
        at: Point,
        size: float = 14,
        colour: Colour = INK,
        anchor: str = "center",
        *,
        room: float = math.inf,
        face: str = PLAIN,
        upright: bool = False,
    ) -> Box:
        """Words wider than `room` get smaller, and then are cut. Returns where they went."""
        smallest, words = min(size, 11), words[:300]
        while (width := self.width_of(words, size, face)) > room and len(words) > 1:
            if size > smallest:
                size = max(smallest, min(size - 1, size * room / width))
            else:
                words = words[: min(len(words) - 2, int(len(words) * room / width))] + "…"
        picture = _lettering(words, max(1, round(size * self.zoom)), colour, face)
        picture = pygame.transform.rotate(picture, 90) if upright else picture
        place = picture.get_rect(**{anchor: (round(at[0] * self.zoom), round(at[1] * self.zoom))})
        self.surface.blit(picture, place)
        return Box(*(side / self.zoom for side in place))

    def width_of(self, words: str, size: float, face: str = PLAIN) -> float:
        return _lettering(words, max(1, round(size * self.zoom)), INK, face).get_width() / self.zoom

    def box(self, box: Box, colour: Colour, radius: float = 0, line: float = 0) -> None:
        """Filled, unless given the width of a `line`."""
        width = max(1, round(line * self.zoom)) if line else 0
        pygame.draw.rect(self.surface, colour, self._exact(box), width, round(radius * self.zoom))

    def disc(self, centre: Point, radius: float, colour: Colour, rim: Colour | None = None) -> None:
        if rim is not None:
            self.disc(centre, radius + 1.5, rim)
        picture = _disc(max(0, round(4 * radius * self.zoom)) / 4, tuple(colour))
        at = int(centre[0] * self.zoom), int(centre[1] * self.zoom)
        self.surface.blit(picture, picture.get_rect(center=at))

    def polygon(self, points: Points, colour: Colour) -> None:
        corners = (np.asarray(points) * self.zoom).round().tolist()
        pygame.draw.polygon(self.surface, colour, corners)
        pygame.draw.aalines(self.surface, colour, True, corners)

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1) -> None:
        if start[0] != end[0] and start[1] != end[1]:
            self.path([start, end], colour, width)
        else:  # sharper as a box
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(start, end))
            box = Box(left, top, right - left, bottom - top)
            self.box(box.inflate(width, 0) if box.height else box.inflate(0, width), colour)

    def dashes(self, left: float, right: float, y: float, colour: Colour) -> None:
        for x in np.arange(left, right, 11):
            self.line((x, y), (min(x + 7, right), y), colour, 2)

    def path(self, points: Points, colour: Colour, width: float = 1) -> None:
        """A smooth line of any width, as thin strands side by side."""
        if len(points) < 2:
            return
        spine = np.asarray(points, np.float64) * self.zoom
        along = np.gradient(spine, axis=0)
        across = along[:, ::-1] * (1, -1) / np.hypot(*along.T).clip(1e-9)[:, np.newaxis]
        reach = max(0.0, width * self.zoom - 1.2) / 2
        for offset in np.linspace(-reach, reach, 1 + math.ceil(4 * reach)):
            pygame.draw.aalines(self.surface, colour, False, (spine + offset * across).tolist())

    def arrow(
        self, start: Point, end: Point, colour: Colour, head: float, width: float = 1
    ) -> None:
        self.arrow_along([start, end], colour, head, width)

    def arrow_along(self, points: Points, colour: Colour, head: float, width: float = 1) -> None:
        spine = np.asarray(points, np.float64)
        clear = np.flatnonzero(np.hypot(*(spine - spine[-1]).T) >= head)
        shaft = spine[: clear[-1] + 1 if len(clear) else 1]
        along = (spine[-1] - shaft[-1]) * head / (math.dist(spine[-1], shaft[-1]) or 1.0)
        across, neck = along[::-1] * (0.42, -0.42), spine[-1] - along
        self.path(np.vstack([shaft, neck + along / 4]), colour, width)
        self.polygon([spine[-1], neck + across, neck - across], colour)

    def picture(self, pixels: np.ndarray, box: Box, smooth: bool = False) -> None:
        """Stretch an RGB or RGBA array over `box`."""
        pixels, place = np.ascontiguousarray(pixels, np.uint8), self._exact(box)
        if smooth:  # pygame's own smoothing darkens a flat background enough to see
            pixels = np.asarray(
                Image.fromarray(pixels).resize(place.size, Image.Resampling.BILINEAR)
            )
        height, width, depth = pixels.shape
        picture = pygame.image.frombuffer(pixels.data, (width, height), "RGBA"[:depth])  # type: ignore[arg-type]
        if picture.get_size() != place.size:
            if depth == 3:  # converting before enlarging is the quicker order
                picture, small = pygame.Surface((width, height), depth=32), picture
                picture.blit(small, (0, 0))
            picture = pygame.transform.scale(picture, place.size)
        self.surface.blit(picture, place)

    def pixels(self) -> np.ndarray:
        width, height = self.surface.get_size()
        data = bytearray(pygame.image.tobytes(self.surface, "RGB"))
        return np.frombuffer(data, np.uint8).reshape(height, width, 3)

    def _exact(self, box: Box) -> pygame.Rect:
        left, top, right, bottom = (
            math.floor(edge * self.zoom + 0.51) for edge in (*box.topleft, *box.bottomright)
        )
        return pygame.Rect(left, top, max(1, right - left), max(1, bottom - top))


@functools.lru_cache(512)
def _disc(radius: float, colour: Colour) -> pygame.Surface:
    """Each pixel is as opaque as the share of it that the disc covers."""
    offsets = np.arange(-math.ceil(radius), math.ceil(radius) + 1)
    cover = (radius + 0.5 - np.hypot(*np.meshgrid(offsets, offsets))).clip(0, 1)
    picture = pygame.Surface(cover.shape, pygame.SRCALPHA, 32)
    picture.fill(colour)
    pygame.surfarray.pixels_alpha(picture)[:] = (255 * cover).round()
    return picture


@functools.lru_cache(2048)
def _lettering(words: str, size: int, colour: Colour, face: str) -> pygame.Surface:
    words = words if words.isprintable() else "".join(c if c.isprintable() else " " for c in words)
    try:
        return _font(face, size).render(words, True, colour)
    except pygame.error:  # fonts die whenever an environment quits pygame
        _font.cache_clear()
        return _font(face, size).render(words, True, colour)


@functools.lru_cache(64)
def _font(face: str, size: int) -> pygame.font.Font:
    """One of Matplotlib's, found without the cost of importing Matplotlib."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    pygame.font.init()
    return pygame.font.Font(Path(spec.origin).parent / "mpl-data/fonts/ttf" / f"{face}.ttf", size)
