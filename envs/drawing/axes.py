"""The frame of a small chart."""

import math
from typing import Any

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Box, Canvas

Span = tuple[float, float]


class Axes:
    """Maps data into `box`. The tick labels go outside it."""

    def __init__(self, canvas: Canvas, box: Box, across: Span, up: Span) -> None:
        self.canvas, self.box, self.across, self.up = canvas, box, across, up

    def x(self, value: Any) -> Any:
        return np.interp(value, self.across, (self.box.left, self.box.right))

    def y(self, value: Any) -> Any:
        return np.interp(value, self.up, (self.box.bottom, self.box.top))

    def points(self, xs: Any, ys: Any) -> np.ndarray:
        return np.column_stack([self.x(xs), self.y(ys)])

    def label_up(self, name: str = "", lines: bool = True) -> None:
        box = self.box
        for tick in ticks(self.up, max(3, box.height / 44)):
            y = self.y(tick)
            self.canvas.line((box.left - 4, y), (box.right if lines else box.left, y), ink.FAINT)
            self.canvas.text(_label(tick), (box.left - 7, y), 13, ink.GREY, "midright")
        self.canvas.text(name, (box.left - 54, box.centery), 14, ink.GREY, upright=True)

    def label_across(self, name: str = "", whole: bool = True) -> None:
        box = self.box
        self.canvas.line((box.left, box.bottom), box.bottomright, ink.GREY)
        for tick in ticks(self.across, box.width / 56, whole):
            self.canvas.text(_label(tick), (self.x(tick), box.bottom + 13), 13, ink.GREY)
        self.canvas.text(name, (box.centerx, box.bottom + 32), 14, ink.GREY)

    def bar(self, at: float, width: float, value: float, colour: ink.Colour) -> None:
        left, right, top = self.x(at - width / 2), self.x(at + width / 2), self.y(value)
        if top < self.box.bottom:
            self.canvas.box(Box(left, top, right - left, self.box.bottom - top), colour)


def span_of(values: Any, margin: float = 0.06) -> Span:
    """From below the least finite value to above the greatest, and never empty."""
    finite = np.asarray(values, np.float64)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    flat = high - low <= 1e-9 * max(abs(low), 1e-3)
    pad = max(1.0, abs(low) / 10) if flat else margin * (high - low)
    return low - pad, high + pad


def ticks(span: Span, most: float, whole: bool = False) -> list[float]:
    low, high = span
    rough = max((high - low) / max(most, 1), 1 if whole else 0)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * 0.999)
    return [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _label(tick: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(tick) >= size:
            return ink.figure(tick / size, 4) + letter
    return ink.figure(tick, 4)
